//! The functions, types and options that a change takes out of the product.

use std::collections::HashSet;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_distiller::{Distiller, Language, Symbol, TreeSitter};
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use pitcrew_ecosystems::source::{Lines, Outline};

use super::content::Content;
use super::test_cases::TestCase;
use super::test_file::{TestFile, has_word, is_test_line};
use super::tokens::{self, Token};

#[derive(Default)]
pub(super) struct RemovedCode<'a> {
    /// The names of declarations that are gone, and of fields that were assigned and are gone.
    declared: HashSet<String>,
    /// Words and strings that none of the changed files of the product has any more.
    vanished: HashSet<&'a str>,
    /// The names of deleted source files, up to the first dot.
    modules: Vec<&'a str>,
}

impl<'a> RemovedCode<'a> {
    pub(super) fn of(change: &'a [FileChange], test_files: &[TestFile<'a>]) -> Self {
        let mut removed = Self::default();
        let mut added = HashSet::new();
        let mut remaining = HashSet::new();
        let mut fields = Vec::new();
        for file in change.iter().filter(|it| is_source(&it.path) && !is_test_code(&it.path)) {
            let tests = test_files.iter().find(|it| it.change.path == file.path);
            let old = FileVersion::new(&file.path, file.old_text(), tests.map(|it| it.old));
            let new = FileVersion::new(&file.path, file.new_text(), tests.map(|it| it.new));
            added.extend(new.tokens(file.added()).into_iter().filter_map(Token::word));
            remaining.extend(new.tokens((1..).zip(new.text.lines())).into_iter().filter_map(name));

            let lost = old.tokens(file.removed());
            fields.extend(lost.windows(3).filter_map(assigned_field));
            removed.vanished.extend(lost.into_iter().filter_map(name));
            let kept: HashSet<_> = new.symbols().map(|it| (it.parent, it.name)).collect();
            let gone = old.symbols().map(|it| (it.parent, it.name)).filter(|it| !kept.contains(it));
            removed.declared.extend(gone.map(|(_, name)| name));
            if file.after.is_none() {
                removed.modules.push(stem(&file.path));
            }
        }
        // A name on an added line has moved, or is now imported.
        removed.declared.retain(|name| !added.contains(name.as_str()));
        removed.vanished.retain(|name| !remaining.contains(name));
        fields.retain(|field| removed.vanished.contains(field));
        removed.declared.extend(fields.into_iter().map(str::to_owned));
        removed
    }

    /// The removed code that these lines of a test in `file` name, if there is any.
    ///
    /// A name that the file's unchanged lines still use is a namesake of that code.
    pub(super) fn named_in<'t>(&self, test: &Content<'t>, file: &TestFile<'_>) -> Option<&'t str> {
        let tokens: Vec<_> = test.tokens().collect();
        let declared =
            tokens.iter().filter_map(|it| name(*it)).filter(|it| self.declared.contains(*it));
        let options = options(&tokens)
            .into_iter()
            .filter(|option| self.vanished.contains(option) || self.is_removed_flag(option));
        let is_still_used = |name: &str| file.unchanged_code().any(|line| has_word(line, name));
        declared.chain(options).find(|name| !is_still_used(name))
    }

    /// The removed code that a title names. Only a word that no sentence would have counts.
    pub(super) fn named_in_title<'t>(&self, title: &'t str) -> Option<&'t str> {
        let is_identifier =
            |word: &&str| word.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        let words = title.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(is_identifier).find(|word| self.declared.contains(*word))
    }

    /// The deleted module after which a deleted file of tests was named.
    pub(super) fn module_of(&self, tests: &FileChange) -> Option<&'a str> {
        let subject = stem(&tests.path).trim_start_matches("test_").trim_end_matches("_test");
        self.modules.iter().copied().find(|module| tests.after.is_none() && *module == subject)
    }

    /// Whether one of `arrivals` is `gone` with other names in the place of the removed ones.
    pub(super) fn is_only_renamed(&self, gone: &TestCase<'_>, new_tests: &[&TestCase<'_>]) -> bool {
        let is_removed =
            |token: Token<'_>| token.word().is_some_and(|it| self.declared.contains(it));
        let old = || gone.content().tokens();
        let is_same = |new: &&TestCase<'_>| {
            let new = || new.content().tokens();
            old().count() == new().count()
                && old().zip(new()).all(|(old, new)| old == new || is_removed(old))
        };
        old().any(is_removed) && new_tests.iter().take(super::MAX_RENAMES).any(is_same)
    }

    /// A parser of arguments may make the flag `--dry-run` from the field `dry_run`.
    fn is_removed_flag(&self, option: &str) -> bool {
        option.strip_prefix("--").is_some_and(|flag| {
            self.vanished.contains(flag) || self.vanished.contains(flag.replace('-', "_").as_str())
        })
    }
}

/// One version of a file of the product.
struct FileVersion<'a> {
    path: &'a RepoPath,
    text: &'a str,
    lines: Lines,
    /// Its tests, if it may hold any.
    outline: Option<&'a Outline>,
}

impl<'a> FileVersion<'a> {
    fn new(path: &'a RepoPath, text: &'a str, outline: Option<&'a Outline>) -> Self {
        Self { path, text, lines: Lines::of(path, text), outline }
    }

    fn is_product(&self, line: usize) -> bool {
        !self.outline.is_some_and(|outline| is_test_line(self.path, outline, line))
    }

    fn tokens(&self, lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<Token<'a>> {
        let code = lines.filter(|(line, _)| self.lines.is_code(*line) && self.is_product(*line));
        code.flat_map(|(_, text)| tokens::of(text)).collect()
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let distill = |language| TreeSitter::default().distill(language, self.text).ok();
        let symbols = Language::from_path(self.path).and_then(distill).map(|it| it.symbols);
        symbols.into_iter().flatten().filter(|symbol| self.is_product(*symbol.lines.start()))
    }
}

/// The text of a word, or of a string that could be the name of an option.
fn name(token: Token<'_>) -> Option<&str> {
    let is_name = |text: &&str| {
        text.trim_start_matches('-').starts_with(char::is_alphabetic) && !text.contains(' ')
    };
    token.word().or(token.value().filter(is_name))
}

/// The field in `self.limit =` or `exports.total =`.
fn assigned_field<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    match tokens {
        [Token::Sign("."), Token::Word(field), Token::Sign("=")] => Some(field),
        _ => None,
    }
}

/// The names that a test passes as options: keywords, keys, fields that it sets, and flags.
fn options<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let option = |near: &[Token<'a>]| match *near {
        [Token::Sign("(" | "," | "{" | "."), key, Token::Sign("=" | ":")] => name(key),
        [_, Token::Value(flag), _] if flag.starts_with("--") => flag.split(['=', ' ']).next(),
        _ => None,
    };
    tokens.windows(3).filter_map(option).collect()
}

fn stem(path: &RepoPath) -> &str {
    path.file_name().split('.').next().unwrap_or_default()
}
