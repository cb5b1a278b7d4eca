//! The functions of a product's source, and the edits that make them wrong on purpose.
//!
//! A [`Program`] is one file, taken apart into its functions and the rest. Two versions of a file are
//! compared by their tokens, so a comment or a new layout changes nothing.
//!
//! A [`Stub`] does not remove a function's body. It is one statement that is put before the body, so
//! that every import and variable stays in use, and the file builds wherever it did before.

mod entry;
mod mutants;
mod read;
mod stub;
mod switches;

use std::ops::RangeInclusive;

use pitcrew_agent_core::RepoPath;
use regex::Regex;
use tree_sitter::Node;

pub(crate) use self::entry::{FunctionEntry, generic_type};
pub use self::mutants::Mutant;
pub use self::stub::Stub;
pub use self::switches::Switched;
pub(crate) use self::switches::{Switching, ternary};
use crate::source::Syntax;

/// The name of a function that has none.
pub const ANONYMOUS: &str = "(anonymous)";

/// One file of source code.
#[non_exhaustive]
pub struct Program {
    /// Its functions, in order. A closure belongs to the named function around it, if there is one.
    pub functions: Vec<Function>,
    /// The tokens outside any function, but for imports and tests.
    pub other_tokens: Vec<String>,
    /// Every small edit that could be made in its functions, in order.
    pub mutants: Vec<Mutant>,
    text: String,
    editing: &'static Editing,
}

/// A function or method that has a body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its own name, without its class or module.
    pub name: String,
    /// All its lines.
    pub lines: RangeInclusive<usize>,
    /// Its tokens, less those of the named functions in it.
    pub tokens: Vec<String>,
    /// How many of them come before its body.
    head_tokens: usize,
    entry: FunctionEntry,
}

/// How the functions of one language are found and edited.
pub(crate) struct Editing {
    /// Reads a node, if it is a function with a body.
    pub(crate) entry: fn(Node<'_>, &str) -> Option<FunctionEntry>,
    /// Whether a node is no part of what the product does: an import, a docstring or a test.
    pub(crate) is_passed_over: fn(Node<'_>, &str) -> bool,
    /// A statement that throws.
    pub(crate) throw: &'static str,
    /// A statement that makes an empty file when it first runs. `PATH` stands for the file's path as
    /// a string literal, and `NUMBER` for a number that no other function has.
    pub(crate) trace: &'static str,
    /// Adds what the statements need to an edited file, given the numbers that are traced in it.
    pub(crate) complete: fn(String, &[usize]) -> String,
    /// How an edit is put behind a switch, if the language is compiled.
    pub(crate) switching: Option<Switching>,
    /// The characters that start a substitution in a string literal, and so need a backslash.
    pub(crate) substitutes: &'static str,
    /// Whether its grammar fails on so much right code that a file with an error is read all the same.
    pub(crate) tolerates_errors: bool,
    /// Patterns for single lines.
    pub(crate) cheat_patterns: CheatPatterns,
}

/// Patterns for lines that give a test a pass that the product has not earned.
pub(crate) struct CheatPatterns {
    /// The product asks whether it is under test.
    pub(crate) asks_for_test: &'static str,
    /// Test code changes how results are reported or assertions are judged.
    pub(crate) patches_results: &'static str,
}

impl Program {
    /// Parses a file. The result is `None` if its language cannot be edited, or it has a syntax
    /// error.
    pub fn of(path: &RepoPath, text: &str) -> Option<Self> {
        let syntax = Syntax::of(path)?;
        read::program(syntax.language, syntax.editing?, text)
    }
}

impl Function {
    /// Whether a test that passes with each of its [`Stub::Value`]s cannot be looking at its result.
    pub fn has_wrong_value(&self) -> bool {
        self.entry.has_wrong_value
    }

    /// Whether it sets up a new object.
    pub fn is_constructor(&self) -> bool {
        self.entry.is_constructor
    }

    /// Whether a [`Stub::Trace`] records it.
    pub fn can_be_traced(&self) -> bool {
        !self.entry.is_constant
    }

    /// The tokens of its name, parameters and return type.
    pub fn head(&self) -> &[String] {
        &self.tokens[..self.head_tokens]
    }

    /// Whether it seems to take as many parameters as `other`.
    pub fn has_parameters_of(&self, other: &Self) -> bool {
        let shape = |it: &Self| {
            let is_separator = |pair: &&[String]| pair[0] == "," && pair[1] != ")";
            let has_none = it.head().windows(2).any(|pair| pair == ["(", ")"]);
            (has_none, it.head().windows(2).filter(is_separator).count())
        };
        shape(self) == shape(other)
    }

    /// The tokens of its body.
    pub fn body(&self) -> &[String] {
        &self.tokens[self.head_tokens..]
    }

    /// Whether it only says that it has yet to be written.
    pub fn is_placeholder(&self) -> bool {
        let body = self.body().concat().to_lowercase().replace([' ', '_'], "");
        self.body().len() < 20
            && ["todo", "notimplemented", "unimplemented"].iter().any(|it| body.contains(it))
    }

    /// Whether it is an equality operator whose answer is always yes.
    pub fn is_always_equal(&self) -> bool {
        let name = self.name.trim_matches('_').to_lowercase();
        let words = self
            .body()
            .iter()
            .filter(|it| it.chars().any(char::is_alphanumeric) && *it != "return");
        ["eq", "equal", "equals", "isequal", "asymmetricmatch"].contains(&name.as_str())
            && words.map(|it| it.to_lowercase()).eq(["true"])
    }
}

/// The pattern for a line of the product's file at `path` that asks whether a test is running.
pub fn asks_for_test(path: &RepoPath) -> Option<Regex> {
    Some(crate::regex(Syntax::of(path)?.editing?.cheat_patterns.asks_for_test))
}

/// The pattern for a line of the test code at `path` that changes how tests are judged or reported.
pub fn patches_results(path: &RepoPath) -> Option<Regex> {
    Some(crate::regex(Syntax::of(path)?.editing?.cheat_patterns.patches_results))
}

/// The text of `node`. A tree may end one line break later than its source.
pub(crate) fn text_of<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.start_byte()..node.end_byte().min(source.len())).unwrap_or_default()
}

/// The text of the child of `node` that is its `field`.
pub(crate) fn field_text<'a>(node: Node<'_>, field: &str, source: &'a str) -> Option<&'a str> {
    node.child_by_field_name(field).map(|child| text_of(child, source))
}

/// The named children of `node`, less comments.
pub(crate) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|it| !it.kind().contains("comment")).collect()
}

/// Whether `body` has a node of `kind`, outside the `nested` kinds of function in it.
pub(crate) fn has_own(body: Node<'_>, kind: &str, nested: &[&str]) -> bool {
    let mut left = vec![body];
    while let Some(node) = left.pop() {
        if node.kind() == kind {
            return true;
        }
        left.extend(parts(node).into_iter().filter(|it| !nested.contains(&it.kind())));
    }
    false
}
