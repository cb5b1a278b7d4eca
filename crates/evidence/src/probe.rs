//! The folder through which a command reports each test's result.
//!
//! `pitcrew_ecosystems::runners` has the scripts, and says what they leave in the folder.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use pitcrew_agent_core::secret::Secret;
use pitcrew_checks::folded;
use pitcrew_ecosystems::code::Stub;
use pitcrew_ecosystems::reports::{self, TestResult};
use pitcrew_ecosystems::runners::{self, Call, Reader, Shard, Wanted};
use pitcrew_ecosystems::{Files, tools};
use pitcrew_storage::{Root, read_output, read_text};

use crate::trial_run::{FailedStep, RunnerReport, TrialRun};
use crate::trials::{Trial, TrialMode, TrialPurpose};

const MAX_REPORT_BYTES: u64 = 64 << 20;
const MAX_LOG_BYTES: u64 = 2 * MAX_REPORT_BYTES;
/// How much of an XML file is read to see whether it is a report.
const HEAD_BYTES: u64 = 4096;

/// The probe of one run. Its folder is removed when it is dropped, since that holds the run's
/// variables.
pub struct Probe<'a> {
    folder: PathBuf,
    trial: &'a Trial<'a>,
    top: &'a Path,
    files: Files<'a>,
    began: Option<ChangeTime>,
    secrets: &'a [Secret],
    shard: Option<Shard>,
}

