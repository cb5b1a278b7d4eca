//! The table of evidence, with one row for each criterion, and how it is displayed.

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Criterion, CriterionId, TreeId, template};
use pitcrew_checks::Declaration;
use serde::{Deserialize, Serialize};

use crate::names::printable;
use crate::proof::Failure;
use crate::request::ManualSteps;
use crate::wording;

pub(crate) const NO_LINKED_TEST: &str = "No test is linked to it.";

/// The evidence for one criterion. It holds only for the two trees that it was found on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The criterion.
    pub criterion: CriterionId,
    /// How well it is shown to be met.
    pub state: State,
    pub(crate) text: String,
    /// The test that decides the state comes first.
    pub(crate) tests: Vec<TestEvidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) manual: Option<ManualSteps>,
    tree: TreeId,
    base: TreeId,
}

/// How well a criterion is shown to be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// A linked test fails.
    Failing,
    /// A linked test failed on the base, passes now, and notices wrong code.
    Proven,
    /// A linked test passes now and notices wrong code. On the base it did not load, or it used
    /// a name that only the change has.
    New,
    /// A linked test passes now, and is not known to have failed on the base.
    Covered,
    /// No test can show it, and a person has steps to follow.
    Manual,
    /// No linked test ran.
    Missing,
    /// A linked test both fails and passes on the same content.
    Flaky,
    /// Its tests pass whatever the changed functions do.
    Hollow,
    /// It would be `Proven` or `New`, but there is a doubt about it.
    Doubtful,
}

impl State {
    /// Of a criterion's tests, the one whose state has the lowest rank decides.
    pub(crate) fn rank(self) -> (bool, bool, Self) {
        (self != Self::Failing, self != Self::Flaky, self)
    }
}

/// What one linked test shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestEvidence {
    pub(crate) name: String,
    pub(crate) state: State,
    pub(crate) path: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) command: Option<String>,
}

impl TestEvidence {
    /// For a test that is in the source, and has no result.
    pub(crate) fn without_result(test: &Declaration, state: State) -> Self {
        Self {
            name: printable(&test.path.join(" > ")),
            state,
            path: Some(test.file.to_string()),
            line: Some(test.line),
            command: None,
        }
    }
}

impl Evidence {
    /// The evidence for a criterion that no test is linked to.
    #[doc(hidden)]
    pub fn missing(criterion: &Criterion, base: &TreeId, tree: &TreeId) -> Self {
        Self {
            criterion: criterion.id,
            state: State::Missing,
            text: criterion.text.clone(),
            tests: Vec::new(),
            note: Some(NO_LINKED_TEST.to_owned()),
            manual: None,
            tree: tree.clone(),
            base: base.clone(),
        }
    }

    /// This evidence for `tree`, on which only the tests that had failed were run. `failures` are
    /// those that failed again.
    #[doc(hidden)]
    pub fn after_retry(&self, tree: &TreeId, failures: &[Failure]) -> Self {
        let mut row = Self { tree: tree.clone(), ..self.clone() };
        row.tests.retain(|test| failures.iter().any(|it| it.name == test.name));
        if row.tests.is_empty() && row.state != State::Manual {
            row.state = State::Missing;
            row.note = Some("It is judged once the tests that failed before pass.".to_owned());
        }
        row
    }

    /// What can be said of a criterion when no test has been run: that one is `linked` to it, or
    /// not.
    pub fn not_run(criterion: Criterion, linked: Option<&Declaration>) -> Self {
        let no_tree = TreeId::default();
        let missing = Self::missing(&criterion, &no_tree, &no_tree);
        let Some(test) = linked else { return missing };
        Self {
            tests: vec![TestEvidence::without_result(test, State::Missing)],
            note: Some("Its test was not run for this review.".to_owned()),
            ..missing
        }
    }

    /// The criterion's words.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why it has its state, if the state does not say.
    #[doc(hidden)]
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// Whether a test shows the criterion to be met.
    pub fn is_met(&self) -> bool {
        matches!(self.state, State::Proven | State::New | State::Doubtful | State::Covered)
    }

    /// Whether a test shows that without a doubt. One that passed on the base too shows nothing
    /// new.
    pub fn is_shown(&self) -> bool {
        matches!(self.state, State::Proven | State::New)
            || self.state == State::Covered && !wording::asks_for_new_behaviour(&self.text)
    }

    /// Whether this is the evidence for `criterion`, in its present words.
    #[doc(hidden)]
    pub fn is_for(&self, criterion: &Criterion) -> bool {
        self.criterion == criterion.id && self.text == criterion.text
    }

    /// Whether `table` is the evidence for exactly these criteria.
    #[doc(hidden)]
    pub fn is_about(table: &[Self], criteria: &[Criterion]) -> bool {
        table.len() == criteria.len() && table.iter().zip(criteria).all(|(it, of)| it.is_for(of))
    }

    /// The table of criterion, state, test and place, under a line that counts the states.
    pub fn table(table: &[Self]) -> String {
        fill(template!("evidence.txt"), table)
    }

    /// The same for a verdict, which explains each `hollow` row in a finding below the table.
    #[doc(hidden)]
    pub fn table_above_findings(table: &[Self]) -> String {
        let mut rows = table.to_vec();
        rows.iter_mut().filter(|it| it.state == State::Hollow).for_each(|it| it.note = None);
        Self::table(&rows)
    }

    /// The same as a Markdown table, in which outside text stays text.
    pub fn markdown(table: &[Self]) -> String {
        fill(template!("evidence.md"), table)
    }
}

fn fill(template: &str, table: &[Evidence]) -> String {
    if table.is_empty() {
        return String::new();
    }
    render(template, context! { evidence => value(&table) }).trim_end().to_owned()
}
