//! One file for each command.

mod check_command;
mod demo;
mod discard;
mod distill;
mod r#do;
mod exec;
mod rules;
mod trust;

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
    /// Judge a shell command. Exits 0 for allow, 1 for ask and 2 for deny
    CheckCommand(check_command::Arguments),
    /// Run a command in a ticket's sandbox, confined, if the policy allows it
    Exec(exec::Arguments),
    /// Move a sandbox's files to its trash, or back
    Discard(discard::Arguments),
    /// Approve what .mcp-agent.json allows beyond the built-in policy
    Trust(trust::Arguments),
    /// Fetch a sandbox's dependencies, as `do` has done in the background
    #[command(hide = true)]
    Prepare { key: String },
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
            Self::CheckCommand(arguments) => return check_command::run(&arguments, crew, output),
            Self::Exec(arguments) => return exec::run(arguments, crew, output).await,
            Self::Discard(arguments) => discard::run(arguments, crew, output).await?,
            Self::Trust(arguments) => trust::run(&arguments, crew, output)?,
            Self::Prepare { key } => crew.open(None)?.prepare(key).await?,
            Self::Rules(arguments) => rules::run(arguments, crew, output).await?,
            Self::Distill(arguments) => distill::run(arguments, project, output)?,
            Self::Demo => demo::run(output).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
