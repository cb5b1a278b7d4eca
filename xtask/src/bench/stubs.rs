//! pitcrew's stub trials beside a mutation tester, on one real fix in each of three languages.
//!
//! Each peer runs in the sandbox that pitcrew has just checked, and is kept to the changed code. Its
//! time is that of its whole command, with its first run of the tests but without any install.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::projects::attempt::{Attempt, PATCH, Setup};
use crate::{peers, projects, workspace};

const TIMES_FASTER: f64 = 3.0;
const MAX_PEAK_MIB: f64 = 100.0;

struct Peer {
    name: &'static str,
    /// The project in `fixtures/projects.jsonl` whose fix it mutates.
    project: &'static str,
    /// Installs it, writes its settings, and gives the command to time.
    prepare: fn(&Sandbox<'_>) -> Result<Command>,
    /// What it prints only if it has tried some mutants.
    success: &'static str,
}

const PEERS: &[Peer] = &[
    Peer { name: "mutmut", project: "cachetools", prepare: mutmut, success: "__get____mutmut_1" },
    Peer {
        name: "Stryker",
        project: "cron-parser",
        prepare: stryker,
        success: "tests per mutant on average",
    },
    Peer {
        name: "cargo-mutants",
        project: "humantime",
        prepare: cargo_mutants,
        success: "mutants tested in",
    },
];

/// A ticket's sandbox, which holds the fix and the project's dependencies.
struct Sandbox<'a> {
    project: &'a Project,
    path: PathBuf,
    fix: &'a str,
}

/// One round of each, since it takes minutes.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let setup = Setup::with_binary(pitcrew.to_owned(), None)?;
    let met = PEERS.iter().map(|peer| compare(peer, &setup)).collect::<Result<Vec<bool>>>()?;
    Ok(!met.contains(&false))
}

fn compare(peer: &Peer, setup: &Setup) -> Result<bool> {
    let work = projects::fix_of(peer.project)?;
    let attempt = Attempt::checked(&work, setup)?;
    let outcome = &attempt.outcome;
    ensure!(outcome.stop.is_none(), "{}: {outcome}", peer.project);
    ensure!(outcome.peak_mib > 0.0, "the system reports no peak memory");
    let trials = stub_trials(&attempt.project)?;
    ensure!(!trials.is_empty(), "{}: the audit log has no stub trial", peer.project);
    let ours: Duration = trials.iter().sum();

    let path = outcome.verdict["path"].as_str().context("the check names no sandbox")?.into();
    let sandbox = Sandbox { project: &attempt.project, path, fix: &work.commit };
    let mut command = (peer.prepare)(&sandbox)?;
    let started = Instant::now();
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let theirs = started.elapsed();
    // The exit code would also tell whether a mutant has survived, which is no failure here.
    ensure!(
        String::from_utf8_lossy(&output.stdout).contains(peer.success),
        "{command:?}: {output:?}"
    );

    let ratio = theirs.div_duration_f64(ours);
    let met = ratio >= TIMES_FASTER && outcome.peak_mib < MAX_PEAK_MIB;
    let verdict = if met { "met" } else { "MISSED" };
    println!("The stub trials of a fix on {}, beside {}, once", peer.project, peer.name);
    println!("  pitcrew {ours:>9.1?} {:>6.1} MiB, in {} trials", outcome.peak_mib, trials.len());
    println!("          {:>9.1?} for the whole check, with its installs", outcome.check_time);
    println!("  peer    {theirs:>9.1?}");
    println!(
        "  {ratio:.2} times faster; the target of {TIMES_FASTER:.2}, under {MAX_PEAK_MIB} MiB, is {verdict}"
    );
    Ok(met)
}

/// How long each stub trial took, by the audit log.
fn stub_trials(project: &Project) -> Result<Vec<Duration>> {
    let mut trials = Vec::new();
    for line in project.read(".git/pitcrew/audit.jsonl").lines() {
        let event: Value = serde_json::from_str(line)?;
        if event["kind"] == "run" && event["name"] == "stub" {
            let took = event["duration_ms"].as_u64().context("a run has no duration")?;
            trials.push(Duration::from_millis(took));
        }
    }
    Ok(trials)
}

/// mutmut takes functions and not lines. This fix changes `_DescriptorBase.__get__`.
fn mutmut(sandbox: &Sandbox<'_>) -> Result<Command> {
    let settings = "[mutmut]\nsource_paths=src/\nonly_mutate=src/cachetools/_cachedmethod.py\npytest_add_cli_args_test_selection=tests/\n";
    fs::write(sandbox.path.join("setup.cfg"), settings)?;
    let mut command = sandbox.command(&peers::python(&["mutmut==3.10.0"])?.join("mutmut"));
    command.args(["run", "cachetools._cachedmethod.xǁ_DescriptorBaseǁ__get____mutmut_*"]);
    Ok(command)
}

/// With its Jest runner, Stryker runs only the tests that reach each mutant.
fn stryker(sandbox: &Sandbox<'_>) -> Result<Command> {
    const FILE: &str = "src/CronFieldCollection.ts";
    let programs =
        peers::node(&["@stryker-mutator/core@9.6.1", "@stryker-mutator/jest-runner@9.6.1"])?;
    let [before, after] = ["^", ""].map(|parent| {
        Some(sandbox.project.git(&["show", &format!("{}{parent}:{FILE}", sandbox.fix)]))
    });
    let change = FileChange::new(RepoPath::new(FILE).context("the path is valid")?, before, after);
    let settings = json!({
        "mutate": Vec::from_iter(change.added().map(|(line, _)| format!("{FILE}:{line}-{line}"))),
        "testRunner": "jest",
        "plugins": [programs.with_file_name("@stryker-mutator/jest-runner/dist/src/index.js")],
        "reporters": ["clear-text"],
        // Stryker would need a TypeScript of its own to rewrite that file, which needs no rewriting.
        "tsconfigFile": "none",
    });
    fs::write(sandbox.path.join("stryker.config.json"), settings.to_string())?;
    let mut command = sandbox.command(&programs.join("stryker"));
    // The project's own test script sets this.
    command.arg("run").env("TZ", "UTC");
    Ok(command)
}

fn cargo_mutants(sandbox: &Sandbox<'_>) -> Result<Command> {
    workspace::run(sandbox.command(Path::new("cargo")).args(["fetch", "--quiet"]))?;
    let mut command = sandbox.command(&peers::cargo("cargo-mutants@27.1.0")?.join("cargo-mutants"));
    command.args(["mutants", "--in-diff"]).arg(sandbox.project.beside(PATCH));
    Ok(command)
}

impl Sandbox<'_> {
    fn command(&self, program: &Path) -> Command {
        let mut command = peers::command(self.project, program);
        command.current_dir(&self.path).stdin(Stdio::null());
        command
    }
}
