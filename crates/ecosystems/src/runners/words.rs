//! The command line of a test runner, for a stack to narrow to a few tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Wanted;

/// A runner's command line, on its way to being narrowed.
pub(crate) struct Words<'a> {
    /// The program and its arguments.
    pub(crate) all: Vec<String>,
    /// The top of the tree that it is to run in.
    pub(crate) top: &'a Path,
    /// Says whether a path from the runner's folder is a file or folder of the project.
    pub(super) exists: &'a dyn Fn(&str) -> bool,
}

impl Words<'_> {
    /// The words without the files, folders and patterns that choose the tests.
    ///
    /// The first `fixed` words stay, and so does a word after an option, which may be its value.
    /// `flags` are the options that are known to take no value.
    pub(crate) fn without_paths(&self, fixed: usize, flags: &[&str]) -> Vec<String> {
        let chooses_tests = |before: &str, word: &str| {
            let is_value =
                before.starts_with('-') && !before.contains('=') && !flags.contains(&before);
            let is_pattern = word.contains('*') || word.ends_with("...");
            !is_value && !word.starts_with('-') && (is_pattern || (self.exists)(word))
        };
        let is_kept = |at: &usize| *at < fixed || !chooses_tests(&self.all[at - 1], &self.all[*at]);
        (0..self.all.len()).filter(is_kept).map(|at| self.all[at].clone()).collect()
    }

    /// The absolute paths of the files of `tests`, if every one is known.
    pub(crate) fn files_of(&self, tests: &[Wanted<'_>]) -> Option<Vec<String>> {
        let files = Wanted::files(tests, self.top)?;
        Some(files.iter().map(|file| file.to_string_lossy().into_owned()).collect())
    }
}

impl Wanted<'_> {
    /// The content of the probe's file [`ONLY_NAMES`](super::ONLY_NAMES) for `tests`.
    pub fn names(tests: &[Self]) -> String {
        tests.iter().map(|test| test.result.path.clone()).collect::<serde_json::Value>().to_string()
    }

    /// The files of `tests` below `top`, if every one is known.
    pub fn files(tests: &[Self], top: &Path) -> Option<BTreeSet<PathBuf>> {
        tests.iter().map(|test| Some(top.join(test.file?))).collect()
    }
}
