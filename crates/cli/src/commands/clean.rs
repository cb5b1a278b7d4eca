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
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let (project, Arguments { tickets, yes, dry_run }) = (crew.open(None)?, arguments);
    let mut cleaned = project.clean(tickets, dry_run || !yes).await?;
    if !yes && !dry_run && output.can_ask() && !cleaned.finished().is_empty() {
        let preview = cleaned.to_string();
        write!(
            io::stderr(),
            "{}",
            preview.rsplit_once("Next:").map_or(&*preview, |(list, _)| list)
        )?;
        if !wizard::confirm(
            "Remove those that are finished, with their ignored files and caches?",
            false,
        )? {
            return Ok(ExitCode::SUCCESS);
        }
        cleaned = project.clean(cleaned.finished(), false).await?;
    }
    output.verdict(&cleaned)?;
    Ok(if cleaned.has_failed() { FAILURE.into() } else { ExitCode::SUCCESS })
}
