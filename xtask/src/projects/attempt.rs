//! One real commit's way from a ticket to a check or a commit, with its patch standing in for the coder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result};
use pitcrew_testkit::Project;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::outcome::{Outcome, Stop, items, text};
use crate::{bench, peers, repositories, toolbox, workspace};

/// The file beside the checkout that holds the commit's patch.
pub(crate) const PATCH: &str = "fix.patch";
/// The rule of a finding about a file outside the ticket's scope.
const OUT_OF_SCOPE: &str = "RMD-107";

/// What all attempts share.
pub(crate) struct Setup {
    pitcrew: PathBuf,
    /// The `PATH` that pitcrew gets.
    path: OsString,
    /// The folder to work in, if the work is to be kept.
    keep: Option<PathBuf>,
}

/// A ticket with one criterion. Its title is that of the commit.
pub(crate) struct Ticket {
    pub(crate) key: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) criterion: &'static str,
}

/// One commit to work as a ticket.
pub(crate) struct Work {
    /// The name of the folder to work in.
    pub(crate) name: String,
    /// The history that [`repositories::fetch`] gave.
    pub(crate) source: PathBuf,
    pub(crate) commit: String,
    pub(crate) ticket: Ticket,
    /// The evidence for the criterion, as a coder names it in `--evidence`.
    pub(crate) tests: Vec<String>,
}

/// An error from one of its steps is a fault of the task, not of pitcrew.
pub(crate) struct Attempt<'a> {
    work: &'a Work,
    setup: &'a Setup,
    pub(crate) project: Project,
    pub(crate) outcome: Outcome,
    _temporary: TempDir,
}

impl Setup {
    pub(crate) fn new(keep: Option<PathBuf>) -> Result<Self> {
        Self::with_binary(workspace::release()?, keep)
    }

    pub(crate) fn with_binary(pitcrew: PathBuf, keep: Option<PathBuf>) -> Result<Self> {
        Ok(Self { pitcrew, path: toolbox::path()?, keep })
    }
}

impl<'a> Attempt<'a> {
    /// Writes the ticket in a fresh checkout of the commit's parent, and takes it as far as `check`.
    pub(crate) fn checked(work: &'a Work, setup: &'a Setup) -> Result<Self> {
        // The name starts with no dot, because some tools pass over everything in a hidden folder.
        let temporary = tempfile::Builder::new().prefix("pitcrew-").tempdir()?;
        let folder = setup.keep.as_deref().unwrap_or(temporary.path()).join(&work.name);
        fs::create_dir_all(folder.parent().context("the folder has a name")?)?;
        fs::create_dir(&folder).with_context(|| {
            format!("cannot make {}: give --keep a folder with no earlier run", folder.display())
        })?;

        let project = Project::empty_in(&folder);
        repositories::check_out(&project, &work.source, &format!("{}^", work.commit));
        let outcome = Outcome { named_tests: work.tests.len(), ..Outcome::default() };
        let mut attempt = Self { work, setup, project, outcome, _temporary: temporary };
        attempt.write_ticket();
        attempt.outcome.stop = attempt.start_and_check()?;
        Ok(attempt)
    }

    /// Commits the change, unless an earlier step has stopped it.
    pub(super) fn commit(&mut self) -> Result<()> {
        if self.outcome.stop.is_none() {
            let committed = self.pitcrew("commit", &["commit", self.work.ticket.key])?;
            self.outcome.stop = match committed["git_commit"].as_str() {
                Some(commit) => self.compare_with_fix(commit),
                None => Some(Stop::at("commit", &committed)),
            };
        }
        Ok(())
    }

    pub(crate) fn title(&self) -> String {
        self.project.git(&["log", "-1", "--format=%s", &self.work.commit])
    }

    fn write_ticket(&self) {
        let (Ticket { key, kind, criterion }, title) = (&self.work.ticket, self.title());
        let ticket = format!("---\ntype: {kind}\n---\n# {title}\n\nDone when:\n- {criterion}\n");
        self.project.write(&format!(".tickets/{key}.md"), &ticket);
        self.project.write(".git/info/exclude", "/.tickets/\n");
    }

    /// Takes each step in turn, and says where it stopped, if it did.
    fn start_and_check(&mut self) -> Result<Option<Stop>> {
        let started = self.pitcrew("do", &["do", self.work.ticket.key])?;
        let Some(sandbox) = started["sandbox"]["path"].as_str() else {
            return Ok(Some(Stop::at("do", &started)));
        };
        self.apply_fix(sandbox);

        let before_check = self.outcome.time;
        self.outcome.verdict = self.check("check", &[])?;
        let outside = out_of_scope(&self.outcome.verdict);
        if !outside.is_empty() {
            self.outcome.widened_files = outside.len();
            self.outcome.verdict = self.check("widen", &outside)?;
        }
        self.outcome.check_time = self.outcome.time.saturating_sub(before_check);
        let verdict = &self.outcome.verdict;
        Ok((verdict["status"] != "passed").then(|| Stop::at("check", verdict)))
    }

    fn apply_fix(&self, sandbox: &str) {
        let fix = &self.work.commit;
        let patch = self.project.beside(PATCH).display().to_string();
        self.project.git(&["diff", "--binary", "--output", &patch, &format!("{fix}^"), fix]);
        self.project.git(&["-C", sandbox, "apply", &patch]);
    }

    fn check(&mut self, step: &str, widened: &[String]) -> Result<Value> {
        let mut arguments = vec!["check".to_owned(), self.work.ticket.key.to_owned()];
        arguments.extend(self.work.tests.iter().map(|test| format!("--evidence=AC1={test}")));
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
        let parent = format!("{}^", self.work.commit);
        let committed = self.project.git(&["diff", "--name-only", &parent, commit]);
        let fixed = self.project.git(&["diff", "--name-only", &parent, &self.work.commit]);
        (committed != fixed).then(|| {
            let files = committed.replace('\n', ", ");
            Stop { step: "commit", causes: vec![format!("Its files are not the fix's: {files}")] }
        })
    }

    /// Runs pitcrew and returns its reply, which is also saved beside the checkout as `<step>.json`.
    fn pitcrew(&mut self, step: &str, arguments: &[impl AsRef<str>]) -> Result<Value> {
        let mut command = peers::command(&self.project, &self.setup.pitcrew);
        command.env("PATH", &self.setup.path).stdin(Stdio::null());
        command.arg("--json").args(arguments.iter().map(AsRef::as_ref));
        let [stdout, stderr] =
            ["json", "stderr"].map(|it| self.project.beside(&format!("{step}.{it}")));
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);

        let started = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let (status, peak_mib) = bench::peak_until_exit(&mut child)?;
        self.outcome.peak_mib = self.outcome.peak_mib.max(peak_mib);
        self.outcome.time += started.elapsed();

        let errors = String::from_utf8_lossy(&fs::read(stderr)?).into_owned();
        let reply = serde_json::from_slice(&fs::read(&stdout)?)
            .unwrap_or_else(|_| json!({"error": format!("{status}: {errors}")}));
        fs::write(stdout, format!("{reply:#}\n"))?;
        Ok(reply)
    }
}

fn out_of_scope(verdict: &Value) -> Vec<String> {
    let findings = items(&verdict["issues"]).iter().filter(|issue| issue["rule"] == OUT_OF_SCOPE);
    findings.map(|issue| text(&issue["path"]).to_owned()).collect()
}
