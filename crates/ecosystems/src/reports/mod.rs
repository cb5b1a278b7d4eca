//! What became of each test, as its runner tells it.

mod jest;
mod junit;
mod node;
mod printed;

use serde::{Deserialize, Serialize};

pub use self::jest::jest;
pub use self::junit::{is_junit, junit};
pub use self::node::node;
pub use self::printed::printed;

/// One test in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestResult {
    /// Its suites from the outermost, its name, and any parameters. A file that did not load has none.
    pub path: Vec<String>,
    /// Its file, if the runner names it.
    pub file: Option<String>,
    /// Else what the runner says about its place: a test binary, a package or a class.
    pub unit: String,
    /// The crate of that binary, if the runner names it.
    pub package: String,
    /// The folder of that crate or package, once a caller has worked it out.
    pub folder: Option<String>,
    /// How it ended.
    pub outcome: Outcome,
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
    /// Its test binary died, with no word on which test was running.
    Crashed,
}

/// Why a report cannot be believed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

impl TestResult {
    fn new(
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
        }
    }

    fn not_loaded(file: Option<String>, unit: &str) -> Self {
        Self { file, ..Self::new([""; 0], unit, Outcome::NotLoaded) }
    }

    /// Its name with its suites.
    pub fn name(&self) -> String {
        self.path.join(" > ").replace(" > [", "[")
    }

    /// Whether `other` is the same test in another run.
    pub fn is_same_test(&self, other: &Self) -> bool {
        (&self.path, &self.file, &self.unit, &self.package)
            == (&other.path, &other.file, &other.unit, &other.package)
    }
}
