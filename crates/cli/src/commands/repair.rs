use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{Crew, RepairRequest};

use super::batch::Batch;
use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// A coder, such as claude, whose instructions file (CLAUDE.md) is to point to the prompt
    #[arg(long)]
    coder: Option<String>,
    /// A fault that no check has found
    #[arg(long)]
    issue: Option<String>,
    /// Put this file back as it was before the change (repeatable)
    #[arg(long, value_name = "PATH")]
    restore: Vec<String>,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let matrix = arguments.batch.matrix(crew)?;
    let mut request = RepairRequest::default();
    request.batch = arguments.batch.id;
    request.coder = arguments.coder;
    request.issue = arguments.issue;
    request.restore = arguments.restore;
    let repair = matrix.repair(request).await?;
    output.verdict(&repair)?;
    Ok(u8::from(repair.stopped.is_some()).into())
}
