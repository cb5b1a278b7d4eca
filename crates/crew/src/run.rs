//! `run_command`: the policy, then a confined run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pitcrew_agent_core::{TicketKey, displayed_by, secret};
use pitcrew_ecosystems::tools::own_source_first;
use pitcrew_sandbox::{Access, Confinement, GitGuard, Transcript};
use serde::Serialize;

use crate::dependencies::SetupFailure;
use crate::settings::MAX_TIMEOUT;
use crate::workshop::Workshop;
use crate::{Error, Judgement, Project, runner};

const NEEDS_NO_SETUP: &[&str] = &[
    "cat", "cd", "diff", "echo", "find", "git", "grep", "head", "ls", "mkdir", "mv", "rg", "sed",
    "tail", "test", "wc",
];

/// What [`Project::run_command`] is to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunRequest {
    /// A bash command line.
    pub command: String,
    /// Whose sandbox to run it in. In a sandbox it may be left out.
    pub ticket: Option<String>,
    /// Seconds after which to end it, in place of the project's setting.
    pub timeout: Option<u64>,
}

/// What came of a [`RunRequest`].
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    status: Status,
    ticket: TicketKey,
    /// What the policy said.
    #[serde(flatten)]
    pub judgement: Judgement,
    /// The command's exit code, unless it was refused or ran out of time.
    pub exit_code: Option<i32>,
    #[serde(flatten)]
    run: Option<Run>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Passed,
    Failed,
    /// The command failed in a sandbox whose set-up had failed, so it says nothing about the code.
    SetupFailed,
    TimedOut,
    Refused,
}

#[derive(Debug, Serialize)]
struct Run {
    confinement: Confinement,
    path: PathBuf,
    commit: Option<String>,
    duration_ms: u128,
    output: Transcript,
    log_path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup_failure: Option<SetupFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    likely_cause: Option<Cause>,
}

/// What confinement kept from a failed run, and the way on.
#[derive(Debug, Serialize)]
struct Cause {
    message: String,
    remedy: String,
}

displayed_by!(RunReport, "run.txt");

impl Project {
    /// Runs a command in a ticket's sandbox, confined, if the policy allows it. Dropping the future
    /// ends the command and all that it started.
    pub async fn run_command(&self, request: RunRequest) -> Result<RunReport, Error> {
        self.in_workshop(request.ticket.clone(), move |workshop| run(workshop, &request)).await
    }
}

fn run(mut workshop: Workshop, request: &RunRequest) -> Result<RunReport, Error> {
    let (ticket, path) = (workshop.key.clone(), workshop.sandbox.path.clone());
    let judgement = workshop.guard.judge(&request.command, &workshop.sandbox, &path)?;
    if !judgement.is_allowed() {
        return Ok(RunReport {
            status: Status::Refused,
            ticket,
            judgement,
            exit_code: None,
            run: None,
        });
    }
    let only_reads = request
        .command
        .split([';', '&', '|', '\n'])
        .filter_map(|it| it.split_whitespace().next())
        .all(|it| NEEDS_NO_SETUP.contains(&it));
    let setup_failure = if only_reads { None } else { workshop.set_up()?.failure };
    if let Some(seconds) = request.timeout {
        workshop.runner.deadline = Duration::from_secs(seconds.clamp(1, MAX_TIMEOUT));
    }

    let git_guard = |line: &str, folder: &Path| workshop.guard_git(line, folder);
    let calls_git = request
        .command
        .split(|c: char| c.is_whitespace() || ";&|(".contains(c))
        .any(|word| word == "git");
    let commit = workshop.sandbox.tree().facts()?.commit;
    let mut access = Access::default();
    if !only_reads {
        access.prelude =
            own_source_first(&path, &workshop.sandbox.tree().files(&workshop.project.git())?);
    }
    let (ran, log_path) = workshop.runner.run(runner::Run {
        access,
        git_guard: calls_git.then_some(&git_guard as GitGuard<'_>),
        ..runner::Run::new("command", &request.command, &workshop.sandbox)
    })?;

    let status = match (ran.exit_code, &setup_failure) {
        (Some(0), _) => Status::Passed,
        (Some(_), None) => Status::Failed,
        (Some(_), Some(_)) => Status::SetupFailed,
        (None, _) => Status::TimedOut,
    };
    let mut output = ran.transcript;
    for text in [&mut output.failures, &mut output.tail] {
        *text = secret::redact(text).into_owned();
    }
    let (confinement, duration_ms) = (ran.confinement, ran.took.as_millis());
    let likely_cause = ran
        .likely_cause
        .map(|cause| Cause { message: cause.to_string(), remedy: cause.remedy().to_owned() });
    let run = Run {
        confinement,
        path,
        commit,
        duration_ms,
        output,
        log_path,
        setup_failure,
        likely_cause,
    };
    Ok(RunReport { status, ticket, judgement, exit_code: ran.exit_code, run: Some(run) })
}
