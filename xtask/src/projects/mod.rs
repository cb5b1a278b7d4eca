//! Takes a real bug fix in each of a list of public projects from `do` to `commit`, as a new user would.
//!
//! Nothing here knows how any of the projects is installed or tested. Finding that out is what is measured.

pub(crate) mod attempt;
pub(crate) mod outcome;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::attempt::{Attempt, Setup, Ticket, Work};
use crate::{repositories, workspace};

const LIST: &str = "fixtures/projects.jsonl";
const TICKET: Ticket = Ticket { key: "BUG-1", kind: "Bug", criterion: "The fault is gone" };
/// Nine projects in ten must arrive, which is 18 of the whole list.
const REQUIRED_PERCENT: usize = 90;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these, each as OWNER/NAME or NAME
    pub(crate) names: Vec<String>,
    /// Work in this folder, and leave each checkout, sandbox and reply there
    #[arg(long, value_name = "DIR")]
    pub(crate) keep: Option<PathBuf>,
    /// How many tickets to work on at once
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
}

/// One line of the list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// Its owner and name on GitHub.
    repository: String,
    /// The commit that fixes the bug and brings the tests.
    fix: String,
    kind: String,
    /// The fix's tests, as a coder names them in `--evidence`.
    tests: Vec<String>,
}

impl Case {
    fn fetch(&self) -> Result<Work> {
        Ok(Work {
            name: short_name(&self.repository).to_owned(),
            source: repositories::fetch(&self.repository, &self.fix)?,
            commit: self.fix.clone(),
            ticket: TICKET,
            tests: self.tests.clone(),
        })
    }
}

impl Options {
    /// Does `work` for each of `cases`, starting them in order, on as many threads as `--jobs` says.
    pub(crate) fn work_all<C: Sync, T: Send>(
        &self,
        cases: &[C],
        work: impl Fn(&C) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.get()).build()?;
        pool.install(|| cases.iter().par_bridge().map(work).collect())
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let cases = chosen_lines(LIST, &options.names, |case: &Case| &case.repository)?;
    let setup = Setup::new(options.keep.clone())?;
    // Everything is fetched first, so that a fault of the network never counts against pitcrew.
    let mut fetched = Vec::new();
    for case in &cases {
        fetched.push((case, case.fetch()?));
    }

    let arrivals = options.work_all(&fetched, |(case, work)| {
        let mut attempt = Attempt::checked(work, &setup).context(case.repository.clone())?;
        attempt.commit().context(case.repository.clone())?;
        println!("{} ({}): {}", case.repository, case.kind, attempt.outcome);
        Ok(usize::from(attempt.outcome.has_arrived()))
    })?;
    let arrived: usize = arrivals.into_iter().sum();

    println!("{arrived} of {} arrived", cases.len());
    let required = (cases.len() * REQUIRED_PERCENT).div_ceil(100);
    ensure!(arrived >= required, "at least {required} must arrive");
    Ok(())
}

/// The listed fix of the project with this name, fetched.
pub(crate) fn fix_of(name: &str) -> Result<Work> {
    chosen_lines(LIST, &[name.to_owned()], |case: &Case| &case.repository)?[0].fetch()
}

/// The lines of `list` whose repository has one of `names`, or all of them if there is no name.
pub(crate) fn chosen_lines<T: DeserializeOwned>(
    list: &str,
    names: &[String],
    repository: fn(&T) -> &String,
) -> Result<Vec<T>> {
    let text = fs::read_to_string(workspace::root().join(list))?;
    let lines: Result<Vec<T>, _> = text.lines().map(serde_json::from_str).collect();
    let mut lines = lines.with_context(|| format!("cannot read {list}"))?;
    let is_called =
        |line: &T, name: &str| name == repository(line) || name == short_name(repository(line));
    for name in names {
        ensure!(lines.iter().any(|line| is_called(line, name)), "{list} has no project {name}");
    }
    if !names.is_empty() {
        lines.retain(|line| names.iter().any(|name| is_called(line, name)));
    }
    Ok(lines)
}

/// The name of a repository without its owner.
pub(crate) fn short_name(repository: &str) -> &str {
    repository.split_once('/').map_or(repository, |(_owner, name)| name)
}
