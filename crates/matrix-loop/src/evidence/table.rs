//! Evidence as people and models see it.

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{
    Criterion, CriterionId, Finding, RepoPath, TicketKey, secret, template, text,
};
use pitcrew_checks::Declaration;
use pitcrew_checks::reports::Outcome;
use serde::{Deserialize, Serialize};

use super::claims::Manual;
use super::control::Control;
use super::links::Test;
use crate::{BuildLoop, Contract, Error};

const MAX_NAME_CHARS: usize = 200;

/// What speaks for one criterion, and for exactly which content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The criterion.
    pub criterion: CriterionId,
    /// What it comes to.
    pub state: State,
    pub(crate) text: String,
    /// The most telling first.
    tests: Vec<Witness>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) manual: Option<Manual>,
    tree: String,
    base: String,
}

/// How well a criterion is shown to be met. Of a criterion's tests, the first in this order decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// A linked test fails.
    Failing,
    /// One failed on the base, and passes now.
    Proven,
    /// One passes now, and did not compile or load on the base.
    New,
    /// One passes now, and is not known to have done otherwise on the base.
    Covered,
    /// No test can show it, and a person has steps to follow.
    Manual,
    /// No linked test ran.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Witness {
    name: String,
    pub(super) state: State,
    path: Option<String>,
    line: Option<usize>,
    command: Option<String>,
    #[serde(skip)]
    note: Option<String>,
}

/// The last check's evidence, as far as it is about the present criteria.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// In the order of the criteria.
    pub evidence: Vec<Evidence>,
    /// Whether files have changed since.
    pub is_stale: bool,
}

impl Witness {
    pub(super) fn of(test: &Test<'_>, control: Option<&Control>) -> Self {
        let (state, note) = match (test.result.outcome, control) {
            (Outcome::Failed, _) => (State::Failing, None),
            (Outcome::Passed, Some(Control::Failed)) => (State::Proven, None),
            (Outcome::Passed, Some(Control::NotLoaded)) => (State::New, None),
            (Outcome::Passed, Some(Control::Unknown { why, .. })) => {
                (State::Covered, Some(format!("There is no control run: {why}.")))
            }
            (Outcome::Passed, _) => {
                (State::Covered, Some("Its test passes without the change too.".to_owned()))
            }
            _ => (State::Missing, Some("Its test is skipped.".to_owned())),
        };
        let (path, line) =
            (test.file().map(str::to_owned), test.declared.as_ref().map(|it| it.line));
        Self {
            name: shown(&test.result.name()),
            state,
            path,
            line,
            command: Some(test.command.to_owned()),
            note,
        }
    }

    pub(super) fn silent(test: &Declaration, is_broken: bool) -> Self {
        let (state, note) = match is_broken {
            true => (
                State::Failing,
                "Its test gave no result: it does not compile or load, or the run failed before it.",
            ),
            false => (
                State::Missing,
                "Its test did not run: the commands filter it out, or do not reach it.",
            ),
        };
        let (path, line) = (Some(test.file.to_string()), Some(test.line));
        Self {
            name: shown(&test.path.join(" > ")),
            state,
            path,
            line,
            command: None,
            note: Some(note.to_owned()),
        }
    }
}

impl Evidence {
    pub(crate) fn missing(criterion: Criterion, base: &str, tree: &str) -> Self {
        Self {
            note: Some("No test was run.".to_owned()),
            ..Self::new(criterion, Vec::new(), base, tree)
        }
    }

    /// What can be said of a criterion when no test has been run: that one is `linked` to it, or not.
    pub fn not_run(criterion: Criterion, linked: Option<&Declaration>) -> Self {
        let note = Some("Its test was not run for this review.".to_owned());
        Self::new(
            criterion,
            Vec::from_iter(linked.map(|test| Witness { note, ..Witness::silent(test, false) })),
            "",
            "",
        )
    }

    pub(super) fn new(
        Criterion { id, text, .. }: Criterion,
        mut tests: Vec<Witness>,
        base: &str,
        tree: &str,
    ) -> Self {
        let state = tests.first().map_or(State::Missing, |test| test.state);
        let note = tests
            .first()
            .map_or(Some("No test is linked to it.".to_owned()), |test| test.note.clone());
        tests.iter_mut().for_each(|test| test.note = None);
        Self {
            criterion: id,
            state,
            text,
            tests,
            note,
            manual: None,
            tree: tree.to_owned(),
            base: base.to_owned(),
        }
    }

