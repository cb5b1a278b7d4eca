//! One file for each command.

mod agents;
mod allow;
mod audit;
mod batch;
mod check;
mod check_command;
mod clean;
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
mod report;
mod review;
mod rules;
mod run;
mod scope;
mod setup;
mod sync;
mod trust;
mod verify;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use clap_complete::Shell;
use pitcrew_crew::Crew;

use crate::exit::Failure;
use crate::output::Output;

// Deferred, so that a hook does not wait for the flags of all the others to be built.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub(crate) enum Action {
    /// Register pitcrew and its hooks with your editors
    ///
    /// It also saves your defaults. It exits with 1 if a part failed.
    #[command(after_help = "Example: pitcrew setup --editor claude --yes")]
    Setup(setup::Arguments),
    /// Test your set-up, and give the fix for each fault
    ///
    /// It tries git, the settings, and each editor, service and coder. It exits with 1 if there is a fault.
    #[command(after_help = "Example: pitcrew doctor")]
    Doctor,
    /// Start or resume a ticket: get its open questions, or a sandbox and a plan
    #[command(after_help = "Example: pitcrew do PROJ-142")]
    Do(r#do::Arguments),
    /// Judge a ticket's change, with a test for each criterion
    ///
    /// It exits with 0 if the change passes, 1 if it needs repair and 2 if it is rejected.
    #[command(after_help = "Example: pitcrew check PROJ-142")]
    Check(check::Arguments),
    /// Judge any branch by its tests, with no ticket and no set-up
    ///
    /// It exits with 0 if the change passes, 1 if it needs repair and 2 if it is rejected.
    #[command(after_help = "Example: pitcrew verify --base main --junit pitcrew.xml")]
    Verify(verify::Arguments),
    /// Print a prompt for the last check's findings
    ///
    /// It exits with 1 once a person has to look.
    #[command(after_help = "Example: pitcrew repair PROJ-142")]
    Repair(repair::Arguments),
    /// Commit what has just passed the check
    #[command(after_help = "Example: pitcrew commit PROJ-142")]
    Commit(commit::Arguments),
    /// Fetch, and bring the base into a ticket's sandbox
    ///
    /// It exits with 1 while there are conflicts to resolve.
    #[command(after_help = "Example: pitcrew sync PROJ-142")]
    Sync(sync::Arguments),
    /// Review the pull request or the branch. A preview by default
    #[command(after_help = "Example: pitcrew review PROJ-142 --post")]
    Review(review::Arguments),
    /// Show a ticket's pull request, and open it with --no-dry-run
    #[command(after_help = "Example: pitcrew publish PROJ-142 --target pr --no-dry-run")]
    Publish(publish::Arguments),
    /// Work tickets unattended: plan, coder, check, repair and commit
    #[command(after_help = "Example: pitcrew run PROJ-142 PROJ-143 --jobs 2 --pr")]
    Run(run::Arguments),
    /// Show every ticket with its stage, evidence, pull request and next step
    #[command(after_help = "Example: pitcrew status")]
    Status {
        /// Only this one
        #[arg(value_name = "KEY")]
        ticket: Option<String>,
    },
    /// Show what was done, from the audit log
    #[command(after_help = "Example: pitcrew audit --ticket PROJ-142 --kind deny")]
    Audit(audit::Arguments),
    /// Write one HTML page with the evidence for every ticket
    #[command(after_help = "Example: pitcrew report --since 2026-03-01 --out report.html")]
    Report(report::Arguments),
    /// Preview, then remove the sandboxes whose work is merged, or give one up
    #[command(after_help = "Example: pitcrew clean --yes")]
    Clean(clean::Arguments),
    /// Have the hooks let go of a ticket's conversations, as only a person may
    #[command(after_help = "Example: pitcrew release PROJ-142")]
    Release {
        /// The ticket [default: that of this sandbox, or else all]
        #[arg(value_name = "KEY")]
        ticket: Option<String>,
    },
    /// List the Markdown agents of a folder
    ///
    /// It exits with 1 if a file is left out.
    #[command(after_help = "Example: pitcrew agents .claude/agents")]
    Agents(agents::Arguments),
    /// Answer an editor's hook
    #[command(after_help = "Example: pitcrew hook claude")]
    Hook(hook::Arguments),
    /// Waive a finding or open a path, as only a person may
    #[command(after_help = "Example: pitcrew allow PROJ-142 deploy/production.yml")]
    Allow(allow::Arguments),
    /// Work from a goal with no ticket, as Matrix Builder does
    #[command(subcommand, after_help = "Example: pitcrew matrix timeline")]
    Matrix(matrix::Step),
    /// Say whether the policy allows a shell command
    ///
    /// It exits with 0 for allow, 1 for ask and 2 for deny.
    #[command(after_help = "Example: pitcrew check-command -- 'git push --force'")]
    CheckCommand(check_command::Arguments),
    /// Run a command in a ticket's sandbox, confined, if the policy allows it
    #[command(after_help = "Example: pitcrew exec PROJ-142 -- npm test")]
    Exec(exec::Arguments),
    /// Move a sandbox's files to its trash, or back
    #[command(after_help = "Example: pitcrew discard PROJ-142 scratch.py")]
    Discard(discard::Arguments),
    /// Approve what .mcp-agent.json allows beyond the built-in policy
    #[command(after_help = "Example: pitcrew trust")]
    Trust(trust::Arguments),
    /// Fetch a sandbox's dependencies, as `do` has done in the background
    #[command(hide = true)]
    Prepare { key: String },
    /// Show which rules apply and why, or add and remove learned ones
    #[command(after_help = "Example: pitcrew rules --ticket PROJ-142")]
    Rules(rules::Arguments),
    /// List the files that a text is about, the best first
    #[command(after_help = "Example: pitcrew scope")]
    Scope(scope::Arguments),
    /// Print source files without their bodies
    #[command(after_help = "Example: pitcrew distill src")]
    Distill(distill::Arguments),
    /// Watch a hollow test being caught, in a small project made for the purpose
    #[command(after_help = "Example: pitcrew demo")]
    Demo,
    /// Print the completions for a shell
    #[command(after_help = "Example: pitcrew completions zsh")]
    Completions {
        /// Which one
        shell: Shell,
    },
}

