//! What a test does: the calls that it makes, the values that it uses and the lines that check.
//!
//! This is read from tokens and not from the syntax tree, because the arguments of a Rust macro have
//! no tree. Lines that only report a failure are left out, since they are alike in all tests.

use std::collections::HashSet;

use pitcrew_ecosystems::source::{self, Item, Outline};

use super::tokens::{self, Token};

/// Words that may stand before a bracket and call nothing of the project's.
const KEYWORDS: &[&str] = &[
    "and",
    "assert",
    "async",
    "await",
    "catch",
    "for",
    "func",
    "function",
    "if",
    "in",
    "isinstance",
    "let",
    "not",
    "or",
    "return",
    "while",
    "with",
];

pub(super) struct Content<'a> {
    pub(super) lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) tokens: Vec<Token<'a>>,
    /// Whether it asserts something.
    pub(super) is_check: bool,
}

impl<'a> Content<'a> {
    /// Reads a test with its attributes, which may hold its table, and without its name.
    pub(super) fn of_test(outline: &'a Outline, test: &Item) -> Self {
        let mut content = Self::of_lines(outline, test.lines.clone());
        for line in &mut content.lines {
            let is_name = |token: &Token<'_>| token.word().or(token.value()) == Some(test.name());
            if line.number >= test.line
                && let Some(at) = line.tokens.iter().position(is_name)
            {
                // In `it.each([1, 2])('adds', …)`, the table comes before the name.
                let table =
                    line.tokens.drain(..=at).filter(|it| it.value().is_some() && !is_name(it));
                let table: Vec<_> = table.collect();
                line.tokens.extend(table);
                break;
            }
        }
        content
    }

    pub(super) fn of_lines(outline: &'a Outline, numbers: impl Iterator<Item = usize>) -> Self {
        let read = |number: usize| {
            let text = outline.lines.text(number);
            let tokens = match outline.lines.content(number) {
                _ if outline.failures.contains(&number) => return None,
                source::Content::Code => tokens::of(text).collect(),
                source::Content::Literal => vec![Token::Value(text)],
                source::Content::Blank | source::Content::Comment => return None,
            };
            let is_check = outline.assertions.contains(&number)
                || outline.failures.contains(&(number + 1))
                || outline.exact_assertions.contains(&number);
            Some(Line { number, tokens, is_check })
        };
        Self { lines: numbers.filter_map(read).collect() }
    }

    pub(super) fn tokens(&self) -> impl Iterator<Item = Token<'a>> {
        self.lines.iter().flat_map(|line| line.tokens.iter().copied())
    }

    /// The first call of each line, from its name to the end of its arguments or of the line.
    pub(super) fn calls(&self) -> impl Iterator<Item = &[Token<'a>]> {
        self.lines.iter().filter_map(Line::call)
    }

    /// The names of those calls.
    pub(super) fn callees(&self) -> impl Iterator<Item = &'a str> {
        self.calls().filter_map(|call| call[0].word())
    }

    /// The numbers of its lines that say something, and that `other` lacks.
    pub(super) fn lines_missing_from(&self, other: &Self) -> Vec<usize> {
        let kept: HashSet<_> = other.lines.iter().map(|line| &line.tokens).collect();
        let missing =
            self.lines.iter().filter(|line| line.is_telling() && !kept.contains(&line.tokens));
        missing.map(|line| line.number).collect()
    }
}

impl<'a> Line<'a> {
    /// Whether it is more than brackets, or than the end of a signature.
    pub(super) fn is_telling(&self) -> bool {
        let is_rest_of_head = matches!(self.tokens.first(), Some(Token::Sign("(" | ",")))
            && matches!(self.tokens.last(), Some(Token::Sign("{" | ":")));
        !is_rest_of_head && self.tokens.iter().any(|token| !matches!(token, Token::Sign(_)))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().filter_map(|token| token.value())
    }

    /// Its first call that is no part of the assertion itself, as `expect` and `toBe` are.
    fn call(&self) -> Option<&[Token<'a>]> {
        let mut is_in_assertion = self.is_check;
        let mut depth = 0;
        for (at, pair) in self.tokens.windows(2).enumerate() {
            depth += pair[0].nesting();
            let Token::Word(name) = pair[0] else { continue };
            if KEYWORDS.contains(&name) {
                // What follows `assert` or `if` is the code under test.
                is_in_assertion &=
                    depth > 0 || name == "await" || matches!(pair[1], Token::Sign("." | "!"));
            } else if pair[1] == Token::Sign("(") && (depth > 0 || !is_in_assertion) {
                return Some(up_to_closing_bracket(&self.tokens[at..]));
            }
        }
        None
    }
}

fn up_to_closing_bracket<'t, 'a>(call: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut depth = 0;
    let end = call.iter().position(|token| {
        depth += token.nesting();
        depth == 0 && token.nesting() < 0
    });
    end.map_or(call, |end| &call[..=end])
}
