//! The project's chores: `cargo xtask --help`.
#![allow(clippy::print_stdout, reason = "its results are what it prints")]

mod accuracy;
mod bench;
#[cfg(unix)]
mod commits;
mod generate;
mod install;
mod interop;
mod lint;
mod peers;
#[cfg(unix)]
mod projects;
#[cfg(unix)]
mod pulls;
mod repositories;
#[cfg(unix)]
mod semver;
#[cfg(target_os = "linux")]
mod stress;
mod tidy;
#[cfg(unix)]
mod toolbox;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Check the crates' floors, the size of files and the links in the docs
    Tidy,
    /// Lint the scripts and workflows, and check the dependencies' use and licences
    Lint,
    /// Write the pages of tools and commands, and the JSON Schema of .mcp-agent.json
    Generate {
        /// Write nothing, and fail if one is out of date
        #[arg(long)]
        check: bool,
    },
    /// Install from the path, a git URL and the packaged crates, and embed the two libraries
    Install,
    /// Check that no library has lost or changed a public item since the release
    #[cfg(unix)]
    Semver,
    /// Time the release build beside pinned peers
    Bench {
        /// Only this benchmark
        only: Option<bench::Bench>,
    },
    /// Try to break it: crowds, kills, faults, fuzzing, limits
    #[cfg(target_os = "linux")]
    Stress(stress::Options),
    /// Test against a pinned real peer
    Interop {
        peer: interop::Peer,
        /// Also do this on a clone of yours, given as DIR=KEY (repeatable)
        #[arg(long)]
        also: Vec<String>,
    },
    /// Score the binary on labelled tickets or commands, in the format of those in fixtures/, or on
    /// real issues, each a JSON line with an `id` and its text as `query`
    Accuracy { cases: PathBuf },
    /// Work five of a public repository's bug fixes as tickets, with and without the fix
    Fixes { repository: repositories::Repository },
    /// Take a real bug fix in each of 20 public projects from `do` to `commit`, with no settings
    #[cfg(unix)]
    Projects(projects::Options),
    /// Check 60 merged commits of public projects as tickets, and count the blocked and the doubted
    #[cfg(unix)]
    Commits(commits::Options),
    /// Run `verify` on 100 merged pull requests of five public projects, and list what it finds
    #[cfg(unix)]
    Pulls(projects::Options),
    /// Put a public repository's commits through the static checks, and list the findings
    Replay {
        repository: repositories::Repository,
        /// How many of the newest to pass over
        #[arg(long, default_value_t = 0)]
        skip: usize,
        /// How many to take
        #[arg(long, default_value_t = 20)]
        count: usize,
    },
    /// Put them through the reviewer, and count those that it would block
    Reviews {
        repository: repositories::Repository,
        /// How many of the newest to pass over
        #[arg(long, default_value_t = 0)]
        skip: usize,
        /// How many to take
        #[arg(long, default_value_t = 100)]
        count: usize,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Tidy => tidy::run(),
        Task::Lint => lint::run(),
        Task::Generate { check } => generate::run(check),
        Task::Install => install::run(),
        #[cfg(unix)]
        Task::Semver => semver::run(),
        #[cfg(unix)]
        Task::Projects(options) => projects::run(&options),
        #[cfg(unix)]
        Task::Commits(options) => commits::run(&options),
        #[cfg(unix)]
        Task::Pulls(options) => pulls::run(&options),
        #[cfg(target_os = "linux")]
        Task::Stress(options) => stress::run(options),
        Task::Bench { only } => bench::run(only),
        Task::Interop { peer, also } => interop::run(peer, &also),
        Task::Fixes { repository } => accuracy::fixes::fixes(repository),
        Task::Accuracy { cases } => accuracy::run(&cases),
        Task::Reviews { repository, skip, count } => accuracy::reviews(repository, skip, count),
        Task::Replay { repository, skip, count } => accuracy::replay(repository, skip, count),
    }
}
