//! What a reviewer is shown beside the states: how each test did on the base, and which wrong code it
//! noticed. None of it decides anything.

use std::collections::BTreeMap;

use pitcrew_ecosystems::reports::Outcome;
use serde::{Deserialize, Serialize};

use crate::analyses::control_outcome::{ControlOutcome, ControlResult};
use crate::links::{Links, ReportedTest};
use crate::names::printable;

/// A test with many parameters has a result for each, and a reviewer reads only the first few.
const MAX_RESULTS: usize = 20;

/// The details of one proof.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// In the order of the criteria.
    pub(crate) criteria: Vec<GroupDetails>,
    /// In the order of the new and changed tests.
    pub(crate) tests: Vec<GroupDetails>,
}

/// The details of the tests that are judged together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GroupDetails {
    /// The failures come first.
    pub(crate) on_base: Vec<BaseResult>,
    /// The wrong code that made one of the tests fail, as the end of a sentence.
    pub(crate) noticed: Option<String>,
}

/// How one test did on the base's code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BaseResult {
    pub(crate) name: String,
    outcome: Outcome,
    message: Option<String>,
}

impl Details {
    /// The first `criteria` of `groups` are those of criteria. `noticed` is in the order of `groups`.
    pub(crate) fn of(
        groups: &[&Links],
        criteria: usize,
        tests: &[ReportedTest<'_>],
        controls: &BTreeMap<usize, ControlResult>,
        noticed: &[Option<String>],
    ) -> Self {
        let of_group = |(position, links): (usize, &&Links)| {
            let result = |at: &usize| BaseResult::of(&tests[*at], controls.get(at)?);
            let mut on_base = Vec::from_iter(links.tests.iter().filter_map(result));
            on_base.sort_by_key(|it| it.outcome == Outcome::Passed);
            on_base.truncate(MAX_RESULTS);
            GroupDetails { on_base, noticed: noticed.get(position).cloned().flatten() }
        };
        let mut all = Vec::from_iter(groups.iter().enumerate().map(of_group));
        Self { tests: all.split_off(criteria), criteria: all }
    }
}

impl BaseResult {
    fn of(test: &ReportedTest<'_>, result: &ControlResult) -> Option<Self> {
        let outcome = match result.control {
            ControlOutcome::Failed | ControlOutcome::ProgramFailed => Outcome::Failed,
            ControlOutcome::NotLoaded => Outcome::NotLoaded,
            ControlOutcome::Passed => Outcome::Passed,
            _ => return None,
        };
        Some(Self {
            name: printable(&test.result.name()),
            outcome,
            message: result.message.clone(),
        })
    }
}
