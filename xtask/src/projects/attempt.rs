//! One project's way from a ticket to a commit, with the real fix standing in for the coder.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result};
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::Case;
use super::outcome::{Outcome, Stop, items, text};
use crate::{peers, repositories};

const KEY: &str = "BUG-1";
/// The rule of a finding about a file outside the ticket's scope.
const OUT_OF_SCOPE: &str = "RMD-107";

/// What all attempts share.
pub(super) struct Setup {
    pub(super) pitcrew: PathBuf,
    /// The `PATH` that pitcrew gets.
    pub(super) path: OsString,
    /// The folder to work in, if the work is to be kept.
    pub(super) keep: Option<PathBuf>,
}

struct Attempt<'a> {
    case: &'a Case,
    setup: &'a Setup,
    project: Project,
}

/// Works `case` in a fresh checkout of `source`. An error is a fault of this task, not of pitcrew.
pub(super) fn run(case: &Case, source: &Path, setup: &Setup) -> Result<Outcome> {
    // The name starts with no dot, because some tools pass over everything in a hidden folder.
    let temporary = tempfile::Builder::new().prefix("pitcrew-").tempdir()?;
    let folder = setup.keep.as_deref().unwrap_or(temporary.path()).join(case.name());
    fs::create_dir_all(folder.parent().context("the folder has a name")?)?;
    fs::create_dir(&folder).with_context(|| {
        format!("cannot make {}: give --keep a folder with no earlier run", folder.display())
    })?;

    let attempt = Attempt { case, setup, project: Project::empty_in(&folder) };
    repositories::check_out(&attempt.project, source, &format!("{}^", case.fix));
    attempt.write_ticket();

    let started = Instant::now();
    let mut outcome = Outcome { named_tests: case.tests.len(), ..Outcome::default() };
    outcome.stop = attempt.work(&mut outcome)?;
    outcome.time = started.elapsed();
    Ok(outcome)
}

impl Attempt<'_> {
    fn write_ticket(&self) {
        let title = self.project.git(&["log", "-1", "--format=%s", &self.case.fix]);
        let ticket = format!("---\ntype: Bug\n---\n# {title}\n\nDone when:\n- The fault is gone\n");
        self.project.write(&format!(".tickets/{KEY}.md"), &ticket);
        self.project.write(".git/info/exclude", "/.tickets/\n");
    }

    /// Takes each step in turn, and says where it stopped, if it did.
    fn work(&self, outcome: &mut Outcome) -> Result<Option<Stop>> {
        let started = self.pitcrew("do", &["do", KEY])?;
        let Some(sandbox) = started["sandbox"]["path"].as_str() else {
            return Ok(Some(Stop::at("do", &started)));
        };
        self.apply_fix(sandbox);

        outcome.verdict = self.check("check", &[])?;
        let outside = out_of_scope(&outcome.verdict);
        if !outside.is_empty() {
            outcome.widened_files = outside.len();
            outcome.verdict = self.check("widen", &outside)?;
        }
        if outcome.verdict["status"] != "passed" {
            return Ok(Some(Stop::at("check", &outcome.verdict)));
        }

        let committed = self.pitcrew("commit", &["commit", KEY])?;
        let Some(commit) = committed["git_commit"].as_str() else {
            return Ok(Some(Stop::at("commit", &committed)));
        };
        Ok(self.compare_with_fix(commit))
    }

    fn apply_fix(&self, sandbox: &str) {
        let fix = &self.case.fix;
        let patch = self.project.beside("fix.patch").display().to_string();
        self.project.git(&["diff", "--binary", "--output", &patch, &format!("{fix}^"), fix]);
        self.project.git(&["-C", sandbox, "apply", &patch]);
    }

    fn check(&self, step: &str, widened: &[String]) -> Result<Value> {
        let mut arguments = vec!["check".to_owned(), KEY.to_owned()];
        arguments.extend(self.case.tests.iter().map(|test| format!("--evidence=AC1={test}")));
        arguments.extend(widened.iter().map(|path| format!("--widen={path}")));
        if !widened.is_empty() {
            arguments.push("--reason=The fix changes it.".to_owned());
        }
        self.pitcrew(step, &arguments)
    }

    /// A commit must hold the fix's files and no others, such as a lockfile that an install left.
    ///
    /// Only the names are compared, because a commit hook may reformat the files.
    fn compare_with_fix(&self, commit: &str) -> Option<Stop> {
        let parent = format!("{}^", self.case.fix);
        let committed = self.project.git(&["diff", "--name-only", &parent, commit]);
        let fixed = self.project.git(&["diff", "--name-only", &parent, &self.case.fix]);
        (committed != fixed).then(|| {
            let files = committed.replace('\n', ", ");
            Stop { step: "commit", causes: vec![format!("Its files are not the fix's: {files}")] }
        })
    }

    /// Runs pitcrew and returns its reply, which is also saved beside the checkout as `<step>.json`.
    fn pitcrew(&self, step: &str, arguments: &[impl AsRef<str>]) -> Result<Value> {
        let mut command = peers::command(&self.project, &self.setup.pitcrew);
        command.env("PATH", &self.setup.path).stdin(Stdio::null());
        command.arg("--json").args(arguments.iter().map(AsRef::as_ref));
        let output = command.output().with_context(|| format!("cannot start {command:?}"))?;

        let stderr = String::from_utf8_lossy(&output.stderr);
        let reply = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| json!({"error": format!("{}: {stderr}", output.status)}));
        fs::write(self.project.beside(&format!("{step}.json")), format!("{reply:#}\n"))?;
        fs::write(self.project.beside(&format!("{step}.stderr")), &output.stderr)?;
        Ok(reply)
    }
}

fn out_of_scope(verdict: &Value) -> Vec<String> {
    let findings = items(&verdict["issues"]).iter().filter(|issue| issue["rule"] == OUT_OF_SCOPE);
    findings.map(|issue| text(&issue["path"]).to_owned()).collect()
}
