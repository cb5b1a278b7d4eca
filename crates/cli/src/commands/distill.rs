use std::path::{Path, PathBuf};

use clap::Args;

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Text files, or folders of source code
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(
    arguments: Arguments,
    project: Option<&Path>,
    output: Output,
) -> Result<(), Failure> {
    let from = project.unwrap_or(Path::new(""));
    let paths: Vec<_> = arguments.paths.iter().map(|path| from.join(path)).collect();
    Ok(output.results(pitcrew_crew::distill(&paths)?)?)
}
