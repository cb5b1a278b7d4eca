//! Exit codes. 1 and 2 are kept for verdicts.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use pitcrew_agent_core::secret;
use pitcrew_crew::Decision;

pub(crate) const FAILURE: u8 = 3;
const USAGE: u8 = 64;

/// Why a command did not finish.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Crew(#[from] pitcrew_crew::Error),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
    #[error("in {0}, {1}")]
    Agent(std::path::PathBuf, pitcrew_crew::AgentFileError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Prints `error` on stderr, and gives the exit code of a job that could not be done.
pub fn fail(error: impl Display) -> ExitCode {
    // With stderr closed, the code is all that can be said.
    let _ = writeln!(io::stderr(), "error: {}", secret::redact(&error.to_string()));
    FAILURE.into()
}

pub(crate) fn of_decision(decision: Decision) -> ExitCode {
    ExitCode::from(match decision {
        Decision::Allow => 0,
        Decision::Ask => 1,
        Decision::Deny => 2,
    })
}

pub(crate) fn of_failure(failure: Failure) -> ExitCode {
    match failure {
        // The reader, such as `head`, has all it wants.
        Failure::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        failure => fail(failure),
    }
}

pub(crate) fn usage(error: clap::Error) -> ExitCode {
    let _ = error.print();
    if error.use_stderr() { USAGE.into() } else { ExitCode::SUCCESS }
}
