use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use clap::builder::PossibleValuesParser;
use pitcrew_crew::{Agent, Crew, UnattendedRequest, coder_names};

use crate::exit::Failure;
use crate::interrupt::until_interrupted;
use crate::output::Output;

/// As a shell reports it.
const INTERRUPTED: u8 = 130;

#[derive(Debug, Args)]
pub(crate) struct Arguments {
    /// The tickets [default: that of the sandbox you are in, else the work that `pitcrew matrix` has planned]
    keys: Vec<String>,
    /// The coding program [default: claude]
    #[arg(long, value_parser = PossibleValuesParser::new(coder_names()))]
    runner: Option<String>,
    /// Its model
    #[arg(long)]
    model: Option<String>,
    /// A Markdown agent to be the coder
    #[arg(long, value_name = "FILE")]
    agent: Option<PathBuf>,
    /// How many tickets to work on at once
    #[arg(short, long, default_value_t = 2, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    jobs: u8,
    /// How often to start the coder on one ticket
    #[arg(long, default_value_t = 6, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_rounds: u8,
    /// US dollars for one ticket
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Seconds for one round [default: 1800]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Push each commit and open its draft pull request
    #[arg(long)]
    pr: bool,
}

pub(super) async fn run(
    arguments: Arguments,
    crew: &Crew,
    output: Output,
) -> Result<ExitCode, Failure> {
    let read = |file: PathBuf| {
        Agent::parse(&pitcrew_storage::read_text(&file, 1 << 20)?)
            .map_err(|fault| Failure::Agent(file, fault))
    };
    let mut agent = arguments.agent.map_or_else(|| Ok(Agent::coder()), read)?;
    agent.runner = arguments.runner.unwrap_or(agent.runner);
    agent.model = arguments.model.or(agent.model);

    let mut request = UnattendedRequest::new(agent);
    request.tickets = arguments.keys;
    request.jobs = arguments.jobs.into();
    request.opens_pr = arguments.pr;
    request.max_rounds = arguments.max_rounds.into();
    request.max_cost = arguments.max_cost;
    request.timeout = arguments.timeout;
    // The work goes on with nobody reading.
    let work =
        crew.run_unattended(request, Arc::new(|line| drop(writeln!(io::stderr(), "{line}"))));
    let Some(report) = until_interrupted(work).await.transpose()? else {
        writeln!(io::stderr(), "Interrupted. The same command goes on from here.")?;
        return Ok(INTERRUPTED.into());
    };
    output.verdict(&report)?;
    Ok(report.exit_code().into())
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it > 0.0)
        .ok_or("write an amount above 0, such as 2.50")
}
