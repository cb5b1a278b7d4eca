use clap::Args;
use pitcrew_crew::{CommitRequest, Crew};

use super::batch::Batch;
use crate::exit::Failure;
use crate::output::{Output, with_progress};

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// For a ticket's git commit [default: its key and title]
    #[arg(short, long)]
    message: Option<String>,
    /// What changed and why, for the pull request [default: the message]
    #[arg(long)]
    summary: Option<String>,
    /// The coding program, for the record
    #[arg(long)]
    coder: Option<String>,
    /// Who served its model
    #[arg(long)]
    provider: Option<String>,
    /// That model
    #[arg(long)]
    model: Option<String>,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let matrix = arguments.batch.matrix(crew)?;
    let mut request = CommitRequest::default();
    request.batch = arguments.batch.id;
    request.message = arguments.message;
    request.summary = arguments.summary;
    request.coder = arguments.coder;
    request.provider = arguments.provider;
    request.model = arguments.model;
    Ok(output.result(&with_progress(matrix.commit(request)).await?)?)
}
