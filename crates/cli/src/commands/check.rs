use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{CheckRequest, Crew};

use super::batch::Batch;
use crate::exit::Failure;
use crate::output::{Output, with_progress};

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// A file that the coder says it changed, to compare with what git sees (repeatable)
    #[arg(long, value_name = "PATH")]
    changed: Vec<String>,
    /// Take this file into scope (repeatable)
    #[arg(long, value_name = "PATH", requires = "reason")]
    widen: Vec<String>,
    /// Why the goal needs it
    #[arg(long)]
    reason: Option<String>,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let (matrix, mut request) = (arguments.batch.matrix(crew)?, CheckRequest::default());
    (request.batch, request.changed_files) = (arguments.batch.id, arguments.changed);
    (request.widen, request.reason) = (arguments.widen, arguments.reason);
    let verdict = with_progress(matrix.check(request)).await?;
    output.verdict(&verdict)?;
    Ok(verdict.exit_code.into())
}
