//! The tests of a file, in the form in which two versions of them are compared.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use pitcrew_ecosystems::source::{Item, Kind, Outline};

use super::content::Content;

/// In a longer test, an early return is taken to be there for a reason.
const MAX_CUT_SHORT_LINES: usize = 12;
/// What follows a test's name on its line is part of its body if it is longer than this, which is
/// the length of `', async () => {` and of `(t *testing.T) {`.
const MAX_SIGNATURE_BYTES: usize = 16;
/// A line that is no longer than this, such as `});`, is found in any test.
const MAX_TRIVIAL_BYTES: usize = 3;

pub(super) struct TestCase<'a> {
    pub(super) name: &'a str,
    pub(super) line: usize,
    /// All its lines, from its first attribute.
    pub(super) lines: RangeInclusive<usize>,
    /// Its lines of code, trimmed, without its name and its closing brackets.
    pub(super) body: Vec<&'a str>,
    /// The lines of the assertions that it reaches.
    pub(super) assertions: Vec<usize>,
    pub(super) outline: &'a Outline,
    item: &'a Item,
    /// Few tests of a change are ever compared by their content, so it is read on demand.
    content: OnceCell<Content<'a>>,
}

impl<'a> TestCase<'a> {
    pub(super) fn all_in(outline: &'a Outline) -> Vec<Self> {
        let tests = outline.items.iter().filter(|item| item.kind == Kind::Test);
        tests.map(|test| Self::new(outline, test)).collect()
    }

    pub(super) fn new(outline: &'a Outline, test: &'a Item) -> Self {
        let last_line = test.line.max(*test.lines.end());
        let code_lines = (test.line + 1..=last_line).filter(|line| outline.lines.is_code(*line));
        let mut body: Vec<_> = code_lines.map(|line| outline.lines.text(line)).collect();
        body.pop_if(|line| line.starts_with('}') || *line == "end");

        let early_return = test.early_return.filter(|_| body.len() <= MAX_CUT_SHORT_LINES);
        let beside_name = outline.beside_name(test);
        let has_code_beside_name = beside_name.len() > MAX_SIGNATURE_BYTES;
        if has_code_beside_name {
            body.push(beside_name);
        }
        let is_reached = |line: &usize| early_return.is_none_or(|way_out| *line < way_out);
        let is_in_body = |line: &usize| *line > test.line || has_code_beside_name;
        let assertions = outline.assertions.range(test.line..=last_line).copied();
        Self {
            name: test.name(),
            line: test.line,
            lines: test.lines.clone(),
            body,
            assertions: assertions.filter(is_in_body).filter(is_reached).collect(),
            outline,
            item: test,
            content: OnceCell::new(),
        }
    }

    pub(super) fn content(&self) -> &Content<'a> {
        self.content.get_or_init(|| Content::of_test(self.outline, self.item))
    }

    /// How many of its assertions compare with one value.
    pub(super) fn exact_assertions(&self) -> usize {
        self.outline.exact_assertions.range(self.lines.clone()).count()
    }

    /// How many of them check only that there is a value.
    pub(super) fn vague_assertions(&self) -> usize {
        self.outline.vague_assertions.range(self.lines.clone()).count()
    }

    /// Whether `lines` hold at least half of those lines of its body that say something.
    pub(super) fn is_mostly_in(&self, lines: &[&str]) -> bool {
        let lines: HashSet<_> = lines.iter().collect();
        let telling: Vec<_> = self.body.iter().filter(|it| it.len() > MAX_TRIVIAL_BYTES).collect();
        let kept = telling.iter().filter(|line| lines.contains(**line)).count();
        2 * kept >= telling.len().max(1)
    }
}
