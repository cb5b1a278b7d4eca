use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::Crew;

use crate::exit::{FAILURE, Failure};
use crate::output::Output;
use crate::wizard;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Only these tickets'
    #[arg(value_name = "KEY")]
    tickets: Vec<String>,
    /// Remove without asking. Without it and without a terminal, this is a preview
    #[arg(long, short)]
    yes: bool,
    /// Only preview
    #[arg(long)]
    dry_run: bool,
    /// Give up these tickets though they are not finished. Their work is saved in git
    #[arg(long, requires = "tickets")]
    abandon: bool,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let Arguments { tickets, yes, dry_run, abandon } = arguments;
    let project = crew.open(None)?;
    let remove = async |tickets, dry_run| match abandon {
        true => project.abandon(tickets, dry_run).await,
        false => project.clean(tickets, dry_run).await,
    };
    let mut cleaned = remove(tickets, dry_run || !yes).await?;
    if !yes && !dry_run && output.can_ask() && !cleaned.finished().is_empty() {
        let preview = cleaned.to_string();
        write!(
            io::stderr(),
            "{}",
            preview.rsplit_once("Next:").map_or(&*preview, |(list, _)| list)
        )?;
        let question = if abandon { "Give them up?" } else { "Remove those that are finished?" };
        if !wizard::confirm(question, false)? {
            return Ok(ExitCode::SUCCESS);
        }
        cleaned = remove(cleaned.finished(), false).await?;
    }
    output.verdict(&cleaned)?;
    Ok(if cleaned.has_failed() { FAILURE.into() } else { ExitCode::SUCCESS })
}
