use clap::Args;
use pitcrew_crew::{Crew, WorkRequest};

use crate::exit::Failure;
use crate::output::{Output, with_progress};

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The ticket [default: that of the sandbox you are in, else the branch with no ticket]
    key: Option<String>,
    /// This pull request, whichever branch it is from
    #[arg(long, value_name = "NUMBER")]
    pr: Option<u64>,
    /// Put the review on the pull request. Without this it is a preview
    #[arg(long)]
    post: bool,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let mut request = WorkRequest::default();
    request.ticket = arguments.key;
    request.pr = arguments.pr;
    request.post = arguments.post;
    Ok(output.result(&with_progress(crew.open(None)?.review(request)).await?)?)
}
