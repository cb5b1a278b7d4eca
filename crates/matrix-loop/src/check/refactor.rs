//! A refactoring keeps every test passing. One that fails shows anyway; this finds those that no longer run.

use std::collections::BTreeMap;

use pitcrew_agent_core::Finding;
use pitcrew_checks::reports::{Outcome, TestResult};

use super::{Examination, Issue};
use crate::{BuildLoop, Error};

const MAX_NAMED: usize = 20;

impl BuildLoop<'_> {
    /// The files whose API is kept, if any batch is a refactoring.
    pub(crate) fn refactored(&self) -> Option<&Vec<String>> {
        self.ledger.contracts.values().find_map(|contract| contract.refactored.as_ref())
    }

    pub(super) fn lost_tests(
        &mut self,
        base: &str,
        found: &Examination,
    ) -> Result<Vec<Issue>, Error> {
        let mut lost = Vec::new();
        for command in
            found.commands.iter().filter(|it| it.log_path.is_some()).map(|it| &it.command)
        {
            let now = self.observation(&found.tree, command).unwrap_or_default();
            // Where nothing was compiled, the failure says it all.
            if now.results().next().is_none() && now.has_failed {
                continue;
            }
            self.result_on(base, command, false)?;
            let before = self.observation(base, command).unwrap_or_default();
            let mut passing: BTreeMap<&str, usize> = BTreeMap::new();
            now.results()
                .filter_map(passed)
                .for_each(|name| *passing.entry(name).or_default() += 1);
            let is_lost = |test: &&TestResult| {
                passed(test).is_some_and(|name| {
                    passing.get_mut(name).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
                })
            };
            lost.extend(before.results().filter(is_lost).map(TestResult::name));
        }
        let issue = |name: &String| {
            let message =
                format!("The test {name:?} passed before the refactoring, and now does not.");
            Issue::new(
                Finding::new(
                    "test-lost",
                    message,
                    "Have it run and pass again, under its old name.",
                ),
                "",
            )
        };
        Ok(lost.iter().take(MAX_NAMED).map(issue).collect())
    }
}

/// A test may move to another file or module, and a doctest with its item to another line.
fn passed(test: &TestResult) -> Option<&str> {
    let name = test.path.last().filter(|_| test.outcome == Outcome::Passed)?;
    Some(
        name.split_once(" (line ")
            .map_or(name.as_str(), |(item, _)| item.rsplit([' ', ':']).next().unwrap_or(item)),
    )
}
