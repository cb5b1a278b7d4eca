//! The state of each criterion, and what of it blocks a pass.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use pitcrew_agent_core::{Criterion, FileChange, Finding, RepoPath, TicketKey, text};
use pitcrew_checks::{Declaration, Tags, declarations};
use pitcrew_ecosystems::reports::Outcome;

use crate::analyses::control::Control;
use crate::links::{self, Links, Test};
use crate::no_change::asks_for_no_change;
use crate::proof::shown;
use crate::table::{NO_LINKED_TEST, TestEvidence};
use crate::{Claim, CommandVerdict, Evidence, Objection, Request, Rules, Run, State, names};

const MAX_TESTS_SHOWN: usize = 5;
const MAX_QUOTED_CHARS: usize = 100;
/// A shell's exit code for a program that is not there.
const NOT_FOUND: i32 = 127;

/// What the runs on the head and the control runs showed.
pub(crate) struct Observed<'a> {
    pub(crate) runs: &'a [Rc<Run>],
    pub(crate) commands: &'a [CommandVerdict],
    pub(crate) tests: &'a [Test<'a>],
    /// By the test's position among `tests`.
    pub(crate) controls: BTreeMap<usize, Control>,
}

/// Why a criterion has its state.
#[derive(Clone, Copy)]
enum Reason<'a> {
    Fails,
    FailsInCopy { log: &'a Path },
    DoesNotLoad,
    FailedOnBase,
    NotLoadedOnBase,
    PassesOnBase,
    NoControl { why: &'a str, log: &'a Path },
    AsksForNoChange,
    Manual,
    Skipped,
    FilteredOut,
    NotReached,
    NoResults,
    Unlinked,
}

/// The evidence for each criterion, and the objections to it.
pub(crate) fn judge(
    request: &Request<'_>,
    key: &TicketKey,
    links: &[Links],
    observed: &Observed<'_>,
) -> (Vec<Evidence>, Vec<Objection>) {
    let mut table = Vec::new();
    let mut objections = Vec::new();
    for (criterion, links) in request.criteria.iter().zip(links) {
        let (evidence, reason) = weigh(request, criterion, links, observed);
        objections.extend(unknown_names(criterion, links, observed.tests));
        objections.extend(objection(&evidence, reason, key, request.rules, observed));
        table.push(evidence);
    }
    (table, objections)
}

/// The tests that `change` links to each criterion, for a change whose tests nobody has run.
pub fn linked_in(change: &[FileChange], key: &TicketKey, criteria: &[Criterion]) -> Vec<Evidence> {
    let tags = Tags::new(key);
    let declared = change
        .iter()
        .filter(|file| file.path.is_source() && !tags.find(file.new_text()).is_empty())
        .map(|file| (file.path.clone(), declarations(&file.path, file.new_text())))
        .collect();
    let links = links::by_tags(&tags, &declared, &[]);
    let first_test = |it: &Criterion| links.get(&it.id).and_then(|links| links.silent.first());
    criteria.iter().map(|it| Evidence::not_run(it.clone(), first_test(it))).collect()
}

fn weigh<'a>(
    request: &Request<'_>,
    criterion: &Criterion,
    links: &Links,
    observed: &'a Observed<'_>,
) -> (Evidence, Reason<'a>) {
    let with_result = links.tests.iter().map(|at| observed.of_test(*at));
    let without_result = links.silent.iter().map(|test| observed.of_silent_test(test));
    let mut tests: Vec<_> = with_result.chain(without_result).collect();
    // A control run that did not work must show, even beside a test that passes on the base.
    tests.sort_by_key(|(test, reason)| (test.state, matches!(reason, Reason::PassesOnBase)));
    tests.truncate(MAX_TESTS_SHOWN);

    let manual = match request.claims.get(&criterion.id) {
        Some(Claim::Manual { manual, text }) if *text == criterion.text => Some(manual),
        _ => None,
    };
    let is_refactoring = request.rules.is_refactoring;
    let reason = match tests.first().map_or(Reason::Unlinked, |(_, reason)| *reason) {
        reason if reason.state() != State::Missing => reason,
        _ if manual.is_some() => Reason::Manual,
        Reason::Unlinked
            if observed.is_green() && asks_for_no_change(&criterion.text, is_refactoring) =>
        {
            Reason::AsksForNoChange
        }
        _ if observed.tests.is_empty() && !observed.runs.is_empty() && !observed.is_broken() => {
            Reason::NoResults
        }
        reason => reason,
    };

    let mut evidence = Evidence::missing(criterion, request.base, request.head);
    evidence.state = reason.state();
    evidence.tests = tests.into_iter().map(|(test, _)| test).collect();
    evidence.manual = manual.filter(|_| evidence.state == State::Manual).cloned();
    evidence.note = match (reason.explanation(), reason.log()) {
        (Some(note), Some(log)) => Some(format!("{note} Log: {}", log.display())),
        (note, _) => note,
    };
    (evidence, reason)
}