/// A test report that is damaged or too large.
#[derive(Debug, thiserror::Error)]
#[error("the test report {path} cannot be read: {cause}")]
#[non_exhaustive]
pub struct UnreadableReport {
    /// The report.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

impl<'a> Probe<'a> {
    /// Fills `folder` for `trial`, which is to run in the tree of `files` at `top`.
    pub fn new(
        folder: PathBuf,
        trial: &'a Trial<'a>,
        top: &'a Path,
        files: Files<'a>,
    ) -> Result<Self, pitcrew_storage::Error> {
        let failed = |cause| pitcrew_storage::Error::Write { path: folder.clone(), cause };
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(failed)?;
        }
        let write = |name: &str, text: &str| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs::write(path, text)
        };
        for (name, text) in runners::probe_files() {
            write(&name, text).map_err(failed)?;
        }
        match trial.mode {
            TrialMode::AsWritten => {}
            TrialMode::KeepGoing => write(runners::KEEP_GOING, "").map_err(failed)?,
            TrialMode::Only(_, tests) | TrialMode::Named(_, tests) => {
                if let Some(wanted) = Wanted::files(tests, top) {
                    let list: String =
                        wanted.iter().map(|it| format!("{}\n", it.display())).collect();
                    write(runners::ONLY, &list).map_err(failed)?;
                }
            }
        }
        if let TrialMode::Named(_, tests) = trial.mode {
            write(runners::ONLY_NAMES, &Wanted::names(tests)).map_err(failed)?;
            if ![TrialPurpose::Base, TrialPurpose::Retry].contains(&trial.purpose) {
                write(runners::OUTCOMES_ONLY, "").map_err(failed)?;
            }
        }
        Ok(Self {
            began: change_time(&folder),
            folder,
            trial,
            top,
            files,
            secrets: &[],
            shard: None,
        })
    }

    /// Makes the command run only the tests of `shard`, and sets `PITCREW_SHARD` for it. A runner
    /// that cannot be split runs all its tests. A trial of a few chosen tests is left as it is.
    pub fn for_shard(mut self, shard: Shard) -> Result<Self, pitcrew_storage::Error> {
        if matches!(self.trial.mode, TrialMode::AsWritten | TrialMode::KeepGoing) {
            let path = self.folder.join(runners::SHARD);
            fs::write(&path, shard.record(self.top))
                .map_err(|cause| pitcrew_storage::Error::Write { path, cause })?;
            self.shard = Some(shard);
        }
        Ok(self)
    }

    /// The folder, which the run must be able to write.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The shell lines that must come before [`line`](Self::line).
    pub fn prelude(&self) -> String {
        let keeps_going = matches!(self.trial.mode, TrialMode::KeepGoing);
        let switches = self.trial.switches.iter().map(|name| format!("export {name}=1\n"));
        let lines =
            String::from_iter(switches) + &runners::probe_prelude(&self.folder, keeps_going);
        match self.trial.mode {
            TrialMode::Only(call, _) | TrialMode::Named(call, _) => lines + &call.exports(self.top),
            TrialMode::AsWritten | TrialMode::KeepGoing => {
                self.shard.map(Shard::export).unwrap_or_default() + &lines
            }
        }
    }

    /// What to run from the top of the tree.
    pub fn line(&self) -> String {
        match self.trial.mode {
            TrialMode::AsWritten => self.trial.command.to_owned(),
            TrialMode::KeepGoing => runners::in_steps(self.trial.command),
            TrialMode::Only(call, tests) => call.narrowed(tests, self.top, self.files.paths()),
            TrialMode::Named(call, tests) => {
                call.narrowed_by_name(tests, self.top, self.files.paths())
            }
        }
    }

    /// Adds the results and the failed steps to `run`, which has its exit code and its log.
    /// The `secrets` that the run was given are taken out of all that it wrote.
    pub fn collect(
        mut self,
        run: &mut TrialRun,
        secrets: &'a [Secret],
    ) -> Result<(), UnreadableReport> {
        self.secrets = secrets;
        let root = Root::open(&self.folder).map_err(|error| unreadable(&self.folder, error))?;
        let records: Vec<_> = walk(&self.folder).collect();
        let first_variables = self.read_record(&root, &self.folder.join(runners::FIRST_VARIABLES));
        let mut reports = Vec::new();
        for path in records.iter().filter(|path| path.with_extension("call").exists()) {
            let Some(read) = path.extension().and_then(|it| runners::read_report(it.to_str()?))
            else {
                continue;
            };
            let [call, variables] =
                ["call", "env"].map(|kind| self.read_record(&root, &path.with_extension(kind)));
            let call = Call::read(&call, &variables, &first_variables, self.top);
            let from = self.top.join(call.as_ref().map_or(Path::new(""), Call::folder));
            let text = root
                .resolve(path)
                .and_then(|it| read_output(&root.path().join(it), MAX_REPORT_BYTES));
            let results = self.parse(path, text, read, &from)?;
            reports.push(RunnerReport { call, results });
        }

        let (loose, failed_at) = self.loose_results(&records, &run.log, &reports)?;
        let steps = records.iter().filter(|path| path.extension().is_some_and(|it| it == "step"));
        for path in steps {
            let Some(step) = self.failed_step(&root, path) else { continue };
            let has_failed_tests = reports::printed(&step.output)
                .iter()
                .any(TestResult::is_failure)
                || duration_of(path).is_some_and(|it| failed_at.iter().any(|at| it.contains(at)));
            if has_failed_tests && !step.starts_runner {
                // The results speak for this step, and the exit code says that they are real.
                run.exit_code = run.exit_code.map(|code| code.max(step.exit_code));
            } else {
                run.failed_steps.push(step);
            }
        }
        reports.push(RunnerReport::new(loose));
        run.reports = reports;
        let traced = |path: &PathBuf| {
            path.file_name()?.to_str()?.strip_prefix(Stub::TRACE_PREFIX)?.parse().ok()
        };
        run.reached = records.iter().filter_map(traced).collect();
        Ok(())
    }

    /// The results in the log and in report files that are not among those of `known` runners.
    /// With them come the times at which the files that tell of a failure were written.
    fn loose_results(
        &self,
        records: &[PathBuf],
        log: &Path,
        known: &[RunnerReport],
    ) -> Result<(Vec<TestResult>, Vec<ChangeTime>), UnreadableReport> {
        let known_names: HashSet<String> = known
            .iter()
            .flat_map(|report| &report.results)
            .flat_map(|it| [it.path.last().map_or("", |name| name), &it.path.concat()].map(folded))
            .collect();
        let left_out =
            read_text(&self.folder.join(runners::LEFT_OUT), MAX_REPORT_BYTES).unwrap_or_default();
        let is_new = |result: &TestResult| {
            let name = result.path.last().map_or("", |name| name);
            let is_left_out = || left_out.lines().any(|file| Path::new(file).ends_with(name));
            !known_names.contains(&folded(name)) && (result.is_failure() || !is_left_out())
        };

        // Beside a known runner, what looks like a result in the log is mostly a test's own output.
        let text = read_output(log, MAX_LOG_BYTES).map(|it| {
            if known_names.is_empty() || it.contains("TAP version") { it } else { String::new() }
        });
        let mut results = self.parse(log, text, |text| Ok(reports::printed(text)), self.top)?;
        results.retain(is_new);

        let mut failed_at = Vec::new();
        for (path, read) in self.loose_reports(records) {
            // A report at `in/FOLDER/` of the probe comes from a runner that started in FOLDER.
            let folder = path.parent().unwrap_or(self.top);
            let from = match folder.strip_prefix(self.folder.join("in")) {
                Ok(started_in) => Path::new("/").join(started_in),
                Err(_) if folder.starts_with(self.top) => folder.to_owned(),
                Err(_) => self.top.to_owned(),
            };
            let text = read_text(&path, MAX_REPORT_BYTES);
            let mut in_file = self.parse(&path, text, read, &from)?;
            in_file.retain(is_new);
            failed_at
                .extend(change_time(&path).filter(|_| in_file.iter().any(|it| it.is_failure())));
            results.extend(in_file);
        }
        Ok((results, failed_at))
    }

    /// The JUnit and TRX files of this run that belong to no call, each with its reader.
    fn loose_reports(&self, records: &[PathBuf]) -> Vec<(PathBuf, Reader)> {
        let known = read_text(&self.folder.join(runners::KNOWN_REPORTS), MAX_REPORT_BYTES);
        let known = known.unwrap_or_default();
        let known: HashSet<&Path> = known.lines().map(Path::new).collect();
        let with_reader = |path: PathBuf| {
            let is_in_probe = path.starts_with(&self.folder);
            let is_new = || is_in_probe || change_time(&path) > self.began;
            let read: Reader = match path.extension()?.to_str()? {
                "xml" if is_new() && (is_in_probe || is_junit(&path)) => reports::junit,
                "trx" if is_new() && !path.with_extension("call").exists() => reports::trx,
                _ => return None,
            };
            (!path.ancestors().any(|it| known.contains(it))).then_some((path, read))
        };
        records.iter().cloned().chain(walk(self.top)).filter_map(with_reader).collect()
    }

    fn parse(
        &self,
        path: &Path,
        text: Result<String, pitcrew_storage::Error>,
        read: Reader,
        from: &Path,
    ) -> Result<Vec<TestResult>, UnreadableReport> {
        let text = self.scrub(text.map_err(|error| unreadable(path, error))?);
        let mut results = read(&text).map_err(|error| unreadable(path, error))?;
        runners::locate(&mut results, self.top, from, &self.files);
        Ok(results)
    }

    /// A record that is missing, too large or a link to elsewhere counts as empty.
    fn read_record(&self, root: &Root, path: &Path) -> String {
        let is_plain =
            path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_REPORT_BYTES);
        let bytes = (is_plain && root.resolve(path).is_ok()).then(|| fs::read(path).ok()).flatten();
        self.scrub(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
    }

    fn scrub(&self, text: String) -> String {
        self.secrets.iter().fold(text, |text, secret| secret.scrub(text))
    }

    fn failed_step(&self, root: &Root, path: &Path) -> Option<FailedStep> {
        let record = self.read_record(root, path);
        let fields: Vec<_> = record.split_terminator('\0').collect();
        let [folder, line, exit_code, starts_runner] = fields[..] else { return None };
        let output = self.read_record(root, &path.with_extension("output"));
        Some(FailedStep {
            folder: Path::new(folder).strip_prefix(self.top).unwrap_or(folder.as_ref()).to_owned(),
            line: line.trim().to_owned(),
            exit_code: exit_code.parse().ok()?,
            output: output.replace(&format!("{}/", self.top.display()), ""),
            starts_runner: starts_runner == "yes",
        })
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        // What cannot be removed now is removed before the next run.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

fn unreadable(path: &Path, cause: impl ToString) -> UnreadableReport {
    UnreadableReport { path: path.to_owned(), cause: cause.to_string() }
}

/// The plain files below `folder`, in order, but for those of git, dependencies and cargo's builds.
fn walk(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
        let is_build = is_folder && entry.path().join(".fingerprint").exists();
        let mut markers = tools::all(|tools| tools.environments).map(|it| it.marker);
        let is_environment = is_folder && markers.any(|it| entry.path().join(it).exists());
        name != ".git" && !tools::is_dependency_folder(&name) && !is_build && !is_environment
    });
    let files = walk.build().flatten().filter(|it| it.file_type().is_some_and(|it| it.is_file()));
    files.map(ignore::DirEntry::into_path)
}

/// By its first element or, if it has broken off before that, by its name.
fn is_junit(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_so = name.starts_with("junit") && !name.contains("platform");
    read.is_ok() && (is_named_so || reports::is_junit(&String::from_utf8_lossy(&head)))
}

/// When a step ran. The file without an extension is made at its start, and its record at its end.
fn duration_of(record: &Path) -> Option<RangeInclusive<ChangeTime>> {
    Some(change_time(&record.with_extension(""))?..=change_time(record)?)
}

/// Seconds and nanoseconds of a file's last change of any kind, which no program can set.
#[cfg(unix)]
type ChangeTime = (i64, i64);
#[cfg(not(unix))]
type ChangeTime = std::time::SystemTime;

#[cfg(unix)]
fn change_time(path: &Path) -> Option<ChangeTime> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.ctime(), file.ctime_nsec()))
}

#[cfg(not(unix))]
fn change_time(path: &Path) -> Option<ChangeTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
