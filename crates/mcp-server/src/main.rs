//! The `pitcrew` binary: an MCP server and a CLI over the same crew.

mod input;
mod progress;
mod prompts;
mod server;
mod tools;
mod transports;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use pitcrew_audit::Log;
use pitcrew_cli::{Invocation, fail};
use pitcrew_crew::{Backends, Crew};
use pitcrew_sandbox::Confined;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// The target of the events that tell a person of slow work.
const PROGRESS: &str = "pitcrew::progress";

fn main() -> ExitCode {
    if let Some(code) = pitcrew_sandbox::helper() {
        return code;
    }
    let invocation = match pitcrew_cli::parse(env::args_os()) {
        Ok(invocation) => invocation,
        Err(code) => return code,
    };
    log_to_stderr();
    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime.block_on(run(invocation)),
        Err(error) => fail(error),
    }
}

async fn run(invocation: Invocation) -> ExitCode {
    match invocation {
        Invocation::Serve(serve) => transports::serve(crew(serve.project.clone()), serve).await,
        Invocation::Run(command) => command.run(crew).await,
        _ => fail("this build cannot run that command"),
    }
}

/// This is the one place that chooses what stands behind each trait.
fn crew(project: Option<PathBuf>) -> Crew {
    let program = env::current_exe().unwrap_or_else(|_| "pitcrew".into());
    let backends = Backends::default()
        .with_forges(pitcrew_downstream::forges())
        .with_trackers(pitcrew_downstream::trackers())
        .with_executor(Confined::new(program))
        .with_audit(|file| Log::at(file));
    Crew::from_env(project).with_backends(backends).with_built_in_tools(tools::names)
}

/// Only pitcrew's own events: the protocol library's quote whole requests, credentials and all.
fn log_to_stderr() {
    let level = env::var("PITCREW_LOG").ok().and_then(|level| level.parse().ok());
    let ours = Targets::new().with_target("pitcrew", level.unwrap_or(LevelFilter::WARN));
    let stderr = tracing_subscriber::fmt::layer().with_writer(io::stderr);
    let progress = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .without_time()
        .with_level(false)
        .with_target(false);
    let progress = progress.with_filter(Targets::new().with_target(PROGRESS, LevelFilter::INFO));
    tracing_subscriber::registry()
        .with(stderr.with_filter(ours.with_target(PROGRESS, LevelFilter::OFF)))
        .with(progress)
        .init();
}
