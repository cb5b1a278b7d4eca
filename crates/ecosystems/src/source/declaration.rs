//! Where a test is declared, and which of a runner's results belong to it.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use pitcrew_agent_core::RepoPath;
use regex::Regex;

use super::{Item, MAX_NESTING, Outline, ResultMatching, Syntax};
use crate::regex;
use crate::reports::{Outcome, TestResult};

/// A part of a title that a runner prints as something else: a value to fill in, or an escape.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"%[a-zA-Z#$]|[$#]\{[^}]*\}|\$[\w.#]+|\\(?:[nrt0]|x\w{2}|u\w{4}|u\{\w+\})")
});

/// A test or a suite in its source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its file.
    pub file: RepoPath,
    /// Its line, from 1.
    pub line: usize,
    /// All its lines, from its first attribute.
    pub lines: RangeInclusive<usize>,
    /// The suites around it, then its own name.
    pub path: Vec<String>,
    /// The comment directly above it or among its attributes, and then its labels.
    pub comment: String,
    is_inherited: bool,
}

/// The tests and suites in `text`.
pub fn declarations(file: &RepoPath, text: &str) -> Vec<Declaration> {
    let declare = |item: Item| Declaration {
        file: file.clone(),
        line: item.line,
        lines: item.lines,
        path: item.path,
        comment: item.comment,
        is_inherited: item.is_inherited,
    };
    Outline::of(file, text).items.into_iter().map(declare).collect()
}

/// The letters and digits of `name`, in lower case.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Declaration {
    /// How far `result` is from being this test or one in this suite, unless it cannot be. If
    /// several results have the same name, those with the least distance are meant.
    pub fn distance(&self, result: &TestResult) -> Option<usize> {
        let matching = self.matching();
        if self.is_inherited && matching.has_inherited_tests {
            let name = self.path.last()?;
            return result.path.iter().any(|part| is_instance(part, name)).then_some(0);
        }
        let is_named = match (&result.file, &result.folder) {
            (Some(file), _) if file == self.file.as_str() => true,
            (Some(_), _) => return None,
            (None, Some(folder)) if !(matching.is_in_package)(&self.file, folder) => return None,
            (None, _) => (matching.is_named_by)(&self.file, result),
        };
        if !is_named && matching.is_always_named {
            return None;
        }
        if matching.has_whole_programs && is_named && result.is_of_whole_unit() {
            // The test's own result is nearer, if it has one.
            return Some(2 * MAX_NESTING);
        }
        let mut parts = result.path.iter().enumerate();
        let mut depth = 0;
        for name in &self.path {
            (depth, _) = parts.find(|(_, part)| is_instance(part, name))?;
        }
        Some(if is_named { depth } else { depth + MAX_NESTING })
    }

    /// Whether `result` tells of this file, or of its package, as one that did not load.
    pub fn is_unloaded_by(&self, result: &TestResult) -> bool {
        if result.outcome != Outcome::NotLoaded {
            return false;
        }
        let matching = self.matching();
        match (&result.file, &result.folder) {
            (Some(file), _) => file == self.file.as_str(),
            (None, Some(folder)) => (matching.is_in_package)(&self.file, folder),
            (None, None) => matching.fails_as_a_whole || (matching.is_named_by)(&self.file, result),
        }
    }

    /// Its own name, unless it has none and goes by its code, as RSpec's `it { … }` does.
    #[doc(hidden)]
    pub fn title(&self) -> &str {
        self.path
            .last()
            .filter(|name| !name.starts_with('{') && !name.starts_with("do "))
            .map_or("", String::as_str)
    }

    /// Whether a runner fills in a part of its name.
    pub fn is_pattern(&self) -> bool {
        self.path.last().is_some_and(|name| PLACEHOLDER.is_match(name))
    }

    fn matching(&self) -> &'static ResultMatching {
        Syntax::of(&self.file)
            .map_or(&ResultMatching::BY_FILE_STEM, |syntax| &syntax.result_matching)
    }
}

/// Whether a runner would print `name`, whose placeholders stand for anything, as `printed`.
fn is_instance(printed: &str, name: &str) -> bool {
    let plain = |text: &str| text.replace('\\', "").replace(char::is_whitespace, "_");
    let printed = plain(printed);
    let pieces: Vec<_> = PLACEHOLDER.split(name).map(plain).collect();
    let [first, middle @ .., last] = &pieces[..] else {
        // Ruby prints a constant with all the modules around it.
        return printed
            .strip_suffix(&pieces[0])
            .is_some_and(|it| it.is_empty() || it.ends_with("::"));
    };
    let Some(mut rest) = printed.strip_prefix(first).and_then(|it| it.strip_suffix(last)) else {
        return false;
    };
    for piece in middle {
        let Some((_, after)) = rest.split_once(piece.as_str()) else { return false };
        rest = after;
    }
    true
}
