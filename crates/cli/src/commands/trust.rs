use clap::Args;
use pitcrew_crew::Crew;

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Show what would be approved, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Withdraw the approval
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
}

pub(super) fn run(arguments: &Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let project = crew.open(None)?;
    let trusted = if arguments.dry_run {
        project.trust_status()?
    } else {
        project.set_trust(!arguments.revoke)?
    };
    Ok(output.result(&trusted)?)
}
