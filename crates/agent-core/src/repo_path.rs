//! A path inside a repository, checked once so that it cannot lead outside.

use std::fmt;
use std::path::Path;

use serde::Serialize;

const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "spec",
    "specs",
    "e2e",
    "testdata",
    "fixtures",
    "snapshots",
    "__snapshots__",
    "__mocks__",
];
const TEST_STEMS: &[&str] =
    &["test", "tests", "conftest", "pytest", "vitest", "jest", "setupTests"];
const TEST_ENDINGS: &[&str] = &["_test", "_tests", "-test", "-tests", "_spec", "Test", "Tests"];

/// A path from the top of a repository as git spells it: relative, with `/`, and with no `.`, `..`
/// or control character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct RepoPath(String);

impl RepoPath {
    /// `path` in git's spelling, or `None` if it is empty or could lead out of the repository.
    pub fn new(path: impl AsRef<Path>) -> Option<Self> {
        Self::from_path(path.as_ref())
    }

    /// This runs for every file of a project. It is not generic, so that it is compiled in this crate,
    /// which the release profile optimises.
    fn from_path(path: &Path) -> Option<Self> {
        use std::path::Component::{CurDir, Normal};
        let parts = path.components().filter(|part| *part != CurDir).map(|part| match part {
            Normal(name) => name.to_str().filter(|name| !name.contains(char::is_control)),
            _ => None,
        });
        let parts: Vec<&str> = parts.collect::<Option<_>>()?;
        (!parts.is_empty()).then(|| Self(parts.join("/")))
    }

    /// The whole path.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether its name or a folder's says that it belongs to tests.
    pub fn is_test(&self) -> bool {
        let words = ["test", "tests", "spec", "specs", "testdata", "conftest", "fixtures", "e2e"];
        let stem = self.file_name().split('.').next().unwrap_or_default();
        self.0.split(['/', '.', '_', '-']).any(|word| words.contains(&word))
            || stem.ends_with("Test")
            || stem.ends_with("Tests")
    }

    /// Stricter than [`is_test`](Self::is_test): `src/fixtures.py` may be the very code that is fixed.
    pub fn is_test_code(&self) -> bool {
        let (stem, rest) = self.file_name().split_once('.').unwrap_or((self.file_name(), ""));
        let is_code_below_src = |at: usize| {
            self.is_source() && self.folder().split('/').take(at).any(|folder| folder == "src")
        };
        self.folder().split('/').enumerate().any(|(at, folder)| {
            TEST_FOLDERS.contains(&folder)
                && (folder.contains("test") || folder.starts_with("__") || !is_code_below_src(at))
        }) || self.folder().starts_with("testing/")
            || TEST_STEMS.contains(&stem)
            || stem.starts_with("test_") && self.extension() != "rs"
            || TEST_ENDINGS.iter().any(|ending| stem.ends_with(ending))
            || rest.split('.').any(|part| ["test", "spec", "snap"].contains(&part))
    }

    /// Whether its name says that it is source code.
    pub fn is_source(&self) -> bool {
        let extensions = [
            "rs", "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "py", "go", "java", "kt",
            "cs", "rb", "php", "swift", "c", "h", "cc", "cpp", "vue", "svelte", "html", "css",
            "sh", "sql", "hpp", "hh", "cxx", "kts", "scala", "dart", "ex", "exs", "lua", "m", "mm",
            "pyx", "scss", "zig",
        ];
        extensions.contains(&self.extension())
    }

    /// The folder that holds it, with its closing `/`. At the top there is none.
    pub fn folder(&self) -> &str {
        &self.0[..self.0.len() - self.file_name().len()]
    }

    /// What follows the last dot of its name.
    pub fn extension(&self) -> &str {
        self.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// The last component.
    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }
}

impl AsRef<Path> for RepoPath {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
