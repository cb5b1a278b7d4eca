//! Getting a result for each test out of a command, however deep in it a test runner starts.
//!
//! The command is not rewritten. It runs beside a *probe*: a folder of small scripts, which the
//! variable `PITCREW_REPORTS` names. The scripts in its `bin` stand on the `PATH` under the names
//! of programs such as `cargo`. Others are loaded by Node, Python, Ruby, Maven and Gradle when they start. When one of
//! them sees a runner start, it leaves these files in the folder:
//!
//! | File | Holds |
//! |---|---|
//! | `call-*.call` | The runner's name, its folder and its command line, each ended by a NUL |
//! | `call-*.env` | Its variables, in the same form |
//! | `call-*.jsonl`, `.log` and the like | Its results, which [`read_report`] reads |
//!
//! It then sets `PITCREW_IN_RUNNER`, so that a runner which the tests themselves start is left alone.
//!
//! Some files in the folder change a run. With [`ONLY`], a runner leaves out the other test files,
//! with [`ONLY_NAMES`] the other tests, and with [`SHARD`] the tests of other shards. With
//! [`KEEP_GOING`], a failure does not end the command: see `steps.sh`.

mod call;
mod locate;
pub(crate) mod not_run;
mod portable;
mod shard;
mod words;

use std::path::Path;

use pitcrew_agent_core::RepoPath;

pub use self::call::{Call, Wanted};
pub use self::locate::locate;
pub use self::not_run::{has_nothing_to_test, why_not_run};
pub use self::shard::{InvalidShard, Shard};
pub(crate) use self::words::{Words, without};
use crate::reports::{self, Malformed, TestResult};
use crate::stacks::STACKS;
use crate::{Files, quote};

/// The file that lists the test files to run, one absolute path to a line.
pub const ONLY: &str = "only";
/// The file that lists the tests to run in those files, as JSON: for each, its suites and its name.
pub const ONLY_NAMES: &str = "only-names";
/// The file whose presence says that nobody will read why a test has failed.
pub const OUTCOMES_ONLY: &str = "outcomes-only";
/// The file whose presence makes a command go on after a failure.
pub const KEEP_GOING: &str = "keep-going";
/// The file that names the [`Shard`] to run: its number, the count of shards and the top of the
/// project, each ended by a NUL.
pub const SHARD: &str = "shard";
/// The file that lists the test files of other shards which a runner started and the probe ended at
/// once, one absolute path to a line. The runner's own reporters show each as a test that passed.
pub const LEFT_OUT: &str = "left-out";
/// The file that lists the runners' own reports whose results a call has too, and folders of such
/// reports, one absolute path to a line. They are not read a second time.
pub const KNOWN_REPORTS: &str = "known-reports";
/// The file with the variables that the command began with.
pub const FIRST_VARIABLES: &str = "first.env";

/// It rises when the probe names tests differently, since results of two versions cannot be compared.
pub const PROBE_VERSION: u32 = 2;

/// How one stack's test runners are made to give a result for each test.
pub(crate) struct TestRunners {
    /// The programs that `shim` stands in for on the `PATH`.
    pub(crate) programs: &'static [&'static str],
    /// A bash script that starts by reading `shim.sh`.
    pub(crate) shim: &'static str,
    /// Further files of the probe, by their paths in it.
    pub(crate) files: &'static [(&'static str, &'static str)],
    /// Shell lines that come before every command.
    pub(crate) prelude: &'static str,
    /// Shell lines that have the stack's task runners use `steps.sh` as their shell.
    pub(crate) keep_going: &'static str,
    /// Shell lines that keep a run in a copy of the project apart from the working tree's runs.
    pub(crate) in_copy: &'static str,
    /// Build folders that know when they are stale, and so stay in a copy from run to run.
    pub(crate) kept_in_copy: &'static [&'static str],
    /// The runners that the scripts record.
    pub(crate) runners: &'static [TestRunner],
    /// The formats in which those scripts leave results, each by the extension of its files.
    pub(crate) formats: &'static [(&'static str, Reader)],
    /// Finds the file that a result with none comes from, by its unit and package.
    pub(crate) test_file: fn(&TestResult, &Files<'_>) -> Option<String>,
    /// Finds the folder of the package that a result with no file comes from.
    pub(crate) package_folder: fn(&TestResult, &Files<'_>) -> Option<String>,
}

/// How one runner is started again for a few tests.
pub(crate) struct TestRunner {
    /// Its name in a `.call` file.
    pub(crate) name: &'static str,
    /// Names the group that a test is run again with. Each group gets a run of its own, since a
    /// failure in one would stop the others.
    pub(crate) batch: fn(&TestResult) -> String,
    /// Makes the command line run these tests and little else.
    pub(crate) narrow: fn(Words<'_>, &[Wanted<'_>]) -> Vec<String>,
    /// Whether it builds the code first, and keeps that build for its next start.
    pub(crate) builds: bool,
    /// Whether a failed test may keep it from running others, such as those of another module.
    pub(crate) may_stop_early: bool,
    /// Whether the file of a test does the same by itself as in the suite, in a project with these
    /// files. That holds where each file has a process of its own, and needs nothing else built.
    pub(crate) isolates_files: fn(&TestResult, &[RepoPath]) -> bool,
}

