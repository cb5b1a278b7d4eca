//! What a proof is asked to show.

use std::collections::BTreeMap;

use pitcrew_agent_core::{Criterion, CriterionId, TicketKey, TreeId};
use serde::{Deserialize, Serialize};

use crate::trials::{Trees, Trials};

/// A change, with the commands that it must pass and the criteria that it must meet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProofRequest<'a> {
    /// The tree before the change.
    pub base: &'a TreeId,
    /// The tree after it.
    pub head: &'a TreeId,
    /// The commands that it must pass.
    pub commands: Vec<String>,
    /// The key in the tags that link tests to criteria. Without it there is no table.
    pub key: Option<&'a TicketKey>,
    /// What the change is to achieve.
    pub criteria: &'a [Criterion],
    /// The evidence that the author names for criteria that have no tagged test.
    pub claims: BTreeMap<CriterionId, CriterionClaim>,
    /// The settings that make a proof stricter than usual.
    pub rules: ProofRules,
    /// Whether the commands' first runs had no files that a clean copy of the head would lack.
    #[doc(hidden)]
    pub ran_as_committed: bool,
}

/// The settings that make a proof stricter than usual.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ProofRules {
    /// A failure that the base has too blocks.
    pub is_strict: bool,
    /// A criterion that is only `covered` blocks.
    pub requires_failure: bool,
    /// A `manual` criterion blocks until a person approves it.
    pub approves_manual: bool,
    /// Every test that passes on the base must still run and pass.
    pub is_refactoring: bool,
    /// Every new or changed test is judged, whether or not it is linked to a criterion.
    pub judges_changed_tests: bool,
    /// The author can neither name evidence nor ask for an approval here, so no remedy says to.
    pub takes_only_tags: bool,
}

/// What the author says about one criterion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CriterionClaim {
    /// These tests show it.
    Tests(Vec<String>),
    /// No test can show it.
    Manual {
        /// Why, and what a person can do instead.
        manual: ManualSteps,
        /// The claim holds only while the criterion has this text.
        text: String,
    },
}

/// Why no test can show a criterion, and how a person can.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManualSteps {
    /// Why no test can show it.
    pub reason: String,
    /// What a person does to see it.
    pub steps: String,
}

/// What every analysis works with.
#[derive(Clone, Copy)]
pub(crate) struct ProofContext<'a> {
    pub(crate) request: &'a ProofRequest<'a>,
    pub(crate) trees: &'a dyn Trees,
    pub(crate) trials: &'a dyn Trials,
}

impl<'a> ProofRequest<'a> {
    /// A request about the change from `base` to `head`, with no commands and no criteria yet.
    pub fn new(base: &'a TreeId, head: &'a TreeId) -> Self {
        Self {
            base,
            head,
            commands: Vec::new(),
            key: None,
            criteria: &[],
            claims: BTreeMap::new(),
            rules: ProofRules::default(),
            ran_as_committed: false,
        }
    }
}
