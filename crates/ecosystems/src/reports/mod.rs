//! Reads the result of each test from a test runner's report.
//!
//! To add a format, write its file and list it in `FORMATS`. A format that only one stack's scripts
//! leave is listed in that stack's `TestRunners`.

mod failure_text;
mod go;
mod jest;
pub(crate) mod junit;
mod libtest;
pub(crate) mod lines;
mod nextest;
mod node;
mod printed;
mod tap;
mod trx;
mod unittest;

use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use self::failure_text::{why_it_did_not_load, why_it_failed};
pub use self::jest::jest;
pub use self::junit::{is_junit, junit};
pub use self::node::node;
pub use self::printed::printed;
#[doc(hidden)]
pub use self::trx::trx;
use crate::runners::Reader;

/// Every format that pitcrew reads from a test runner's output or from the probe's folder.
const FORMATS: &[Format] = &[
    Format::Printed(nextest::read),
    Format::Printed(libtest::read),
    Format::Printed(go::read),
    Format::Printed(unittest::read),
    Format::Printed(tap::read),
    Format::ProbeFile { extension: "jsonl", read: lines::lines },
    Format::ProbeFile { extension: "trx", read: trx },
    Format::ProbeFile { extension: "events", read: node },
    Format::ProbeFile { extension: "log", read: |text| Ok(printed(text)) },
];

/// Where a report is found, and the function that reads it.
enum Format {
    /// The test runner prints it. The function is given all output, and ignores other formats.
    Printed(fn(&str) -> Vec<TestResult>),
    /// A script of the probe writes it to a file with this extension.
    ProbeFile { extension: &'static str, read: Reader },
}

/// The reader for a report of the probe whose file name ends in `wanted`.
pub(crate) fn reader_for(wanted: &str) -> Option<Reader> {
    FORMATS.iter().find_map(|format| match format {
        Format::ProbeFile { extension, read } if *extension == wanted => Some(*read),
        _ => None,
    })
}

/// One test in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestResult {
    /// Its suites from the outermost, its name, and any parameters. A file that did not load has none.
    pub path: Vec<String>,
    /// Its file, if the runner names it.
    pub file: Option<String>,
    /// Where the test is, if the runner names no file: a test binary, a package or a class.
    pub unit: String,
    /// The crate of that binary, if the runner names it.
    pub package: String,
    /// The folder of that crate or package, once a caller has worked it out.
    pub folder: Option<String>,
    /// How it ended.
    pub outcome: Outcome,
    /// Whether the runner tried it again after a failure.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_retried: bool,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It ran and passed.
    Passed,
    /// It ran and failed.
    Failed,
    /// The runner passed over it.
    Skipped,
    /// Its file or package did not compile or load.
    NotLoaded,
    /// Its test binary died or failed outside any test, so other tests may not have run.
    Crashed,
}

/// Why a report cannot be believed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

impl Malformed {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

impl TestResult {
    pub(crate) fn new(
        path: impl IntoIterator<Item = impl Into<String>>,
        unit: &str,
        outcome: Outcome,
    ) -> Self {
        Self {
            path: path.into_iter().map(Into::into).collect(),
            file: None,
            unit: unit.to_owned(),
            package: String::new(),
            folder: None,
            outcome,
            is_retried: false,
        }
    }

    pub(crate) fn not_loaded(file: Option<String>, unit: &str) -> Self {
        Self { file, ..Self::new([""; 0], unit, Outcome::NotLoaded) }
    }

    pub(crate) fn crashed(unit: &str) -> Self {
        Self::new([""; 0], unit, Outcome::Crashed)
    }

    /// Its name with its suites.
    pub fn name(&self) -> String {
        self.path.join(" > ").replace(" > [", "[")
    }

    /// Whether `other` is the same test in another run.
    pub fn is_same_test(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// What stays the same for one test from run to run, and tells it from the others.
    #[doc(hidden)]
    pub fn identity(&self) -> String {
        let name = self.path.join("\0");
        let name = libtest::without_line(&name);
        [self.file.as_deref().unwrap_or_default(), &self.package, &self.unit, name].join("\0")
    }

    /// Whether it is the one result of a whole test program, which has not named its tests.
    #[doc(hidden)]
    pub fn is_of_whole_unit(&self) -> bool {
        matches!(&self.path[..], [name] if *name == self.unit)
    }

    /// Whether it failed, did not load or crashed.
    #[doc(hidden)]
    pub fn is_failure(&self) -> bool {
        !matches!(self.outcome, Outcome::Passed | Outcome::Skipped)
    }
}
