use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{Crew, SyncRequest};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The ticket [default: that of the sandbox you are in]
    key: Option<String>,
    /// Rebase onto the base instead of merging it
    #[arg(long)]
    rebase: bool,
    /// Undo the sync that has stopped at conflicts
    #[arg(long, conflicts_with = "rebase")]
    abort: bool,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let mut request = SyncRequest::default();
    request.ticket = arguments.key;
    request.rebase = arguments.rebase;
    request.abort = arguments.abort;
    let synced = crew.open(None)?.sync(request).await?;
    output.verdict(&synced)?;
    Ok(u8::from(synced.has_conflicts()).into())
}
