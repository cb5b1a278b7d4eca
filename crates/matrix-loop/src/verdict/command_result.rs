//! How one check command went, as a verdict shows it.

use std::path::PathBuf;

use pitcrew_agent_core::secret;
use pitcrew_ecosystems::runners;
use pitcrew_evidence::{CommandVerdict, Failure, TrialRun};
use pitcrew_sandbox::RunOutput;
use serde::{Deserialize, Serialize};

const MAX_LOG_BYTES: u64 = 80 << 20;
const MAX_FAILED_TESTS: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CommandResult {
    pub(crate) command: String,
    pub(crate) status: CommandStatus,
    /// Why it was skipped, or what else its status does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confinement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log_path: Option<PathBuf>,
    /// If it failed, the part of its output that is worth reading.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) output: String,
    /// Whether this is an earlier run's result on the same content.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) reused: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    fails_on_base: Option<bool>,
    /// The tests that fail now, and did not on the base.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) failed_tests: Vec<Failure>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CommandStatus {
    Passed,
    Failed,
    #[default]
    Skipped,
}

impl CommandResult {
    pub(crate) fn skipped(command: &str, reason: &str) -> Self {
        Self { command: command.to_owned(), reason: Some(reason.to_owned()), ..Self::default() }
    }

    /// `is_known_to_test` says that the command has tests, even if `run` did not reach any.
    pub(crate) fn of_run(
        command: &str,
        run: &TrialRun,
        ran: &RunOutput,
        is_known_to_test: bool,
    ) -> Self {
        let why_not_run = |code| {
            let log = pitcrew_storage::read_output(&run.log, MAX_LOG_BYTES);
            runners::why_not_run(code, log.as_ref().unwrap_or(&ran.transcript.tail))
        };
        let has_tests = is_known_to_test || run.results().next().is_some();
        let (status, reason) =
            match ran.exit_code.map(|code| (!has_tests).then(|| why_not_run(code))) {
                None => (CommandStatus::Failed, Some("it ran past the deadline")),
                Some(Some(why @ Some(_))) => (CommandStatus::Skipped, why),
                _ if run.has_failed() => (CommandStatus::Failed, None),
                _ => (CommandStatus::Passed, None),
            };
        let mut result = Self {
            command: command.to_owned(),
            status,
            reason: reason.map(str::to_owned),
            exit_code: ran.exit_code,
            duration_ms: ran.took.as_millis().try_into().ok(),
            confinement: Some(ran.confinement.to_string()),
            log_path: Some(run.log.clone()),
            ..Self::default()
        };
        if status == CommandStatus::Failed {
            let output = format!("{}[…]\n{}", ran.transcript.failures, ran.transcript.tail);
            result.output = secret::redact(output.trim_start_matches("[…]\n")).into_owned();
        }
        result
    }

    pub(crate) fn has_just_run(&self) -> bool {
        self.log_path.is_some() && !self.reused
    }

    /// Adds what the comparison with the base showed.
    pub(crate) fn add(&mut self, verdict: &CommandVerdict) {
        self.fails_on_base = verdict.fails_on_base;
        self.failed_tests = verdict.new_failures.iter().take(MAX_FAILED_TESTS).cloned().collect();
        let has_lasting_failure = verdict.objection.is_some() || !verdict.known_failures.is_empty();
        if !has_lasting_failure && !verdict.flaky_tests.is_empty() {
            self.status = CommandStatus::Passed;
            self.reason = Some("its failed tests passed when they were run again".to_owned());
            self.output.clear();
        }
    }
}
