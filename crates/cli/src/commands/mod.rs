//! One file for each command.

mod demo;
mod distill;
mod r#do;
mod rules;

use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use pitcrew_crew::Crew;

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Subcommand)]
pub(crate) enum Action {
    /// Start or resume a ticket: get its open questions, or a sandbox and a plan
    Do(r#do::Arguments),
    /// Show which rules apply, why, and what else exists
    Rules(rules::Arguments),
    /// Print source files without their bodies
    Distill(distill::Arguments),
    /// Take two tickets through a small project made for the purpose
    Demo,
}

impl Action {
    pub(crate) async fn run(
        self,
        crew: &Crew,
        project: Option<&Path>,
        output: Output,
    ) -> Result<ExitCode, Failure> {
        match self {
            Self::Do(arguments) => r#do::run(arguments, crew, output).await?,
            Self::Rules(arguments) => rules::run(arguments, crew, output).await?,
            Self::Distill(arguments) => distill::run(arguments, project, output)?,
            Self::Demo => demo::run(output).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
