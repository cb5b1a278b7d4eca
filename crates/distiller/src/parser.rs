//! Parsing on a budget.

use std::{cell::Cell, ops::ControlFlow};

use tree_sitter::{Node, ParseOptions, ParseState, Range, Tree};

use crate::{Error, grammar::Grammar, limits};

/// How often tree-sitter reports progress.
const STEPS_PER_REPORT: usize = 100;

/// Progress reports leave out the lexer, which some input sends to the end of the file again at
/// every token. So the source is handed over in small chunks, and each chunk is charged.
const CHUNK_BYTES: usize = 256;
const STEPS_PER_CHUNK: usize = 16;

/// Parses one source, whole or in parts, out of one allowance of work.
pub(crate) struct Parser<'s> {
    inner: tree_sitter::Parser,
    grammar: &'static Grammar,
    source: &'s str,
    steps: Cell<usize>,
}

impl<'s> Parser<'s> {
    pub(crate) fn new(grammar: &'static Grammar, source: &'s str) -> Result<Self, Error> {
        let mut inner = tree_sitter::Parser::new();
        inner
            .set_language(&(grammar.parser)())
            .map_err(|error| Error::unavailable(grammar, error))?;
        Ok(Self { inner, grammar, source, steps: Cell::new(0) })
    }

    pub(crate) fn parse_file(&mut self) -> Result<Tree, Error> {
        self.parse(&[])
    }

    /// Parses what lies between two tokens as if it were a file. Positions remain the source's.
    pub(crate) fn parse_between(&mut self, open: Node<'_>, close: Node<'_>) -> Result<Tree, Error> {
        self.parse(&[Range {
            start_byte: open.end_byte(),
            start_point: open.end_position(),
            end_byte: close.start_byte(),
            end_point: close.start_position(),
        }])
    }

    fn parse(&mut self, ranges: &[Range]) -> Result<Tree, Error> {
        self.inner
            .set_included_ranges(ranges)
            .map_err(|error| Error::unavailable(self.grammar, error))?;

        let limit = limits::parse_steps(self.source);
        let afford = |steps| {
            self.steps.update(|spent| spent + steps);
            self.steps.get() <= limit
        };
        let mut read = |offset, _| match self.source.as_bytes().get(offset..) {
            Some(rest) if afford(STEPS_PER_CHUNK) => &rest[..rest.len().min(CHUNK_BYTES)],
            _ => &[],
        };
        let mut report = |_: &ParseState| {
            if afford(STEPS_PER_REPORT) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };

        let options = ParseOptions::new().progress_callback(&mut report);
        let tree = self.inner.parse_with_options(&mut read, None, Some(options));
        // A refused chunk looks like the end of the file, so a tree alone does not mean success.
        tree.filter(|_| self.steps.get() <= limit).ok_or(Error::TooComplex { limit })
    }
}