impl Action {
    pub(crate) async fn run(
        self,
        crew: &Crew,
        project: Option<&Path>,
        output: Output,
    ) -> Result<ExitCode, Failure> {
        match self {
            Self::Setup(arguments) => return setup::run(arguments, crew, output).await,
            Self::Doctor => {
                let diagnosis = crew.diagnose().await;
                output.verdict(&diagnosis)?;
                return Ok(u8::from(!diagnosis.is_sound()).into());
            }
            Self::Status { ticket } => output.result(&crew.open(None)?.status(ticket).await?)?,
            Self::Audit(arguments) => audit::run(arguments, crew, output).await?,
            Self::Report(arguments) => report::run(arguments, crew, output).await?,
            Self::Clean(arguments) => return clean::run(arguments, crew, output).await,
            Self::Release { ticket } => {
                output.result(&crew.open(None)?.release(ticket.as_deref())?)?
            }
            Self::Completions { shell } => {
                // The library panics at a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut crate::arguments::grammar(),
                    "pitcrew",
                    &mut script,
                );
                io::stdout().write_all(&script)?;
            }
            Self::Do(arguments) => r#do::run(arguments, crew, output).await?,
            Self::Check(arguments) => return check::run(arguments, crew, output).await,
            Self::Verify(arguments) => return verify::run(arguments, crew, output).await,
            Self::Repair(arguments) => return repair::run(arguments, crew, output).await,
            Self::Commit(arguments) => commit::run(arguments, crew, output).await?,
            Self::Sync(arguments) => return sync::run(arguments, crew, output).await,
            Self::Review(arguments) => review::run(arguments, crew, output).await?,
            Self::Publish(arguments) => publish::run(arguments, crew, output).await?,
            Self::Run(arguments) => return run::run(arguments, crew, output).await,
            Self::Agents(arguments) => return agents::run(arguments, crew, output),
            Self::Hook(arguments) => return Ok(hook::run(&arguments, crew)),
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
