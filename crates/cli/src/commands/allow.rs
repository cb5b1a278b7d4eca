use clap::Args;
use pitcrew_crew::{AllowRequest, Crew};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Findings by id or rule, or paths, after the ticket's key if there is one. With none, list what is open
    #[arg(value_name = "[KEY] WHAT")]
    targets: Vec<String>,
    /// The ticket, if the first word is not its key
    #[arg(long, value_name = "KEY")]
    ticket: Option<String>,
    /// Why, for the record
    #[arg(long)]
    reason: Option<String>,
    /// Give the coder its rounds of repair again
    #[arg(long)]
    repairs: bool,
    /// For work that `pitcrew matrix` has planned: take the present files as the starting point
    #[arg(long)]
    baseline: bool,
}

pub(super) async fn run(
    mut arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<(), Failure> {
    let is_key = |word: &&String| {
        arguments.ticket.is_none() && crew.open(None).is_ok_and(|it| it.has_sandbox(word))
    };
    let key = arguments.targets.first().filter(is_key).cloned();
    let mut request = AllowRequest::default();
    request.targets = arguments.targets.split_off(usize::from(key.is_some()));
    request.reason = arguments.reason;
    request.repairs = arguments.repairs;
    request.baseline = arguments.baseline;
    let matrix = crew.matrix(None, arguments.ticket.or(key).as_deref())?;
    Ok(output.result(&matrix.allow(request).await?)?)
}
