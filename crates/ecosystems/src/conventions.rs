//! The names and habits by which a stack's files and messages are recognised.

use pitcrew_agent_core::RepoPath;

use crate::stacks::STACKS;

/// What one stack calls things.
#[non_exhaustive]
pub struct Conventions {
    /// The files that its package managers write.
    pub lockfiles: &'static [&'static str],
    /// How the names start of files that hold only the settings of a test runner, linter or compiler.
    pub check_settings: &'static [&'static str],
    /// How the names start of files that hold such settings among other things.
    pub shared_settings: &'static [&'static str],
    /// Those of the settings files that a tool obeys as soon as they exist, so that a new one can
    /// loosen a check.
    pub obeyed_at_once: &'static [&'static str],
    /// The extensions of languages in which a declaration belongs to its folder's package.
    pub packages_by_folder: &'static [&'static str],
    /// The names, without an extension, of files that stand for their folder.
    pub index_files: &'static [&'static str],
    /// The extensions of languages in which a caller cannot name a parameter.
    pub parameters_by_position: &'static [&'static str],
    /// The names of the build files and settings that decide which tests run. A `*` stands for any
    /// text.
    pub(crate) test_selectors: &'static [&'static str],
    /// The names of the build files in which a new test file must be listed before it is built.
    pub(crate) test_lists: &'static [&'static str],
    /// Whether a file is test code, where the stack's habits overrule the general rules.
    pub(crate) is_test_code: fn(&RepoPath) -> Option<bool>,
    /// The words with which a line starts that only imports or exports names.
    pub(crate) import_words: &'static [&'static str],
    /// For an extension whose skips no query finds, the pattern of a line that skips a test.
    pub(crate) skip_lines: &'static [(&'static str, &'static str)],
    /// For some extensions, how a test is tagged. See [`tag_example`] for the placeholders.
    pub(crate) tag_examples: &'static [(&'static [&'static str], &'static str)],
    /// What its runners print when they succeed without having run a test.
    pub(crate) empty_runs: &'static [&'static str],
    /// What its tools print when they check nothing, each with the reason in pitcrew's words.
    pub(crate) refusals: &'static [(&'static str, &'static str)],
}

impl Conventions {
    pub(crate) const NONE: Self = Self {
        lockfiles: &[],
        check_settings: &[],
        shared_settings: &[],
        obeyed_at_once: &[],
        packages_by_folder: &[],
        index_files: &[],
        parameters_by_position: &[],
        test_selectors: &[],
        test_lists: &[],
        is_test_code: |_| None,
        import_words: &[],
        skip_lines: &[],
        tag_examples: &[],
        empty_runs: &[],
        refusals: &[],
    };
}

/// The entries of one list from every stack, as in `all(|it| it.lockfiles)`.
pub fn all<T: Copy + 'static>(list: fn(&Conventions) -> &'static [T]) -> impl Iterator<Item = T> {
    STACKS.iter().flat_map(move |stack| list(&stack.conventions)).copied()
}

/// Whether `name` is in that list of any stack.
pub fn has(list: fn(&Conventions) -> &'static [&'static str], name: &str) -> bool {
    all(list).any(|entry| entry == name)
}

/// Whether `line` only imports or exports names.
pub fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    let is_mark = |c: char| !c.is_alphanumeric() && !"_#".contains(c);
    let first = line.split(is_mark).find(|word| !["", "pub"].contains(word));
    first.is_some_and(|word| has(|it| it.import_words, word)) && !line.starts_with(['/', '*'])
}

/// Shows how a test in a file with `extension` is tagged for the first criterion of the ticket `key`.
///
/// In a stack's example, `{KEY}`, `{key}` and `{Key}` stand for `SHOP-1`, `shop_1` and `Shop1`.
pub fn tag_example(extension: &str, key: &str) -> String {
    const GENERAL: &str = "`{key}_ac1` in its name, or `{KEY} AC1` in a comment above it";
    let own = all(|it| it.tag_examples).find(|(extensions, _)| extensions.contains(&extension));
    let lower = key.to_lowercase();
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    own.map_or(GENERAL, |(_, example)| example)
        .replace("{key}", &lower.replace('-', "_"))
        .replace("{Key}", &lower.split('-').map(capitalised).collect::<String>())
        .replace("{KEY}", key)
}
