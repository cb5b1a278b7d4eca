//! The parser's position in a command line, and its smallest steps.

use super::redirects::HereDocument;
use super::{Fault, MAX_DEPTH};
use crate::rule::{self, Rule};

pub(super) type Parsed<T> = Result<T, Fault>;

/// A place in a command line.
pub(super) struct Cursor<'a> {
    pub(super) rest: &'a str,
    /// The here-documents whose text starts after the next line break.
    pub(super) pending: Vec<HereDocument>,
    pub(super) depth: usize,
}

/// Whether `c` ends a word that is not quoted.
pub(super) fn is_boundary(c: char) -> bool {
    " \t\n;&|()<>".contains(c)
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, pending: Vec::new(), depth: 0 }
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn take(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    pub(super) fn take_line(&mut self) -> Option<&'a str> {
        let line = (!self.rest.is_empty()).then(|| self.take_while(|c| c != '\n'));
        self.eat("\n");
        line
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn at_keyword(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|rest| rest.chars().next().is_none_or(is_boundary))
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.eat(keyword)
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        let found = if token == ")" { self.eat(token) } else { self.eat_keyword(token) };
        if found { Ok(()) } else { self.fail(rule::MALFORMED) }
    }

    /// Skips spaces, escaped line breaks and a comment.
    pub(super) fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some('#') {
            self.take_while(|c| c != '\n');
        }
    }

    /// Skips line breaks too, and reads the here-documents that follow them.
    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.here_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub(super) fn end(&self) -> Parsed<()> {
        if self.rest.is_empty() && self.pending.is_empty() {
            Ok(())
        } else {
            self.fail(rule::MALFORMED)
        }
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.fail(rule::TOO_LARGE);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn fail<T>(&self, rule: &'static Rule) -> Parsed<T> {
        let here: String = self.rest.chars().take_while(|&c| c != '\n').take(40).collect();
        Err(Fault(rule, if here.is_empty() { "the end of the line".to_owned() } else { here }))
    }
}
