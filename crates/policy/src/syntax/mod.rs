//! The part of bash's grammar that everyday commands use. Anything else is a [`Fault`].
//!
//! The parser is ours because a guard needs what general parsers do not promise: one pass, a bound
//! on depth, and an error wherever it might read a line otherwise than bash does.

mod commands;
mod cursor;
mod listing;
mod redirects;
mod words;

use self::cursor::Cursor;
pub use self::listing::simple_commands;
use crate::rule::{self, Rule};

const MAX_BYTES: usize = 128 << 10;
pub(crate) const MAX_DEPTH: usize = 32;

pub(crate) type Script = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub(crate) struct Chain {
    pub(crate) pipelines: Vec<Pipeline>,
    pub(crate) in_background: bool,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    /// Whether `||` stands before it.
    pub(crate) on_failure: bool,
    pub(crate) negated: bool,
    pub(crate) commands: Vec<Command>,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) body: Body,
    pub(crate) redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(crate) enum Body {
    Simple(Vec<Word>),
    Group(Script),
    Subshell(Script),
    /// Conditions with their branches. An `else` has an empty condition.
    If(Vec<(Script, Script)>),
    /// The condition and body of a `while` or an `until`.
    Loop(Script),
    For {
        name: String,
        words: Vec<Word>,
        body: Script,
    },
    /// A `case` or a function: what is in it is judged, but not when it runs.
    Unfollowed(&'static str, Script),
}

#[derive(Debug)]
pub(crate) enum Redirect {
    Read(Word),
    Write {
        target: Word,
        truncates: bool,
    },
    /// A here-string, or a here-document.
    Text(redirects::Text),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    /// As it was typed.
    pub(crate) raw: String,
    pub(crate) units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Unit {
    Bare(char),
    Quoted(char),
    /// An opening quote, which makes a word even if nothing follows.
    Quote,
    /// An expansion that is more than a name has a name that no variable has.
    Variable {
        name: Box<str>,
        quoted: bool,
    },
}

/// Why parsing stopped, and at which text.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) &'static Rule, pub(crate) String);

/// The chains of `line` up to its first fault. Bash too runs what comes before one.
pub(crate) fn parse(line: &str) -> (Script, Option<Fault>) {
    if line.len() > MAX_BYTES {
        return (Vec::new(), Some(Fault(rule::TOO_LARGE, format!("{} bytes", line.len()))));
    }
    let mut cursor = Cursor::new(line);
    let mut script = Vec::new();
    let result = cursor.chains(&mut script).and_then(|()| cursor.end());
    (script, result.err())
}

/// The words of `line`, if it is one command with nothing to expand or redirect.
pub(crate) fn plain_words(line: &str) -> Option<Vec<String>> {
    let (script, None) = parse(line) else { return None };
    let [Chain { pipelines, .. }] = &script[..] else { return None };
    let [Pipeline { commands, .. }] = &pipelines[..] else { return None };
    let [Command { body: Body::Simple(words), redirects }] = &commands[..] else { return None };
    words.iter().map(Word::literal).collect::<Option<_>>().filter(|_| redirects.is_empty())
}

impl Word {
    /// Its text without quotes, if it has no variable.
    pub(crate) fn literal(&self) -> Option<String> {
        let characters =
            self.units.iter().filter(|unit| **unit != Unit::Quote).map(|unit| match unit {
                Unit::Bare(c) | Unit::Quoted(c) => Some(*c),
                _ => None,
            });
        characters.collect()
    }

    /// The name and value, if it has the form `NAME=value`.
    pub(crate) fn assignment(&self) -> Option<(&str, &[Unit])> {
        let name = self.raw.split_once('=').map(|(name, _)| name).filter(|name| is_name(name))?;
        Some((name, self.units.get(name.len() + 1..)?))
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
