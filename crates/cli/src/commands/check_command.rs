use std::process::ExitCode;

use clap::Args;
use pitcrew_crew::Crew;

use crate::exit::{self, Failure};
use crate::line::Line;
use crate::output::Output;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// Judge it in this ticket's sandbox instead of the working directory
    #[arg(long, value_name = "KEY")]
    ticket: Option<String>,
    #[command(flatten)]
    line: Line,
}

pub(super) fn run(arguments: &Arguments, crew: &Crew, output: Output) -> Result<ExitCode, Failure> {
    let judgement =
        crew.open(None)?.check_command(&arguments.line.text(), arguments.ticket.as_deref())?;
    output.verdict(&judgement)?;
    Ok(exit::of_decision(judgement.verdict.decision))
}
