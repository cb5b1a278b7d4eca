use clap::{Args, Subcommand};
use pitcrew_crew::{Crew, RulesQuery};

use crate::exit::Failure;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    edit: Option<Edit>,
    /// For work on the files that this ticket names
    #[arg(long, value_name = "KEY")]
    ticket: Option<String>,
    /// For work on this file or folder, from the top of the project (repeatable)
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
    /// Follow this rules file, folder or glob instead of the project's choice (repeatable)
    #[arg(long = "rules-file", value_name = "PATH")]
    rules_files: Vec<String>,
    /// Keep the --rules-file choice as your default for this project; with none, clear it
    #[arg(long)]
    save: bool,
    /// List the learned rules with their ids instead
    #[arg(long, conflicts_with_all = ["ticket", "paths", "rules_files", "save"])]
    learned: bool,
}

#[derive(Debug, Subcommand)]
enum Edit {
    /// Keep a rule for every later plan
    #[command(after_help = "Example: pitcrew rules add 'Never log an email address'")]
    Add {
        /// The rule, in a sentence
        rule: String,
        /// A regular expression for code that breaks it
        #[arg(long)]
        pattern: Option<String>,
    },
    /// Remove a learned rule
    #[command(after_help = "Example: pitcrew rules remove R3")]
    Remove {
        /// As `rules --learned` shows it
        id: String,
    },
    /// The same as no subcommand
    #[command(hide = true)]
    Show,
}

pub(super) async fn run(arguments: Arguments, crew: &Crew, output: Output) -> Result<(), Failure> {
    let project = crew.open(None)?;
    match arguments.edit {
        Some(Edit::Add { rule, pattern }) => {
            return Ok(output.result(&project.teach(rule, pattern).await?)?);
        }
        Some(Edit::Remove { id }) => return Ok(output.result(&project.forget(id).await?)?),
        Some(Edit::Show) | None => {}
    }
    if arguments.learned {
        return Ok(output.result(&project.learned_rules().await?)?);
    }
    let mut query = RulesQuery::default();
    query.ticket = arguments.ticket;
    query.paths = arguments.paths;
    query.rules_files = arguments.rules_files;
    query.save = arguments.save;
    Ok(output.result(&project.show_rules(query).await?)?)
}
