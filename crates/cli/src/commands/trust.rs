use std::io::{self, IsTerminal, Write};

use clap::Args;
use pitcrew_crew::{Crew, Trusted};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Show what would be approved, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first. With no terminal it never does
    #[arg(long)]
    yes: bool,
    /// Withdraw the approval
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
}

pub(super) fn run(arguments: &Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let project = crew.open_project_of_loop(None)?;
    let status = project.trust_status()?;
    let should_ask =
        !arguments.yes && !arguments.revoke && !status.trusted && io::stdin().is_terminal();
    if arguments.dry_run || should_ask && !confirms(&status)? {
        return Ok(output.result(&status)?);
    }
    Ok(output.result(&project.set_trust(!arguments.revoke)?)?)
}

fn confirms(status: &Trusted) -> io::Result<bool> {
    let text = status.to_string();
    write!(
        io::stderr(),
        "{}Approve it? [y/N] ",
        text.rsplit_once("Next:").map_or(&*text, |(list, _)| list)
    )?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(answer.trim_start().starts_with(['y', 'Y']))
}