impl TestRunners {
    /// For a stack whose results come only from JUnit XML or TAP.
    pub(crate) const NONE: Self = Self {
        programs: &[],
        shim: "",
        files: &[],
        prelude: "",
        keep_going: "",
        in_copy: "",
        kept_in_copy: &[],
        runners: &[],
        formats: &[],
        test_file: |_, _| None,
        package_folder: |_, _| None,
    };
}

impl TestRunner {
    /// A runner whose script in the probe obeys [`ONLY`], so that its command line can stay.
    pub(crate) const fn new(name: &'static str) -> Self {
        Self {
            name,
            batch: |_| String::new(),
            narrow: |words, _| words.all,
            builds: false,
            may_stop_early: false,
            isolates_files: |_, _| false,
        }
    }

    /// The same for a runner that builds the code first.
    pub(crate) const fn building(name: &'static str) -> Self {
        Self { builds: true, may_stop_early: true, ..Self::new(name) }
    }

    /// For a runner that runs no test at all if one file does not load.
    pub(crate) fn by_file(test: &TestResult) -> String {
        test.file.clone().unwrap_or_default()
    }
}

fn all() -> impl Iterator<Item = &'static TestRunners> {
    STACKS.iter().map(|stack| stack.runners)
}

/// The files of a probe, by their paths in its folder.
pub fn probe_files() -> Vec<(String, &'static str)> {
    let steps = include_str!("steps.sh");
    let shared = [
        ("shim.sh", include_str!("shim.sh")),
        ("record.sh", include_str!("record.sh")),
        ("shard.sh", include_str!("shard.sh")),
        ("shell/steps", steps),
        ("shell/make-steps", steps),
    ];
    let own = all().flat_map(|stack| stack.files).copied();
    let shims = all()
        .flat_map(|stack| stack.programs.iter().map(|name| (format!("bin/{name}"), stack.shim)));
    shared.into_iter().chain(own).map(|(path, text)| (path.to_owned(), text)).chain(shims).collect()
}

/// The shell lines that put the probe in `folder` to work.
pub fn probe_prelude(folder: &Path, keeps_going: bool) -> String {
    let mut lines = format!("export PITCREW_REPORTS={}\n", quote(&folder.to_string_lossy()));
    lines += include_str!("prelude.sh");
    lines.extend(all().map(|stack| stack.prelude));
    if keeps_going {
        lines += include_str!("make_prelude.sh");
        lines.extend(all().map(|stack| stack.keep_going));
    }
    lines + &format!("print_variables >\"$PITCREW_REPORTS/{FIRST_VARIABLES}\"\n")
}

/// The line that runs `command` step by step, for a probe that keeps going.
pub fn in_steps(command: &str) -> String {
    format!("bash -o pipefail \"$PITCREW_REPORTS/shell/steps\" -c {}", quote(command))
}

/// The shell lines for a run at the top of a copy, whose installs are below `install_folder`.
pub fn copy_prelude(install_folder: Option<&Path>) -> String {
    let export = |folder: &Path| {
        format!("export PITCREW_INSTALL_DIR={}\n", quote(&folder.to_string_lossy()))
    };
    let mut lines = install_folder.map(export).unwrap_or_default();
    lines.extend(all().map(|stack| stack.in_copy));
    lines
}

/// The build folders, from the top of a copy, that stay there from run to run.
pub fn kept_in_copy() -> impl Iterator<Item = &'static str> {
    all().flat_map(|stack| stack.kept_in_copy).copied()
}

/// A function that reads one format of report.
pub type Reader = fn(&str) -> Result<Vec<TestResult>, Malformed>;

/// The reader for a call's report whose file name ends in `extension`.
pub fn read_report(extension: &str) -> Option<Reader> {
    let own = all().flat_map(|stack| stack.formats).find(|(known, _)| *known == extension);
    own.map(|(_, read)| *read).or_else(|| reports::reader_for(extension))
}
