//! What [`prove`](crate::prove) found.

use pitcrew_agent_core::Finding;
use pitcrew_ecosystems::reports::{Outcome, TestResult};
use serde::{Deserialize, Serialize};

use crate::changed_tests::ChangedTest;
use crate::details::Details;
use crate::doubt::{Doubt, Untested};
use crate::names::printable;
use crate::table::Evidence;

/// All that the runs of a change showed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Proof {
    /// The evidence for each criterion, in their order.
    pub table: Vec<Evidence>,
    /// The new tests and then the changed ones, if the rules ask for them to be judged.
    pub tests: Vec<ChangedTest>,
    /// The verdict on each command, in their order.
    pub commands: Vec<CommandVerdict>,
    /// What blocks a pass, apart from the commands' own failures.
    pub objections: Vec<Objection>,
    /// What is suspicious, and does not block.
    pub doubts: Vec<Doubt>,
    /// The mutants that no linked test noticed.
    pub untested: Vec<Untested>,
    /// How many mutants ran.
    pub mutants_tried: usize,
    /// What the evidence page shows beside the states.
    #[doc(hidden)]
    pub details: Details,
}

/// The verdict on one command, from its run on the change and, if that failed, its run on the base.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CommandVerdict {
    /// The command.
    pub command: String,
    /// What fails now, and did not on the base.
    pub new_failures: Vec<Failure>,
    /// What fails on the base too.
    pub known_failures: Vec<Failure>,
    /// The tests that failed, and passed when they were run again.
    pub flaky_tests: Vec<Failure>,
    /// Whether the base fails in the same way. There is no answer if the base was not run.
    pub fails_on_base: Option<bool>,
    /// Why it blocks a pass, if it does.
    pub objection: Option<Objection>,
    /// Whether none of the new failures is known to fail just because its file runs alone.
    #[doc(hidden)]
    pub may_retry: bool,
}

/// A test that failed, or a step of a command that has no tests in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The test's name with its suites, or the step's command line.
    pub name: String,
    /// The test's file, if the runner names it.
    pub path: Option<String>,
    /// The command that ran it.
    pub command: String,
}

/// A finding that blocks a pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Objection {
    /// What is wrong, and what to do. Its message has nothing that differs from run to run.
    pub finding: Finding,
    /// What is at fault. A waiver of the finding holds while this and the message stay the same.
    pub subject: String,
}

impl Failure {
    pub(crate) fn of_test(test: &TestResult, command: &str) -> Self {
        let place = test.file.as_ref().unwrap_or(&test.unit);
        let name = match test.outcome {
            Outcome::NotLoaded => format!("{place} (did not load)"),
            Outcome::Crashed => format!("{place} (ended before its tests did)"),
            _ => test.name(),
        };
        Self { name: printable(&name), path: test.file.clone(), command: command.to_owned() }
    }

    pub(crate) fn of_step(line: &str, command: &str) -> Self {
        Self { name: printable(line), path: None, command: command.to_owned() }
    }
}
