//! Parses a source within a limit on the work that this may take.

use std::{cell::Cell, iter, mem, ops::ControlFlow};

use tree_sitter::{Node, ParseOptions, ParseState, Point, Range, Tree};

use crate::{Error, grammar::Grammar, limits};

/// How often tree-sitter reports progress.
const STEPS_PER_REPORT: usize = 100;

/// Progress reports leave out the lexer, which some input sends to the end of the file again at
/// every token. So the source is handed over in small chunks, and each chunk is charged.
const CHUNK_BYTES: usize = 256;
const STEPS_PER_CHUNK: usize = 16;

/// The lexer searches all gaps at every token, so they must be few, and each worth its place.
const MAX_GAPS: usize = 1_024;
const MIN_GAP_BYTES: usize = 32;

/// A byte, with its row and column.
type Position = (usize, Point);

/// Parses one source, whole or in parts, out of one allowance of work.
pub(crate) struct Parser<'s> {
    inner: tree_sitter::Parser,
    grammar: &'static Grammar,
    source: &'s str,
    /// What is left unread, from one place to another.
    gaps: Vec<[Position; 2]>,
    steps: Cell<usize>,
}

impl<'s> Parser<'s> {
    pub(crate) fn new(grammar: &'static Grammar, source: &'s str) -> Result<Self, Error> {
        Ok(Self { gaps: gaps(grammar, source), ..Self::without_gaps(grammar, source)? })
    }

    /// A parser that also reads the bodies which a skeleton leaves out.
    pub(crate) fn without_gaps(grammar: &'static Grammar, source: &'s str) -> Result<Self, Error> {
        let mut inner = tree_sitter::Parser::new();
        inner
            .set_language(&(grammar.parser)())
            .map_err(|error| Error::unavailable(grammar, error))?;
        Ok(Self { inner, grammar, source, gaps: Vec::new(), steps: Cell::new(0) })
    }

    pub(crate) fn parse_file(&mut self) -> Result<Tree, Error> {
        self.parse(
            (0, Point::default()),
            advance((0, Point::default()), self.source, self.source.len()),
        )
    }

    /// Parses what lies between two tokens as if it were a file. Positions remain the source's.
    pub(crate) fn parse_between(&mut self, open: Node<'_>, close: Node<'_>) -> Result<Tree, Error> {
        self.parse(
            (open.end_byte(), open.end_position()),
            (close.start_byte(), close.start_position()),
        )
    }

    fn parse(&mut self, start: Position, end: Position) -> Result<Tree, Error> {
        let gaps = self.gaps.iter().filter(|[from, to]| start.0 <= from.0 && to.0 <= end.0);
        let places: Vec<_> =
            iter::once(&start).chain(gaps.flatten()).chain([&end]).copied().collect();
        let range = |&[(start_byte, start_point), (end_byte, end_point)]: &[Position; 2]| Range {
            start_byte,
            start_point,
            end_byte,
            end_point,
        };
        let ranges: Vec<_> = places.as_chunks().0.iter().map(range).collect();
        self.inner
            .set_included_ranges(&ranges)
            .map_err(|error| Error::unavailable(self.grammar, error))?;

        let limit = limits::parse_steps(self.source);
        let afford = |steps| {
            self.steps.update(|spent| spent + steps);
            self.steps.get() <= limit
        };
        // Text that is cut off must end in a line end, as a whole source does.
        let mut last_chunk: &[u8] = b"\n";
        let mut read = |offset, _| match self.source.as_bytes().get(offset..) {
            Some(rest) if afford(STEPS_PER_CHUNK) => &rest[..rest.len().min(CHUNK_BYTES)],
            Some([_, ..]) => mem::take(&mut last_chunk),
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

fn gaps(grammar: &Grammar, source: &str) -> Vec<[Position; 2]> {
    let spans = (grammar.skippable)(source).into_iter().filter(|span| span.len() >= MIN_GAP_BYTES);
    let mut last = (0, Point::default());
    let mut locate = |byte| {
        last = advance(last, source, byte);
        last
    };
    spans.take(MAX_GAPS).map(|span| [span.start, span.end].map(&mut locate)).collect()
}

/// The place of `byte`, counted on from an earlier one.
fn advance((from, point): Position, source: &str, byte: usize) -> Position {
    let passed = &source.as_bytes()[from..byte];
    let row = point.row + passed.iter().filter(|&&it| it == b'\n').count();
    let column = passed.iter().rev().position(|&it| it == b'\n');
    (byte, Point { row, column: column.unwrap_or(point.column + passed.len()) })
}
