use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::{AgentListing, Crew};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Their folder [default: none, which gives one general agent]
    folder: Option<PathBuf>,
    /// The same, as the server takes it
    #[arg(long = "agentsDir", alias = "agents-dir", value_name = "DIR", conflicts_with = "folder")]
    agents_dir: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<ExitCode, Failure> {
    let listing =
        AgentListing::of(&crew.roster(arguments.folder.or(arguments.agents_dir).as_deref())?, "");
    output.verdict(&listing)?;
    Ok(u8::from(!listing.is_sound()).into())
}
