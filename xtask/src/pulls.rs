//! Runs `verify` on merged pull requests of public projects, with no settings.
//!
//! Each was accepted by its maintainers, so every block has to be read.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pitcrew_testkit::Project;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::projects::outcome::{indented, items, text};
use crate::projects::{self, chosen_lines, short_name};
use crate::{bench, peers, repositories, toolbox, workspace};

const LIST: &str = "fixtures/pulls.jsonl";
const PULLS_PER_PROJECT: usize = 20;

/// One line of the list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct History {
    /// Its owner and name on GitHub.
    repository: String,
    /// The commit up to which pull requests are taken.
    tip: String,
}

/// One run of `verify`.
pub(crate) struct VerifyRun {
    /// Its JSON, or else an object with the `error`.
    pub(crate) verdict: Value,
    pub(crate) took: Duration,
    pub(crate) peak_mib: f64,
}

pub(crate) fn run(options: &projects::Options) -> Result<()> {
    let histories = chosen_lines(LIST, &options.names, |it: &History| &it.repository)?;
    let pitcrew = workspace::release()?;
    let mut sources = Vec::new();
    for History { repository, tip } in &histories {
        sources.push((short_name(repository), repositories::fetch(repository, tip)?));
    }
    let temporary = tempfile::Builder::new().prefix("pitcrew-").tempdir()?;
    let top = options.keep.as_deref().unwrap_or(temporary.path());
    let verdicts = options
        .work_all(&sources, |(name, source)| verify_all(&pitcrew, source, top.join(name)))?;

    let verdicts = verdicts.concat();
    let count = |is_so: fn(&Value) -> bool| verdicts.iter().filter(|it| is_so(it)).count();
    let failed = count(|it| it["status"].is_null());
    let blocked = count(|it| !items(&it["issues"]).is_empty());
    let doubted = count(|it| it["status"] == "passed" && !items(&it["doubts"]).is_empty());
    println!(
        "Of {} pull requests: {failed} with no verdict, {blocked} blocked, {doubted} doubted",
        verdicts.len()
    );
    ensure!(failed == 0, "each must get a verdict");
    Ok(())
}

/// Verifies the newest pull requests in `source` that a person has made, in one checkout in `folder`.
fn verify_all(pitcrew: &Path, source: &Path, folder: PathBuf) -> Result<Vec<Value>> {
    fs::create_dir_all(&folder)?;
    let project = Project::empty_in(&folder);
    repositories::check_out(&project, source, "FETCH_HEAD");
    let log = project.git(&["log", "--first-parent", "--format=%h %an: %s"]);
    let is_pull = |line: &&str| {
        let has_number = line.rsplit_once("(#").is_some_and(|(_, rest)| rest.ends_with(')'));
        let is_by_bot = ["[bot]", "dependabot", "pre-commit-ci"].iter().any(|it| line.contains(it));
        (has_number || line.contains(": Merge pull request")) && !is_by_bot
    };

    let mut verdicts = Vec::new();
    for line in log.lines().filter(is_pull).take(PULLS_PER_PROJECT) {
        let (commit, rest) = line.split_once(' ').unwrap_or_default();
        check_out_as_branch(&project, commit);
        let VerifyRun { verdict, took, .. } = verify(pitcrew, &project)?;
        fs::write(project.beside(&format!("{commit}.json")), format!("{verdict:#}\n"))?;
        let title = rest.split_once(": ").map_or(rest, |(_author, title)| title);
        let name = folder.file_name().unwrap_or_default().display();
        println!("{name} {commit} {title:?}: {} s, {}", took.as_secs(), describe(&verdict));
        verdicts.push(verdict);
    }
    Ok(verdicts)
}

/// Puts `commit` on a branch, and `main` at its first parent.
pub(crate) fn check_out_as_branch(project: &Project, commit: &str) {
    project.git(&["switch", "--force", "--force-create", "change", commit]);
    project.git(&["branch", "--force", "main", &format!("{commit}^")]);
}

/// Runs `verify` in `project` as a new user would.
pub(crate) fn verify(pitcrew: &Path, project: &Project) -> Result<VerifyRun> {
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| project.beside(name));
    let mut command = peers::command(project, pitcrew);
    command.env("PATH", toolbox::path()?).env_remove("GITHUB_TOKEN").args(["verify", "--json"]);
    command
        .stdin(Stdio::null())
        .stdout(fs::File::create(&stdout)?)
        .stderr(fs::File::create(&stderr)?);
    let started = Instant::now();
    let peak_mib = bench::peak_until_exit(&mut command.spawn()?)?.1;
    let took = started.elapsed();
    let errors = fs::read_to_string(stderr)?;
    let verdict =
        serde_json::from_slice(&fs::read(stdout)?).unwrap_or_else(|_| json!({"error": errors}));
    Ok(VerifyRun { verdict, took, peak_mib })
}

/// The status and the tests' states, then a line for each finding, doubt and warning.
fn describe(verdict: &Value) -> String {
    let states: Vec<_> = items(&verdict["tests"]).iter().map(|it| text(&it["state"])).collect();
    let line = |kind: &str, it: &Value| {
        indented(&format!(
            "{kind} {} {}: {}",
            text(&it["rule"]),
            text(&it["path"]),
            text(&it["message"])
        ))
    };
    let issues = items(&verdict["issues"]).iter().map(|it| line("BLOCK", it));
    let doubts = items(&verdict["doubts"]).iter().map(|it| line("doubt", it));
    let others = items(&verdict["warnings"]).iter().chain(verdict.get("error"));
    let details: String = issues.chain(doubts).chain(others.map(|it| indented(text(it)))).collect();
    format!("{} [{}]{details}", text(&verdict["status"]), states.join(" "))
}
