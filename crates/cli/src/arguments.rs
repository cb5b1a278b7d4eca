use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};
use pitcrew_crew::Crew;

use crate::commands::Action;
use crate::exit;
use crate::output::Output;

/// What the arguments ask for.
#[derive(Debug)]
#[non_exhaustive]
pub enum Invocation {
    /// The MCP server.
    Serve(Serve),
    /// Any other command.
    Run(Command),
}

/// How to serve.
#[derive(Debug)]
#[non_exhaustive]
pub struct Serve {
    /// The project for calls that name none.
    pub project: Option<PathBuf>,
}

/// A command that prints a result and ends.
#[derive(Debug)]
pub struct Command {
    project: Option<PathBuf>,
    json: bool,
    action: Box<Action>,
}

/// Takes a ticket to a checked change, with an AI coder
#[derive(Debug, Parser)]
#[command(name = "pitcrew", version, after_help = "To see it work: pitcrew demo")]
struct Arguments {
    /// The project's folder [default: the working directory]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    project: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Top,
}

#[derive(Debug, Subcommand)]
enum Top {
    /// Serve the tools to an AI editor over MCP
    Serve(ServeArguments),
    /// Matrix Builder's spelling of `serve`
    #[command(subcommand, hide = true)]
    Mcp(Mcp),
    #[command(flatten)]
    Action(Box<Action>),
}

#[derive(Debug, Subcommand)]
enum Mcp {
    /// Serve the tools to an AI editor over MCP
    Serve(ServeArguments),
}

#[derive(Debug, Args)]
struct ServeArguments {
    /// How the editor connects
    #[arg(long, default_value = "stdio")]
    transport: Transport,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Transport {
    Stdio,
}

/// Reads the program's arguments. For help or a usage error, prints that and gives the exit code.
pub fn parse(
    arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>,
) -> Result<Invocation, ExitCode> {
    let Arguments { project, json, command } =
        Arguments::try_parse_from(arguments).map_err(exit::usage)?;
    Ok(match command {
        Top::Serve(serve) | Top::Mcp(Mcp::Serve(serve)) => match serve.transport {
            Transport::Stdio => Invocation::Serve(Serve { project }),
        },
        Top::Action(action) => Invocation::Run(Command { project, json, action }),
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
