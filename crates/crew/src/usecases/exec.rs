//! `run_command`: judges a command by the policy, and then runs it confined.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pitcrew_agent_core::{TicketKey, displayed_by, secret};
use pitcrew_ecosystems::tools::own_source_first;
use pitcrew_sandbox::{Access, Confinement, GitGuard, Network, Transcript};
use serde::Serialize;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined::RunSpec;
use crate::runtime::guard::command::Judgement;
use crate::runtime::guard::network;
use crate::runtime::install::SetupFailure;
use crate::runtime::session::SandboxSession;
use crate::runtime::settings::MAX_TIMEOUT;
use crate::runtime::workspace::Workspace;
use crate::runtime::{install, session};

/// These programs work without the project's dependencies.
const NEEDS_NO_SETUP: &[&str] = &[
    "cat", "cd", "diff", "echo", "find", "git", "grep", "head", "ls", "mkdir", "mv", "rg", "sed",
    "tail", "test", "wc",
];

/// What [`Project::run_command`](crate::Project::run_command) is to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunRequest {
    /// A bash command line.
    pub command: String,
    /// The ticket in whose sandbox it runs. Inside a sandbox you can leave it out.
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
    run: Option<RunDetails>,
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
struct RunDetails {
    confinement: Confinement,
    network: Network,
    #[serde(skip_serializing_if = "Option::is_none")]
    network_warning: Option<String>,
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

/// What confinement has kept from a failed run, and how to give it that.
#[derive(Debug, Serialize)]
struct Cause {
    message: String,
    remedy: String,
}

displayed_by!(RunReport, "run.txt");

/// Runs a command in a ticket's sandbox, confined, if the policy allows it. Dropping the future
/// ends the command and all that it started.
pub(crate) async fn run_command(
    workspace: &Workspace,
    backends: &Backends,
    request: RunRequest,
) -> Result<RunReport, Error> {
    let own_backends = backends.clone();
    session::in_sandbox(workspace, backends, request.ticket.clone(), move |session| {
        run(session, &own_backends, &request)
    })
    .await
}

fn run(
    mut session: SandboxSession,
    backends: &Backends,
    request: &RunRequest,
) -> Result<RunReport, Error> {
    let ticket = session.key.clone();
    let path = session.sandbox.path.clone();
    let judgement = session.guard.judge(&request.command, &session.sandbox, &path)?;
    if !judgement.is_allowed() {
        return Ok(RunReport {
            status: Status::Refused,
            ticket,
            judgement,
            exit_code: None,
            run: None,
        });
    }
    let commands = pitcrew_policy::simple_commands(&request.command);
    let needs_setup = commands.iter().any(|words| !NEEDS_NO_SETUP.contains(&words[0].as_str()));
    let setup_failure = match needs_setup {
        true => install::ensure(&session)?.failure,
        false => session.shell.spare_new_home().map(|()| None)?,
    };
    if let Some(seconds) = request.timeout {
        session.shell.deadline = Duration::from_secs(seconds.clamp(1, MAX_TIMEOUT));
    }

    let git_guard = |line: &str, folder: &Path| session.guard_git(line, folder);
    let calls_git = commands.iter().flatten().any(|word| word == "git");
    let commit = session.sandbox.tree().facts()?.commit;
    let mut access = Access::default();
    if needs_setup {
        access.prelude =
            own_source_first(&path, &session.sandbox.tree().files(&session.workspace.git())?);
    }
    let (ran, log_path) = session.shell.run(RunSpec {
        access,
        git_guard: calls_git.then_some(&git_guard as GitGuard<'_>),
        ..RunSpec::new("command", &request.command, &session.sandbox)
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

    let likely_cause = ran
        .likely_cause
        .map(|cause| Cause { message: cause.to_string(), remedy: cause.remedy().to_owned() });
    let run = RunDetails {
        confinement: ran.confinement,
        network: ran.network,
        network_warning: network::warning(&session.workspace, backends, &session.settings)?,
        path,
        commit,
        duration_ms: ran.took.as_millis(),
        output,
        log_path,
        setup_failure,
        likely_cause,
    };
    Ok(RunReport { status, ticket, judgement, exit_code: ran.exit_code, run: Some(run) })
}
