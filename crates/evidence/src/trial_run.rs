//! What one run of a command showed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use pitcrew_ecosystems::reports::{Outcome, TestResult};
use pitcrew_ecosystems::runners::Call;
use serde::{Deserialize, Serialize};

/// What a [`Trial`](crate::Trial) showed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TrialRun {
    /// The exit code, or `None` if the command ran past its deadline.
    pub exit_code: Option<i32>,
    /// The file with all that it printed.
    pub log: PathBuf,
    /// How long it took.
    pub took: Duration,
    /// The numbers of the traced functions that ran.
    pub reached: Vec<usize>,
    /// The result of each test.
    pub reports: Vec<RunnerReport>,
    /// In a run that kept going, the steps whose failure no test's result accounts for.
    pub failed_steps: Vec<FailedStep>,
    /// Why a failure of this run says nothing about the code, such as a failed install.
    pub obstacle: Option<String>,
    /// The cause outside the code, such as confinement, that seems to have made it fail.
    pub likely_cause: Option<OutsideCause>,
    /// Whether the team's settings gave it a database of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_own_state: bool,
    /// What went wrong around it, and has no bearing on its results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// The results that one start of a runner gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunnerReport {
    /// How the runner was started. There is none for results that were found in a log or a file.
    pub call: Option<Call>,
    /// The result of each test.
    pub results: Vec<TestResult>,
}

/// One part of a command, such as `eslint .` in `eslint . && jest`, that failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FailedStep {
    /// Where it ran, from the top of the project.
    pub folder: PathBuf,
    /// Its command line.
    pub line: String,
    /// Its exit code.
    pub exit_code: i32,
    /// All that it printed, with paths given from the top of the project.
    pub output: String,
    /// Whether it started a test runner.
    pub starts_runner: bool,
}

/// A cause of failure that lies outside the code.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutsideCause {
    /// A sentence that names it.
    pub cause: String,
    /// A sentence that says what to do about it.
    pub remedy: String,
}

impl RunnerReport {
    /// Results that come from no known start of a runner. Their tests can be run again only as
    /// part of the whole command.
    pub fn new(results: Vec<TestResult>) -> Self {
        Self { call: None, results }
    }
}

impl FailedStep {
    /// A step that ran at the top of the project, and started no test runner.
    pub fn new(line: impl Into<String>, exit_code: i32, output: impl Into<String>) -> Self {
        Self { line: line.into(), exit_code, output: output.into(), ..Self::default() }
    }
}

impl OutsideCause {
    /// Takes one sentence that names the cause, and one that says what to do about it.
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }
}

impl TrialRun {
    /// A run that ended with `exit_code`, and of which nothing more is known yet.
    pub fn new(exit_code: Option<i32>, log: PathBuf) -> Self {
        Self { exit_code, log, ..Self::default() }
    }

    /// The one run that the `parts` of a command's tests make together. A test that ran in several
    /// parts counts once, and as failed if it failed in any.
    #[doc(hidden)]
    pub fn joined(parts: &[&Self]) -> Self {
        let mut counted = HashMap::<String, (bool, usize)>::new();
        for (at, part) in parts.iter().enumerate() {
            for test in part.results() {
                let best = counted.entry(test.identity()).or_default();
                *best = (test.is_failure(), at).max(*best);
            }
        }
        let shown = parts.iter().find(|it| it.has_failed()).or(parts.first());
        let mut whole = Self::new(Some(0), shown.map(|it| it.log.clone()).unwrap_or_default());
        for (at, part) in parts.iter().enumerate() {
            let mut part = (*part).clone();
            for report in &mut part.reports {
                report.results.retain(|test| counted[&test.identity()].1 == at);
            }
            whole.reports.append(&mut part.reports);
            let is_known = |step: &FailedStep| {
                whole
                    .failed_steps
                    .iter()
                    .any(|it| (&it.folder, &it.line) == (&step.folder, &step.line))
            };
            part.failed_steps.retain(|step| !is_known(step));
            whole.failed_steps.append(&mut part.failed_steps);
            let codes = whole.exit_code.zip(part.exit_code);
            whole.exit_code = codes.map(|(first, next)| if first == 0 { next } else { first });
            whole.took = whole.took.max(part.took);
            whole.obstacle = whole.obstacle.or(part.obstacle);
            whole.likely_cause = whole.likely_cause.or(part.likely_cause);
        }
        whole
    }

    /// Whether the command, one of its steps or one of its tests failed.
    pub fn has_failed(&self) -> bool {
        self.exit_code != Some(0)
            || !self.failed_steps.is_empty()
            || self.failures().next().is_some()
    }

    /// Every test's result.
    pub fn results(&self) -> impl Iterator<Item = &TestResult> {
        self.reports.iter().flat_map(|report| &report.results)
    }

    /// Every test's result, with the start of the runner that gave it.
    pub(crate) fn tests(&self) -> impl Iterator<Item = (&TestResult, Option<&Call>)> {
        self.reports
            .iter()
            .flat_map(|it| it.results.iter().map(|result| (result, it.call.as_ref())))
    }

    /// The tests that failed.
    pub(crate) fn failures(&self) -> impl Iterator<Item = (&TestResult, Option<&Call>)> {
        self.tests().filter(|(result, call)| self.is_failure(result, *call))
    }

    /// When the command passes, a failure in a file or a log that no runner is known to have
    /// written is taken for a test's sample data.
    pub(crate) fn is_failure(&self, result: &TestResult, call: Option<&Call>) -> bool {
        result.is_failure() && (self.exit_code != Some(0) || call.is_some())
    }

    pub(crate) fn has(&self, outcome: Outcome) -> bool {
        self.results().any(|result| result.outcome == outcome)
    }

    /// How `test` ended here. If it ran more than once, a failure outweighs a pass.
    pub(crate) fn outcome_of(&self, test: &TestResult) -> Option<Outcome> {
        let outcomes = self.results().filter(|it| it.is_same_test(test)).map(|it| it.outcome);
        outcomes.max_by_key(|outcome| (*outcome == Outcome::Failed, *outcome == Outcome::Passed))
    }

    /// Whether the program that holds `test` has failed as a whole, as it does when it crashes.
    pub(crate) fn has_failed_program_of(&self, test: &TestResult) -> bool {
        let mut programs =
            self.results().filter(|it| it.is_of_whole_unit() && it.unit == test.unit);
        test.path.first() == Some(&test.unit) && programs.any(|it| it.outcome == Outcome::Failed)
    }

    /// Why this run cannot be compared with another, if so.
    pub(crate) fn why_unusable(&self) -> Option<&str> {
        let is_late = self.exit_code.is_none();
        self.obstacle.as_deref().or(is_late.then_some("it ran past the deadline"))
    }
}
