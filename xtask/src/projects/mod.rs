//! Takes a real bug fix in each of a list of public projects from `do` to `commit`, as a new user would.
//!
//! Nothing here knows how any of the projects is installed or tested. Finding that out is what is measured.

mod attempt;
mod outcome;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use self::attempt::Setup;
use crate::{repositories, toolbox, workspace};

const LIST: &str = "fixtures/projects.jsonl";
/// Nine projects in ten must arrive, which is 18 of the whole list.
const REQUIRED_PERCENT: usize = 90;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these, each as OWNER/NAME or NAME
    names: Vec<String>,
    /// Work in this folder, and leave each checkout, sandbox and reply there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// How many projects to work on at once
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
    fn name(&self) -> &str {
        self.repository.split_once('/').map_or(&self.repository, |(_owner, name)| name)
    }

    fn is_called(&self, name: &str) -> bool {
        name == self.repository || name == self.name()
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let cases = chosen_cases(&options.names)?;
    let setup = Setup {
        pitcrew: workspace::release()?,
        path: toolbox::path()?,
        keep: options.keep.clone(),
    };
    // Everything is fetched first, so that a fault of the network never counts against pitcrew.
    let mut fetched = Vec::new();
    for case in &cases {
        fetched.push((case, repositories::fetch(&case.repository, &case.fix)?));
    }

    let work = |(case, source): (&Case, PathBuf)| -> Result<usize> {
        let outcome = attempt::run(case, &source, &setup).context(case.repository.clone())?;
        println!("{} ({}): {outcome}", case.repository, case.kind);
        Ok(usize::from(outcome.has_arrived()))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.get()).build()?;
    let arrived =
        pool.install(|| fetched.into_iter().par_bridge().map(work).sum::<Result<usize>>())?;

    println!("{arrived} of {} arrived", cases.len());
    let required = (cases.len() * REQUIRED_PERCENT).div_ceil(100);
    ensure!(arrived >= required, "at least {required} must arrive");
    Ok(())
}

/// The cases that have one of `names`, or all of them if there is no name.
fn chosen_cases(names: &[String]) -> Result<Vec<Case>> {
    let list = fs::read_to_string(workspace::root().join(LIST))?;
    let cases: Result<Vec<Case>, _> = list.lines().map(serde_json::from_str).collect();
    let mut cases = cases.with_context(|| format!("cannot read {LIST}"))?;
    for name in names {
        ensure!(cases.iter().any(|case| case.is_called(name)), "{LIST} has no project {name}");
    }
    if !names.is_empty() {
        cases.retain(|case| names.iter().any(|name| case.is_called(name)));
    }
    Ok(cases)
}