    /// Whether a test shows the criterion to be met.
    pub fn is_met(&self) -> bool {
        matches!(self.state, State::Proven | State::New | State::Covered)
    }

    pub(crate) fn is_about(table: &[Self], criteria: &[Criterion]) -> bool {
        table
            .iter()
            .map(|it| (it.criterion, &it.text))
            .eq(criteria.iter().map(|it| (it.id, &it.text)))
    }

    /// The table of criterion, state, test and place, under a line that counts the states.
    pub fn table(table: &[Self]) -> String {
        if table.is_empty() {
            return String::new();
        }
        render(template!("evidence.txt"), context! { evidence => value(&table) })
            .trim_end()
            .to_owned()
    }

    /// The same as a Markdown table, in which outside text stays text.
    pub fn markdown(table: &[Self]) -> String {
        let text = (!table.is_empty())
            .then(|| render(template!("evidence.md"), context! { evidence => value(&table) }));
        text.unwrap_or_default().trim_end().to_owned()
    }

    pub(super) fn finding(&self, key: &TicketKey, contract: &Contract) -> Option<Finding> {
        let (id, test) = (self.criterion, self.tests.first());
        let (rule, remedy) = match self.state {
            State::Failing => {
                ("evidence-failing", "Fix the code until that test passes.".to_owned())
            }
            State::Missing if self.note.as_deref() == Some(super::HOW_TO_REPORT) => (
                "evidence-missing",
                format!(
                    "Have the runner start, and report on each test. If it cannot, give {id} a reason and steps in `evidence`, or ask the user for `pitcrew allow {key} {id}`."
                ),
            ),
            State::Missing if test.is_some() => {
                ("evidence-missing", "Have the check commands run that test.".to_owned())
            }
            State::Missing => (
                "evidence-missing",
                format!(
                    "Add a test with `{key} {id}` in its name or in a comment directly above it, or name one in `evidence`. If no test can show it, give a reason and steps there."
                ),
            ),
            State::Covered
                if contract.requires_failure && contract.refactored.is_none() && test.is_some() =>
            {
                ("evidence-covered", "Add a test for it that fails without the change.".to_owned())
            }
            State::Manual if contract.approves_manual => (
                "evidence-manual",
                format!(
                    "Ask the user to follow its steps, and then to run `pitcrew allow {key} {id}`."
                ),
            ),
            _ => return None,
        };
        let lack = match (&self.note, test) {
            _ if self.state == State::Manual => "No person has verified it.".to_owned(),
            (Some(note), _) => note.clone(),
            (None, test) => format!("The test {:?} fails.", test.map_or("", |test| &test.name)),
        };
        let finding =
            Finding::new(rule, format!("{id} ({:?}): {lack}", text::clip(&self.text, 100)), remedy);
        Some(match test.and_then(|test| Some((RepoPath::new(test.path.as_ref()?)?, test.line))) {
            Some((path, line)) => finding.at(&path, line),
            None => finding,
        })
    }
}

impl BuildLoop<'_> {
    /// How far the ticket has come.
    pub fn progress(&self) -> Result<Progress, Error> {
        let Some(verdict) = self.ledger.verdict.as_ref().filter(|it| !it.evidence.is_empty())
        else {
            return Ok(Progress::default());
        };
        let of = |criterion: &Criterion| {
            let known = verdict
                .evidence
                .iter()
                .find(|it| it.criterion == criterion.id && it.text == criterion.text);
            known.cloned().unwrap_or_else(|| {
                Evidence::missing(criterion.clone(), &verdict.base, &verdict.tree)
            })
        };
        let is_stale = verdict.tree != self.snapshot()? || verdict.base != self.base()?;
        Ok(Progress { evidence: self.ledger.criteria.iter().map(of).collect(), is_stale })
    }
}

fn shown(name: &str) -> String {
    text::clip(&text::one_line(&secret::redact(name)), MAX_NAME_CHARS).into_owned()
}
