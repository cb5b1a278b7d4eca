//! One file for each command.

mod agents;
mod allow;
mod batch;
mod check;
mod check_command;
mod commit;
mod demo;
mod discard;
mod distill;
mod r#do;
mod exec;
mod hook;
mod matrix;
mod publish;
mod repair;
mod review;
mod rules;
mod run;
mod scope;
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
    /// Judge the change by git and the project's tests. Exits 0 for passed, 1 for needs repair and 2 for rejected
    Check(check::Arguments),
    /// Print a prompt for the last check's findings. Exits 1 once a person has to look
    Repair(repair::Arguments),
    /// Record what has just passed. For a ticket, also make the git commit
    Commit(commit::Arguments),
    /// Review the pull request or the branch. A preview by default
    Review(review::Arguments),
    /// Open the draft pull request, or write a commit's archive. A dry run by default
    Publish(publish::Arguments),
    /// Work tickets unattended: plan, coder, check, repair and commit
    Run(run::Arguments),
    /// List the Markdown agents of a folder. Exits 1 if a file is left out
    Agents(agents::Arguments),
    /// Answer an editor's hook
    Hook(hook::Arguments),
    /// Waive a finding or open a path, as only a person may
    Allow(allow::Arguments),
    /// Start and show the build loop without a ticket
    #[command(subcommand)]
    Matrix(matrix::Step),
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
    /// List the files that a text is about, the best first
    Scope(scope::Arguments),
    /// Print source files without their bodies
    Distill(distill::Arguments),
    /// Take a ticket all the way to its commit, in a small project made for the purpose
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
            Self::Check(arguments) => return check::run(arguments, crew, output).await,
            Self::Repair(arguments) => return repair::run(arguments, crew, output).await,
            Self::Commit(arguments) => commit::run(arguments, crew, output).await?,
            Self::Review(arguments) => review::run(arguments, crew, output).await?,
            Self::Publish(arguments) => publish::run(arguments, crew, output).await?,
            Self::Run(arguments) => return run::run(arguments, crew, output).await,
            Self::Agents(arguments) => return agents::run(arguments, crew, output),
            Self::Hook(arguments) => return Ok(hook::run(&arguments)),
            Self::Allow(arguments) => allow::run(arguments, crew, output).await?,
            Self::Matrix(step) => matrix::run(step, crew, output).await?,
            Self::CheckCommand(arguments) => return check_command::run(&arguments, crew, output),
            Self::Exec(arguments) => return exec::run(arguments, crew, output).await,
            Self::Discard(arguments) => discard::run(arguments, crew, output).await?,
            Self::Trust(arguments) => trust::run(&arguments, crew, output)?,
            Self::Prepare { key } => crew.open(None)?.prepare(key).await?,
            Self::Rules(arguments) => rules::run(arguments, crew, output).await?,
            Self::Scope(arguments) => scope::run(arguments, crew, output).await?,
            Self::Distill(arguments) => distill::run(arguments, project, output)?,
            Self::Demo => demo::run(crew, output).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
