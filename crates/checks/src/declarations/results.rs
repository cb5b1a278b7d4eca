//! Which of a runner's results belong to a declaration.

use std::sync::LazyLock;

use regex::Regex;

use super::{Declaration, MAX_NESTING};
use crate::regex;
use crate::reports::{Outcome, TestResult};

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"%[a-zA-Z#$]|\$\{[^}]*\}|\$[\w.#]+"));

impl Declaration {
    /// How far `result` is from being this test or one in this suite, unless it cannot be. Of
    /// namesakes, the nearest are meant.
    pub fn distance(&self, result: &TestResult) -> Option<usize> {
        let is_here = match &result.file {
            Some(file) => (file == self.file.as_str()).then_some(true)?,
            None if result.folder.as_ref().is_some_and(|folder| !self.is_in_package(folder)) => {
                return None;
            }
            None => self.is_hinted_by(result),
        };
        if !is_here && self.file.extension() == "rs" {
            return None;
        }
        let mut parts = result.path.iter().enumerate();
        let mut find =
            |name: &String| parts.find(|(_, part)| is_instance(part, name)).map(|(at, _)| at);
        let depth = self.path.iter().try_fold(0, |_, name| find(name))?;
        Some(depth + usize::from(!is_here) * MAX_NESTING)
    }

    /// Whether `result` tells of this file, or of its package, as one that did not load.
    pub fn is_unloaded_by(&self, result: &TestResult) -> bool {
        let is_go = self.file.extension() == "go";
        result.outcome == Outcome::NotLoaded
            && result.file.as_ref().map_or_else(
                || {
                    result.folder.as_ref().map_or(is_go || self.is_hinted_by(result), |folder| {
                        self.is_in_package(folder)
                    })
                },
                |file| file == self.file.as_str(),
            )
    }

    /// Whether a runner fills in a part of its name.
    pub fn is_pattern(&self) -> bool {
        self.path.last().is_some_and(|name| PLACEHOLDER.is_match(name))
    }

    fn is_in_package(&self, folder: &str) -> bool {
        self.file.folder().strip_prefix(folder).is_some_and(|rest| match self.file.extension() {
            "rs" => {
                ["src/", "tests/", "examples/", "benches/"].iter().any(|it| rest.starts_with(it))
            }
            _ => rest.is_empty(),
        })
    }

    fn is_hinted_by(&self, result: &TestResult) -> bool {
        let folder =
            self.file.folder().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let module = match self.file.file_name().split('.').next().unwrap_or_default() {
            "lib" | "main" if folder == "src" => {
                return result.unit.is_empty() || result.unit.starts_with("src/");
            }
            "mod" | "main" => folder,
            _ if self.file.extension() == "go" => folder,
            stem => stem,
        };
        result
            .unit
            .split(['/', '.', '\\'])
            .chain(result.path.iter().map(String::as_str))
            .any(|word| word == module)
    }
}

/// Whether a runner would print `name`, whose placeholders stand for anything, as `printed`.
fn is_instance(printed: &str, name: &str) -> bool {
    let plain = |text: &str| text.replace('\\', "").replace(char::is_whitespace, "_");
    let printed = plain(printed);
    let pieces: Vec<_> = PLACEHOLDER.split(name).map(plain).collect();
    match &pieces[..] {
        [first, middle @ .., last] => {
            let inside = printed.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
            inside
                .and_then(|inside| {
                    middle
                        .iter()
                        .try_fold(inside, |rest, piece| Some(rest.split_once(piece.as_str())?.1))
                })
                .is_some()
        }
        whole => whole == [printed],
    }
}

/// The letters and digits of `name`, in lower case.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
