//! What a control run can show about one test.

use std::path::PathBuf;

use pitcrew_ecosystems::reports::Outcome;

use crate::links::ReportedTest;
use crate::trial_run::TrialRun;

/// How a test that passes in the sandbox did elsewhere.
#[derive(Clone, Debug)]
pub(crate) enum ControlOutcome {
    /// It failed on the base.
    Failed,
    /// Its test program died on the base before it named the test, which may not be the cause.
    ProgramFailed,
    /// It failed on the base once, and not when it was run again.
    Unsteady,
    /// It did not compile or load on the base.
    NotLoaded,
    /// It passed on the base.
    Passed,
    /// It does not pass on a clean copy of the change.
    FailsInCopy { log: PathBuf },
    /// The runs did not show how it does on the base.
    Unknown { why: String, log: PathBuf },
}

impl ControlOutcome {
    /// Whether the test, or its program, ran on the base and failed.
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self, Self::Failed | Self::ProgramFailed)
    }
}

/// A [`ControlOutcome`], with the kind of run that gave it.
#[derive(Clone, Debug)]
pub(crate) struct ControlResult {
    pub(crate) control: ControlOutcome,
    /// Whether the test passes in a clean copy only as part of the whole command.
    pub(crate) needs_command: bool,
    /// Whether it has passed in an isolated run.
    pub(crate) was_isolated: bool,
    /// What the runner said of it on the base, if it did not pass there.
    pub(crate) message: Option<String>,
}

/// What it means that the whole command did not pass `test` on a clean copy of the change.
pub(super) fn not_passed_in_copy(run: &TrialRun, test: &ReportedTest<'_>) -> ControlOutcome {
    let log = run.log.clone();
    let why = match (run.why_unusable(), run.outcome_of(test.result)) {
        (Some(why), _) => why,
        (None, Some(Outcome::Failed)) => return ControlOutcome::FailsInCopy { log },
        (None, None) if did_not_load(run, test) => return ControlOutcome::FailsInCopy { log },
        (None, None) => "no test has that name",
        (None, Some(_)) => "the test is skipped",
    };
    ControlOutcome::Unknown { why: format!("on a clean copy of the change, {why}"), log }
}

/// Whether `test`, which has no result in `run`, lacks one since it did not compile or load.
pub(super) fn did_not_load(run: &TrialRun, test: &ReportedTest<'_>) -> bool {
    let is_told = match &test.declared {
        Some(declared) => run.results().any(|result| declared.is_unloaded_by(result)),
        None => run.has(Outcome::NotLoaded),
    };
    // Many runners say nothing of the kind, and just end with no failed test.
    let has_no_results = run.results().next().is_none();
    let has_failed_step = run.failed_steps.iter().any(|it| it.starts_runner || has_no_results);
    let has_failed_test = run.has(Outcome::Failed) || run.has(Outcome::Crashed);
    is_told || has_failed_step || run.exit_code != Some(0) && !has_failed_test
}
