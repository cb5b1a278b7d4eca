//! Getting a result for each test out of a command, however deep in it the runner is started.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use pitcrew_agent_core::RepoPath;
use pitcrew_checks::reports::{self, TestResult};
use pitcrew_sandbox::Access;
use pitcrew_storage::{Root, read_text, write_atomic};
use serde::{Deserialize, Serialize};

use super::call::Call;
use super::locate::Locator;
use crate::Error;
use crate::contract::commands::quote;

const SCRIPT: &str = include_str!("probe.sh");
const PROGRAMS: &str = "cargo go node pytest python python3 yarn";
const MAX_REPORT_BYTES: u64 = 64 << 20;
const HEAD_BYTES: u64 = 4096;
const NO_REPORTS_IN: &[&str] = &[".git", "node_modules", ".venv", "venv"];

/// An empty folder for one run's reports.
pub(crate) struct Probe {
    folder: PathBuf,
    began: Metadata,
}

/// What one start of a runner found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    /// How it was started, if it went through the probe.
    pub(super) call: Option<Call>,
    pub(super) results: Vec<TestResult>,
}

impl Probe {
    /// Prepares `access` for a run.
    pub(crate) fn attach(scratch: &Path, access: &mut Access) -> Result<Self, Error> {
        let folder = scratch.join("reports");
        let (script, fail) = (folder.join("probe.sh"), |cause| pitcrew_storage::Error::Write {
            path: scratch.to_owned(),
            cause,
        });
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(fail)?;
        }
        write_atomic(&folder.join("detour.cjs"), include_str!("detour.cjs"))?;
        write_atomic(&script, SCRIPT)?;
        // pytest fills in $PWD itself, so that each package of a monorepo has its own report.
        access.prelude += &format!(
            r#"export PITCREW_REPORTS={reports}
(cd "$PITCREW_REPORTS" && mkdir bin && cp probe.sh bin/probe && chmod +x bin/probe)
for name in {PROGRAMS}; do ! command -v $name >/dev/null || ln -s probe "$PITCREW_REPORTS/bin/$name"; done
export PATH="$PITCREW_REPORTS/bin:$PATH"
export PYTEST_ADDOPTS="$PYTEST_ADDOPTS -o junit_family=xunit1 '--junitxml=\$PITCREW_REPORTS/pytest/\$PWD/report.xml'"
probe >"$PITCREW_REPORTS/outer.env"
"#,
            reports = quote(&folder.to_string_lossy()),
        );
        access.writable.push(folder.clone());
        Ok(Self { began: script.metadata().map_err(fail)?, folder })
    }

    /// The reports of the run in `place`, which printed `log`, with their files as among `files`.
    pub(crate) fn collect(
        &self,
        place: &Path,
        log: &Path,
        files: &[RepoPath],
    ) -> Result<Vec<Report>, Error> {
        let (root, mut reports) = (Root::open(&self.folder)?, Vec::new());
        let read = |path: &Path| root.read_text(path, MAX_REPORT_BYTES);
        let record = |path: PathBuf| {
            let is_plain = path
                .symlink_metadata()
                .is_ok_and(|file| file.is_file() && file.len() <= MAX_REPORT_BYTES);
            Some(String::from_utf8_lossy(&fs::read(is_plain.then_some(path)?).ok()?).into_owned())
        };
        let outer = record(self.folder.join("outer.env")).unwrap_or_default();
        let (locator, mut is_printed_read) = (Locator { top: place, files }, false);
        for path in walk(&self.folder).filter(|path| !path.ends_with("probe.sh")) {
            let kind = path.extension().unwrap_or_default();
            let results = match kind.to_str() {
                Some("xml") => parse(&path, read(&path), reports::junit)?,
                _ if !path.with_extension("call").exists() => continue,
                Some("events") => parse(&path, read(&path), reports::node)?,
                Some("json") => parse(&path, read(&path), reports::jest)?,
                Some("log") => parse(&path, read(&path), |text| Ok(reports::printed(text)))?,
                _ => continue,
            };
            is_printed_read |= kind == "log";
            let [words, variables] = ["call", "env"].map(|it| record(path.with_extension(it)));
            let call = words
                .zip(variables)
                .and_then(|(words, variables)| Call::read(&words, &variables, &outer, place));
            let from = path
                .strip_prefix(self.folder.join("pytest"))
                .ok()
                .and_then(Path::parent)
                .map(|it| Path::new("/").join(it));
            let folder = call.as_ref().map(|call| place.join(&call.folder)).or(from);
            reports.push(Report { results: locator.locate(results, folder.as_deref()), call });
        }

        let mut others = Vec::new();
        if !is_printed_read {
            others = parse(log, read_text(log, 2 * MAX_REPORT_BYTES), |text| {
                Ok(reports::printed(text))
            })?;
            others = locator.locate(others, None);
        }
        let is_report = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == "xml") && self.is_new(path) && is_junit(path)
        };
        for path in walk(place).filter(is_report) {
            let results = parse(&path, read_text(&path, MAX_REPORT_BYTES), reports::junit)?;
            others.extend(locator.locate(results, path.parent()));
        }
        // A runner that the probe has heard may write a report for the project too.
        let known: HashSet<_> =
            reports.iter().flat_map(|it| &it.results).filter_map(|it| it.path.last()).collect();
        others.retain(|result| result.path.last().is_none_or(|name| !known.contains(name)));
        reports.push(Report { call: None, results: others });
        Ok(reports)
    }

    /// By the time of the last change of any kind, which no program can set.
    #[cfg(unix)]
    fn is_new(&self, path: &Path) -> bool {
        use std::os::unix::fs::MetadataExt;
        let changed = |file: &Metadata| (file.ctime(), file.ctime_nsec());
        path.metadata().is_ok_and(|file| changed(&file) > changed(&self.began))
    }

    #[cfg(not(unix))]
    fn is_new(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.modified().ok() > self.began.modified().ok())
    }
}

fn parse(
    path: &Path,
    text: Result<String, pitcrew_storage::Error>,
    read: fn(&str) -> Result<Vec<TestResult>, reports::Malformed>,
) -> Result<Vec<TestResult>, Error> {
    let results = text
        .map_err(|error| error.to_string())
        .and_then(|text| read(&text).map_err(|error| error.to_string()));
    results.map_err(|cause| Error::Report { path: path.to_owned(), cause })
}

/// The plain files below `folder`, in order, but for those of dependencies and caches.
fn walk(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        let is_cache = || {
            entry.file_type().is_some_and(|it| it.is_dir())
                && entry.path().join(".fingerprint").exists()
        };
        !NO_REPORTS_IN.iter().any(|name| entry.file_name() == *name) && !is_cache()
    });
    walk.build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|it| it.is_file()))
        .map(ignore::DirEntry::into_path)
}

/// By its first element or, if it has broken off before that, by its name.
fn is_junit(path: &Path) -> bool {
    let mut head = Vec::new();
    let is_read =
        fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok();
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    is_read
        && (reports::is_junit(&String::from_utf8_lossy(&head))
            || name.starts_with("junit") && !name.contains("platform"))
}
