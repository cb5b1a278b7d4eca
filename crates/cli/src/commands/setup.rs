use std::process::ExitCode;

use clap::Args;
use clap::builder::PossibleValuesParser;
use pitcrew_crew::{Crew, Login, SetupChoices};

use crate::exit::Failure;
use crate::output::Output;
use crate::wizard;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Register with this editor (repeatable) [default: those that are installed]
    #[arg(long = "editor", value_name = "EDITOR", value_delimiter = ',', ignore_case = true, value_parser = PossibleValuesParser::new(pitcrew_crew::editor_ids()))]
    editors: Vec<String>,
    /// Follow this rules file, folder or glob (repeatable) [default: every known one]
    #[arg(long = "rules-file", value_name = "PATH")]
    rules_files: Vec<String>,
    /// Write an AGENTS.md from what the project uses, if it has none
    #[arg(long)]
    starter: bool,
    #[arg(long = "service", value_name = "NAME[=URL]", help = service_help())]
    services: Vec<String>,
    /// Your address at Jira and Confluence Cloud
    #[arg(long)]
    email: Option<String>,
    /// Inside a ticket, skip the editor's own prompt for what the policy allows [default: as before, at first no]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    approve: Option<bool>,
    /// Give your runs in this project a network of their own [default: as before, at first no]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    private_network: Option<bool>,
    /// Ask nothing. Without it and without a terminal, this is a dry run
    #[arg(long, short)]
    yes: bool,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Undo it, or only for the editors and services that are named
    #[arg(long, conflicts_with_all = ["rules_files", "starter", "approve", "private_network", "email"])]
    remove: bool,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let yes = arguments.yes;
    let mut choices = arguments.into_choices()?;
    let may_ask = !yes && output.can_ask();
    let project = if may_ask && !choices.remove {
        wizard::ask(crew, &mut choices).await?
    } else {
        let project = crew.open(None)?;
        if choices.editors.is_empty() && !choices.remove {
            let installed = project
                .setup_options()?
                .editors
                .into_iter()
                .filter(|(.., is_installed)| *is_installed);
            choices.editors = installed.map(|(id, ..)| id.to_owned()).collect();
        }
        project
    };
    let question = if choices.remove { "Take pitcrew out?" } else { "Set it up?" };
    choices.dry_run = choices.dry_run || !(yes || may_ask && wizard::confirm(question, true)?);
    let done = project.set_up(choices).await?;
    output.verdict(&done)?;
    Ok(u8::from(!done.is_whole()).into())
}

impl Arguments {
    fn into_choices(self) -> Result<SetupChoices, Failure> {
        let mut choices = SetupChoices::default();
        for service in &self.services {
            let (name, url) =
                service.split_once('=').map_or((&**service, None), |(name, url)| (name, Some(url)));
            let mut login = Login::from_env(name)?;
            login.url = url.map(str::to_owned).or(login.url);
            login.email = self.email.clone().filter(|_| login.takes_email()).or(login.email);
            choices.logins.push(login);
        }
        choices.editors = self.editors;
        choices.rules_files = Some(self.rules_files).filter(|files| !files.is_empty());
        choices.starter = self.starter;
        choices.approves = self.approve;
        choices.private_network = self.private_network;
        choices.remove = self.remove;
        choices.dry_run = self.dry_run;
        Ok(choices)
    }
}

fn service_help() -> String {
    let services = pitcrew_crew::service_choices();
    format!("Test and save {services} (repeatable). The token is read from its usual variable")
}
