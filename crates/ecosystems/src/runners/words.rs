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
    /// Whether the other tests of the wanted tests' files are to be left out.
    pub(crate) is_by_name: bool,
    /// Where the runner starts, from the top.
    pub(super) folder: &'a Path,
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

    /// Removes `flags`, and `options` with their values.
    pub(crate) fn remove(&mut self, flags: &[&str], options: &[&str]) {
        self.all = without(&self.all, flags, options);
    }

    /// The innermost folder above `file` that holds a `manifest`, as a path from the runner's folder.
    pub(crate) fn project_of<'f>(&self, file: &'f str, manifest: &str) -> Option<&'f Path> {
        let below = Path::new(file).strip_prefix(self.folder).ok()?;
        below.ancestors().skip(1).find(|it| (self.exists)(&it.join(manifest).to_string_lossy()))
    }

    /// The words with the files of `tests` in place of the paths that they had. The arguments are
    /// those of [`without_paths`](Self::without_paths).
    pub(crate) fn with_files(
        self,
        tests: &[Wanted<'_>],
        fixed: usize,
        flags: &[&str],
    ) -> Vec<String> {
        match self.files_of(tests) {
            Some(files) => [self.without_paths(fixed, flags), files].concat(),
            None => self.all,
        }
    }

    /// How many words there are up to the first that `is_last` accepts. With none, it is 1.
    pub(crate) fn count_through(&self, is_last: impl Fn(&str) -> bool) -> usize {
        self.all.iter().position(|word| is_last(word)).map_or(1, |at| at + 1)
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

/// `words` without `flags`, and without `options` and their values.
pub(crate) fn without(words: &[String], flags: &[&str], options: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or(word);
        if options.contains(&word.as_str()) {
            words.next();
        } else if !options.contains(&name) && !flags.contains(&name) {
            kept.push(word.clone());
        }
    }
    kept
}