impl Observed<'_> {
    fn of_test(&self, at: usize) -> (TestEvidence, Reason<'_>) {
        let test = &self.tests[at];
        let reason = match (test.result.outcome, self.controls.get(&at)) {
            (Outcome::Failed, _) => Reason::Fails,
            (Outcome::Passed, Some(Control::Failed)) => Reason::FailedOnBase,
            (Outcome::Passed, Some(Control::NotLoaded)) => Reason::NotLoadedOnBase,
            (Outcome::Passed, Some(Control::FailsInCopy { log })) => Reason::FailsInCopy { log },
            (Outcome::Passed, Some(Control::Unknown { why, log })) => {
                Reason::NoControl { why, log }
            }
            (Outcome::Passed, _) => Reason::PassesOnBase,
            _ => Reason::Skipped,
        };
        let evidence = TestEvidence {
            name: shown(&test.result.name()),
            state: reason.state(),
            path: test.file().map(str::to_owned),
            line: test.declared.as_ref().map(|it| it.line),
            command: Some(test.command.to_owned()),
        };
        (evidence, reason)
    }

    fn of_silent_test(&self, test: &Declaration) -> (TestEvidence, Reason<'_>) {
        let is_unloaded = self.tests.iter().any(|it| test.is_unloaded_by(it.result));
        let reason = match () {
            () if is_unloaded || self.is_broken() => Reason::DoesNotLoad,
            () if self.is_green() => Reason::FilteredOut,
            () => Reason::NotReached,
        };
        (TestEvidence::without_result(test, reason.state()), reason)
    }

    /// Whether there are commands, and none has a failure that blocks.
    fn is_green(&self) -> bool {
        !self.commands.is_empty() && self.commands.iter().all(|it| it.objection.is_none())
    }

    /// Whether a command failed before any test had a result.
    fn is_broken(&self) -> bool {
        let has_failed = |run: &Rc<Run>| run.has_failed() && run.exit_code != Some(NOT_FOUND);
        self.tests.is_empty() && self.runs.iter().any(has_failed)
    }

    /// What to do about a failing test. It is not to fix the code if the cause lies elsewhere.
    fn remedy_for_failure(&self) -> String {
        let failed = self.runs.iter().filter(|run| run.has_failed());
        let outside = failed.filter_map(|run| match (&run.obstacle, &run.likely_cause) {
            (Some(_), _) => Some("Mend the set-up first, and check again.".to_owned()),
            (None, cause) => cause.as_ref().map(|it| format!("{} {}", it.cause, it.remedy)),
        });
        outside.into_iter().next().unwrap_or("Fix the code until that test passes.".to_owned())
    }
}

impl<'a> Reason<'a> {
    fn state(self) -> State {
        match self {
            Self::Fails | Self::FailsInCopy { .. } | Self::DoesNotLoad => State::Failing,
            Self::FailedOnBase => State::Proven,
            Self::NotLoadedOnBase => State::New,
            Self::PassesOnBase | Self::NoControl { .. } | Self::AsksForNoChange => State::Covered,
            Self::Manual => State::Manual,
            Self::Skipped | Self::FilteredOut | Self::NotReached => State::Missing,
            Self::NoResults | Self::Unlinked => State::Missing,
        }
    }

