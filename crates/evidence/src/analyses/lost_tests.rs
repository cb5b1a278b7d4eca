//! A refactoring keeps every test passing. Which tests passed on the base, and no longer do?

use std::collections::HashMap;
use std::rc::Rc;

use pitcrew_agent_core::{Finding, rule_id};
use pitcrew_ecosystems::reports::{Outcome, TestResult};

use crate::cache::ProofCache;
use crate::proof::{CommandVerdict, Failure, Objection};
use crate::request::ProofContext;
use crate::trial_run::TrialRun;
use crate::trials::{Error, TrialMode};

const MAX_NAMED: usize = 20;

/// `runs` and `verdicts` are those of the request's commands on the head.
pub(crate) fn find(
    ProofContext { request, trials, .. }: ProofContext<'_>,
    runs: &[Rc<TrialRun>],
    verdicts: &[CommandVerdict],
    cache: &mut ProofCache,
) -> Result<Vec<Objection>, Error> {
    let mut lost = Vec::new();
    for (now, CommandVerdict { command, flaky_tests, .. }) in runs.iter().zip(verdicts) {
        // Where nothing was compiled, the command's failure says it all.
        if now.results().next().is_none() && now.has_failed() {
            continue;
        }
        let has_passed = |test: &&TestResult| {
            test.outcome == Outcome::Passed
                || flaky_tests.contains(&Failure::of_test(test, command))
        };
        let mut passing = HashMap::<&str, usize>::new();
        for name in now.results().filter(has_passed).filter_map(own_name) {
            *passing.entry(name).or_default() += 1;
        }
        let before = cache.run(trials, request.base, command, TrialMode::KeepGoing)?;
        for test in before.results().filter(|test| test.outcome == Outcome::Passed) {
            match own_name(test).and_then(|name| passing.get_mut(name)) {
                Some(left @ 1..) => *left -= 1,
                _ => lost.push(test.name()),
            }
        }
    }
    let objection = |name: &String| {
        let message = format!("The test {name:?} passed before the refactoring, and now does not.");
        let remedy = "Have it run and pass again, under its old name.";
        Objection {
            finding: Finding::new(rule_id::TEST_LOST, message, remedy),
            subject: String::new(),
        }
    };
    Ok(lost.iter().take(MAX_NAMED).map(objection).collect())
}

/// A test may move to another file or module, and a doctest may move with its item.
fn own_name(test: &TestResult) -> Option<&str> {
    let name = test.path.last()?;
    let doctest = name.split_once(" (line ").and_then(|(item, _)| item.rsplit([' ', ':']).next());
    Some(doctest.unwrap_or(name))
}
