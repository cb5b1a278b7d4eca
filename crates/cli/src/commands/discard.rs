use std::path::PathBuf;

use clap::Args;
use pitcrew_crew::{Crew, DiscardRequest};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Files and folders, after the ticket's key unless you are in its sandbox. With none, list the trash
    #[arg(value_name = "[KEY] PATH")]
    paths: Vec<PathBuf>,
    /// The ticket, if the first path is not its key
    #[arg(long, value_name = "KEY")]
    ticket: Option<String>,
    /// Put them back instead. What is there now goes to the trash
    #[arg(long)]
    restore: bool,
}

pub(super) async fn run(
    mut arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<(), Failure> {
    let project = crew.open_project_of_loop(None)?;
    let first = arguments.paths.first().map(|path| path.to_string_lossy().into_owned());
    let key = first.filter(|first| arguments.ticket.is_none() && project.has_sandbox(first));
    let mut request = DiscardRequest::default();
    request.paths = arguments.paths.split_off(usize::from(key.is_some()));
    request.ticket = arguments.ticket.or(key);
    request.restore = arguments.restore;
    Ok(output.result(&project.discard(request).await?)?)
}
