use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{Crew, Decision, RunRequest};

use crate::exit::{self, Failure};
use crate::line::Line;
use crate::output::{Output, with_progress};

/// The exit code for a command that ran past its deadline. The `timeout` program uses the same.
const TIMED_OUT: u8 = 124;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The ticket [default: that of the sandbox you are in]
    key: Option<String>,
    /// End the command after this long
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// The command line
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let mut request = RunRequest::default();
    request.command = Line { words: arguments.words }.text();
    request.ticket = arguments.key;
    request.timeout = arguments.timeout;
    let report = with_progress(crew.open(None)?.run_command(request)).await?;
    output.verdict(&report)?;
    Ok(match report.judgement.verdict.decision {
        Decision::Allow => report.exit_code.map_or(TIMED_OUT, |code| code as u8).into(),
        refusal => exit::of_decision(refusal),
    })
}
