//! Tests, skips and assertions in source code.
//!
//! Each language has one tree-sitter query, in a `.scm` file in its stack's folder. All queries use
//! the capture names that `captures::Capture` lists. [`Outline`] puts the captures of one file
//! together, and [`declarations`] gives the part of that which links a test to its results.
//!
//! Files are parsed within the distiller's limits: 1 MiB, 4,096 open brackets, and work in
//! proportion to the length. A file past a limit has an empty outline that [is
//! partial](Outline::is_partial).

mod captures;
mod declaration;
mod lines;
mod outline;
mod overlay;
mod title;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_distiller::Language;

pub use self::declaration::{Declaration, declarations, folded};
pub use self::lines::{Content, Lines};
pub use self::outline::{Item, Kind, Mark, MarkKind, Outline};
pub use self::overlay::{Overlay, overlay};
use crate::code::Editing;
use crate::paths::{is_source, is_test};
use crate::reports::TestResult;
use crate::stacks;

/// How many suites and tests may enclose one another. Those that lie deeper are left out.
const MAX_NESTING: usize = 32;

/// How tests are written in one language.
pub(crate) struct Syntax {
    pub(crate) extensions: &'static [&'static str],
    pub(crate) language: Language,
    /// The text of its query, which is compiled when the first file needs it.
    pub(crate) query: &'static str,
    pub(crate) result_matching: ResultMatching,
    /// This is set if the language keeps tests in the same files as the code.
    pub(crate) inline_tests: Option<InlineTests>,
    /// This is set if stubs can be made in the language.
    pub(crate) editing: Option<&'static Editing>,
}

/// How the results of a runner that names no files point to a file.
pub(crate) struct ResultMatching {
    /// Whether a file belongs to the package in a folder.
    pub(crate) is_in_package: fn(&RepoPath, &str) -> bool,
    /// Whether the module, class or package of a result is that of a file.
    pub(crate) is_named_by: fn(&RepoPath, &TestResult) -> bool,
    /// Whether every result names its module, so that a result which names another is not ours.
    pub(crate) is_always_named: bool,
    /// Whether a failure to build, with no known folder, may be that of any file.
    pub(crate) fails_as_a_whole: bool,
    /// Whether a test of an abstract class is reported under the classes that inherit it.
    pub(crate) has_inherited_tests: bool,
    /// Whether a runner may give one result for all tests of a file, under the file's name.
    pub(crate) has_whole_programs: bool,
}

/// How to take tests and code apart where they share files.
pub(crate) struct InlineTests {
    /// A file that has none of these texts has no test and no skip, and is not parsed.
    pub(crate) signs: &'static [&'static str],
    /// Gives the code of an old text with the tests of a new text.
    pub(crate) splice: fn(&str, &str) -> String,
    /// The changed files that serve only tests, although their names do not say so.
    pub(crate) test_files: fn(&[FileChange]) -> Vec<&RepoPath>,
    /// See [`dropped_test_module`].
    pub(crate) dropped_module: fn(&FileChange, &[FileChange]) -> Option<String>,
}

impl Syntax {
    /// A language that keeps its tests in files of their own, which results name by their stem.
    pub(crate) const fn new(
        extensions: &'static [&'static str],
        language: Language,
        query: &'static str,
    ) -> Self {
        Self {
            extensions,
            language,
            query,
            result_matching: ResultMatching::BY_FILE_STEM,
            inline_tests: None,
            editing: None,
        }
    }

    pub(crate) const fn with_test_classes(self) -> Self {
        Self { result_matching: ResultMatching::BY_CLASS, ..self }
    }

    pub(crate) const fn with_editing(self, editing: &'static Editing) -> Self {
        Self { editing: Some(editing), ..self }
    }

    pub(crate) fn of(path: &RepoPath) -> Option<&'static Self> {
        let is_its = |extension: &&str| extension.eq_ignore_ascii_case(path.extension());
        stacks::syntaxes().find(|syntax| syntax.extensions.iter().any(is_its))
    }
}

impl ResultMatching {
    pub(crate) const BY_FILE_STEM: Self = Self {
        is_in_package: |file, folder| file.folder() == folder,
        is_named_by: |file, result| mentions(result, stem(file)),
        is_always_named: false,
        fails_as_a_whole: false,
        has_inherited_tests: false,
        has_whole_programs: false,
    };

    /// For languages whose tests are the methods of classes.
    pub(crate) const BY_CLASS: Self =
        Self { is_in_package: |_, _| true, has_inherited_tests: true, ..Self::BY_FILE_STEM };
}

impl InlineTests {
    fn of(path: &RepoPath) -> Option<&'static Self> {
        Syntax::of(path)?.inline_tests.as_ref()
    }
}

/// Whether a runner may find tests in a file with this path.
pub fn may_hold_tests(path: &RepoPath) -> bool {
    has_inline_tests(path) || is_test(path) && is_source(path)
}

/// Whether the file's language keeps tests beside the code, so that its name does not matter.
pub fn has_inline_tests(path: &RepoPath) -> bool {
    InlineTests::of(path).is_some()
}

/// The name of a module of tests that `file` no longer includes, although the module still exists.
pub fn dropped_test_module(file: &FileChange, change: &[FileChange]) -> Option<String> {
    (InlineTests::of(&file.path)?.dropped_module)(file, change)
}

/// Whether `word` is one of the parts of the result's unit or path.
pub(crate) fn mentions(result: &TestResult, word: &str) -> bool {
    let is_in_unit = result.unit.split(['/', '.', '\\']).any(|part| part == word);
    is_in_unit || result.path.iter().any(|part| part == word)
}

/// The name of a file up to its first dot.
pub(crate) fn stem(file: &RepoPath) -> &str {
    file.file_name().split('.').next().unwrap_or_default()
}

/// The name of the folder that a file is directly in.
pub(crate) fn folder_name(file: &RepoPath) -> &str {
    file.folder().trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