    /// What the state alone does not say.
    fn explanation(self) -> Option<String> {
        let sentence = match self {
            Self::Fails | Self::FailedOnBase | Self::NotLoadedOnBase | Self::Manual => return None,
            Self::NoControl { why, .. } => return Some(format!("There is no control run: {why}.")),
            Self::FailsInCopy { .. } => {
                "Its test passes in the sandbox and fails on a clean copy of the change, so the commit would be broken."
            }
            Self::DoesNotLoad => {
                "Its test gave no result: it does not compile or load, or the run failed before it."
            }
            Self::PassesOnBase => "Its test passes without the change too.",
            Self::AsksForNoChange => "It asks for no change, and no test newly fails.",
            Self::Skipped => "Its test is skipped.",
            Self::FilteredOut => {
                "Its test did not run: the commands filter it out, or do not reach it."
            }
            Self::NotReached => "Its test did not run: a command may have failed before it.",
            Self::NoResults => {
                "The commands gave no result for any single test. That takes a known runner, or JUnit XML in the project or in $PITCREW_REPORTS."
            }
            Self::Unlinked => NO_LINKED_TEST,
        };
        Some(sentence.to_owned())
    }

    fn log(self) -> Option<&'a Path> {
        match self {
            Self::FailsInCopy { log } | Self::NoControl { log, .. } => Some(log),
            _ => None,
        }
    }
}

fn objection(
    evidence: &Evidence,
    reason: Reason<'_>,
    key: &TicketKey,
    rules: Rules,
    observed: &Observed<'_>,
) -> Option<Objection> {
    let id = evidence.criterion;
    let requires_failure = rules.requires_failure && !rules.is_refactoring;
    let (rule, remedy) = match reason {
        Reason::Fails | Reason::DoesNotLoad => ("evidence-failing", observed.remedy_for_failure()),
        Reason::FailsInCopy { log } => (
            "evidence-failing",
            format!(
                "Read {}. Have git see the files that the test needs, or have the project's test command make them.",
                log.display()
            ),
        ),
        Reason::PassesOnBase if requires_failure => {
            ("evidence-covered", "Add a test for it that fails without the change.".to_owned())
        }
        Reason::NoControl { log, .. } if requires_failure => (
            "evidence-covered",
            format!("Read {}, mend the cause, and check again.", log.display()),
        ),
        Reason::Manual if rules.approves_manual => (
            "evidence-manual",
            format!(
                "Ask the user to follow its steps, and then to run `pitcrew allow {key} {id}`."
            ),
        ),
        Reason::Skipped | Reason::FilteredOut => {
            ("evidence-missing", "Have the check commands run that test.".to_owned())
        }
        Reason::NotReached => {
            ("evidence-missing", "Have the commands pass, and run that test.".to_owned())
        }
        Reason::NoResults => (
            "evidence-missing",
            format!(
                "Have the runner start, and report on each test. If it cannot, give {id} a reason and steps in `evidence`, or ask the user for `pitcrew allow {key} {id}`."
            ),
        ),
        Reason::Unlinked => (
            "evidence-missing",
            format!(
                "Add a test with `{key} {id}` in its name or in a comment directly above it, or name one in `evidence`. If no test can show it, give a reason and steps there."
            ),
        ),
        _ => return None,
    };

    let test = evidence.tests.first();
    let lack = reason.explanation().unwrap_or_else(|| match reason {
        Reason::Manual => "No person has verified it.".to_owned(),
        _ => format!("The test {:?} fails.", test.map_or("", |test| &test.name)),
    });
    let message = format!("{id} ({:?}): {lack}", text::clip(&evidence.text, MAX_QUOTED_CHARS));
    let mut finding = Finding::new(rule, message, remedy);
    if let Some(test) = test
        && let Some(path) = test.path.as_ref().and_then(RepoPath::new)
    {
        finding = finding.at(&path, test.line);
    }
    Some(Objection { finding, subject: format!("{} {:?}", evidence.text, evidence.manual) })
}

/// With no results at all, a name that is unknown says nothing.
fn unknown_names(criterion: &Criterion, links: &Links, tests: &[Test<'_>]) -> Vec<Objection> {
    let objection = |name: &String| {
        let nearest = names::nearest(name, tests.iter().map(|test| test.result));
        let hint = nearest.map(|it| format!(" The nearest is {it:?}.")).unwrap_or_default();
        let message =
            format!("{} names the test {name:?}, which there is not.{hint}", criterion.id);
        let remedy = "Give that criterion's `evidence` again.";
        Objection {
            finding: Finding::new("evidence-unknown", message, remedy),
            subject: String::new(),
        }
    };
    links.unknown.iter().filter(|_| !tests.is_empty()).map(objection).collect()
}
