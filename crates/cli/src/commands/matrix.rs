use clap::Subcommand;
use pitcrew_crew::{Crew, PromptRequest};

use super::batch::Batch;
use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Subcommand)]
pub(crate) enum Step {
    /// Write a bundle for an idea, in this folder
    #[command(after_help = "Example: pitcrew matrix init 'A Hello World website'")]
    Init {
        /// What is to be built
        idea: String,
        /// starter, standard, production or enterprise [default: standard]
        #[arg(long)]
        quality: Option<String>,
        /// The project's name [default: the idea's first line]
        #[arg(long)]
        title: Option<String>,
    },
    /// Plan the next batch
    #[command(after_help = "Example: pitcrew matrix next 'Add the home page'")]
    Next {
        /// What it is to achieve [default: the bundle's idea]
        goal: Option<String>,
        /// Plan it as a further batch of this ticket
        #[arg(long, value_name = "KEY")]
        ticket: Option<String>,
        /// Show it, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Print a batch's prompt, and put its gist in the coder's helper file
    #[command(after_help = "Example: pitcrew matrix prompt --coder claude-code")]
    Prompt {
        #[command(flatten)]
        batch: Batch,
        /// The coding program, such as codex, cursor or gitpilot
        #[arg(long, default_value = "claude")]
        coder: String,
        /// Write no file
        #[arg(long, visible_alias = "no-helpers")]
        dry_run: bool,
    },
    /// List the batches and their commits
    #[command(after_help = "Example: pitcrew matrix timeline")]
    Timeline {
        /// Those of this ticket
        key: Option<String>,
    },
}

pub(super) async fn run(step: Step, crew: &Crew, output: Output) -> Result<(), Failure> {
    Ok(match step {
        Step::Init { idea, quality, title } => {
            output.result(&crew.new_matrix()?.init(idea, quality, title).await?)
        }
        Step::Next { goal, ticket, dry_run } => {
            output.result(&crew.matrix(None, ticket.as_deref())?.plan(goal, dry_run).await?)
        }
        Step::Prompt { batch, coder, dry_run } => {
            let matrix = batch.matrix(crew)?;
            let mut request = PromptRequest::default();
            request.batch = batch.id;
            request.coder = Some(coder);
            request.dry_run = dry_run;
            output.result(&matrix.prompt(request).await?)
        }
        Step::Timeline { key } => output.result(&crew.matrix(None, key.as_deref())?.timeline()?),
    }?)
}
