use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use pitcrew_crew::Crew;

use crate::commands::Action;
use crate::output::Output;
use crate::{Serve, exit, help};

/// What the arguments ask for.
#[derive(Debug)]
#[non_exhaustive]
pub enum Invocation {
    /// The MCP server.
    Serve(Serve),
    /// Any other command.
    Run(Command),
}

/// A command that prints a result and ends.
#[derive(Debug)]
pub struct Command {
    project: Option<PathBuf>,
    json: bool,
    action: Box<Action>,
}

/// Shows whether the tests of a change prove that it works, and takes a ticket to a change that does
#[derive(Debug, Parser)]
#[command(
    name = "pitcrew",
    version,
    after_help = "With no command, pitcrew serves MCP on stdio, and takes the options of `serve`.\n\n\
        To see it work:            pitcrew demo\n\
        To judge your branch:      pitcrew verify\n\
        To use it in your editor:  pitcrew setup"
)]
struct Arguments {
    /// The project's folder [default: the working directory]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    project: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Option<Top>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Debug, Subcommand)]
enum Top {
    /// Serve the tools to an AI editor over MCP
    #[command(after_help = "Example: pitcrew serve --enableHttpTransport --agentsDir agents")]
    Serve(Serve),
    /// Matrix Builder's spelling of `serve`
    #[command(subcommand, hide = true)]
    Mcp(Mcp),
    #[command(flatten)]
    Action(Box<Action>),
}

#[derive(Debug, Subcommand)]
enum Mcp {
    /// Serve the tools to an AI editor over MCP
    Serve(Serve),
}

pub(crate) fn grammar() -> clap::Command {
    help::grouped(Arguments::command())
}

/// Reads the program's arguments. For help or a usage error, prints that and gives the exit code.
pub fn parse(
    arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>,
) -> Result<Invocation, ExitCode> {
    let mut grammar = grammar();
    let matches = grammar.try_get_matches_from_mut(arguments).map_err(exit::usage)?;
    let Arguments { project, json, command, serve } =
        Arguments::from_arg_matches(&matches).map_err(exit::usage)?;
    let has_serving_flag = Serve::group_id().is_some_and(|group| {
        matches.value_source(group.as_str()) == Some(ValueSource::CommandLine)
    });
    Ok(match command {
        None if !has_serving_flag && io::stdin().is_terminal() => {
            return Err(exit::usage(clap::Error::raw(
                ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand,
                grammar.render_help(),
            )));
        }
        None => Invocation::Serve(Serve { project, ..serve }),
        Some(_) if has_serving_flag => {
            return Err(exit::usage(grammar.error(
                ErrorKind::ArgumentConflict,
                "that flag goes after the command, or with none",
            )));
        }
        Some(Top::Serve(serve) | Top::Mcp(Mcp::Serve(serve))) => {
            Invocation::Serve(Serve { project, ..serve })
        }
        Some(Top::Action(action)) => Invocation::Run(Command { project, json, action }),
    })
}

impl Command {
    /// Runs the command, with results on stdout and errors on stderr. `crew` makes the crew for a project.
    pub async fn run(self, crew: impl FnOnce(Option<PathBuf>) -> Crew) -> ExitCode {
        let output = Output { json: self.json };
        let crew = crew(self.project.clone());
        let result = self.action.run(&crew, self.project.as_deref(), output).await;
        crew.shut_down().await;
        result.unwrap_or_else(exit::of_failure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The doc comment of a flattened struct would take its place.
    #[test]
    fn a_command_describes_itself_as_the_list_does() {
        let listed = grammar();
        let mut built = grammar();
        built.build();
        for (listed, built) in listed.get_subcommands().zip(built.get_subcommands()) {
            assert_eq!(listed.get_about(), built.get_about());
        }
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        fn check(command: &clap::Command) {
            for inner in
                command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
            {
                let help = inner
                    .get_after_help()
                    .unwrap_or_else(|| panic!("{inner} has none"))
                    .to_string();
                let words = shlex::split(help.strip_prefix("Example: ").unwrap()).unwrap();
                assert!(words.iter().any(|it| it == inner.get_name()), "{help}");
                assert!(parse(words).is_ok(), "{help}");
                check(inner);
            }
        }
        let mut grammar = grammar();
        grammar.build();
        check(&grammar);
    }
}
