//! Puts the captures of one file together.
//!
//! Queries capture small nodes one by one, because those are cheap to compile and survive a syntax
//! error nearby. What belongs to what is decided here, by position alone: an item lies in the items
//! whose bytes hold it, and its attributes and comments are those that lead up to its name.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use pitcrew_agent_core::RepoPath;

use super::captures::{Capture, Captured, Captures};
use super::lines::{normalize, range_at};
use super::title::{COMPUTED, Name};
use super::{Content, Lines, MAX_NESTING, Syntax};
use crate::conventions;

/// The tests of one file, with what switches them off and what they assert.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// Its suites, tests and subtests, in order.
    pub items: Vec<Item>,
    /// Its skips and focus marks, in order.
    pub marks: Vec<Mark>,
    /// The lines that assert something, in a test or not.
    pub assertions: BTreeSet<usize>,
    /// The lines that compare with one value, which is not a truth value or an empty one.
    pub exact_assertions: BTreeSet<usize>,
    /// The lines that check only that there is a value.
    pub vague_assertions: BTreeSet<usize>,
    /// The lines that only report a failure, such as Go's `t.Errorf(…)`.
    pub failures: BTreeSet<usize>,
    /// Its lines. A file that cannot hold tests is not read, and has none.
    pub lines: Lines,
    /// Whether a syntax error or a limit may have hidden something.
    pub is_partial: bool,
}

/// A suite, a test or a subtest.
#[derive(Debug)]
#[non_exhaustive]
pub struct Item {
    /// Which of those it is.
    pub kind: Kind,
    /// The names of the items around it, then its own.
    pub path: Vec<String>,
    /// The line of its name, or the line where the call that declares it starts.
    pub line: usize,
    /// All its lines, from its first attribute.
    pub lines: RangeInclusive<usize>,
    /// The comment directly above it or among its attributes, and then its labels.
    pub comment: String,
    /// Whether it lies in a suite that no runner collects, so that it runs only where it is inherited.
    pub(super) is_inherited: bool,
    /// The first line on which it returns without a value.
    pub early_return: Option<usize>,
    bytes: Range<usize>,
    name_end: usize,
    /// The index of the item that it lies in.
    parent: Option<usize>,
    is_collected: bool,
}

/// What an [`Item`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A group of tests.
    Suite,
    /// A test that a runner will find under this name.
    Test,
    /// A named part of a test.
    Subtest,
    /// Only a run can show this to be a test: its whole title is computed, or its class is a mixin.
    PossibleTest,
}

/// Something that keeps tests from running or from failing.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mark {
    /// How it does that.
    pub kind: MarkKind,
    /// Its line.
    pub line: usize,
    /// The lines of the tests that it bears on, if there are any such lines.
    pub scope: Option<RangeInclusive<usize>>,
}

/// What a [`Mark`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MarkKind {
    /// Only the marked tests run.
    Focus,
    /// The marked tests never run, or are expected to fail.
    Skip,
    /// The marked tests run only on some condition.
    ConditionalSkip,
    /// A call skips the test that is running.
    SkipInside,
    /// The whole file may be skipped.
    FileSkip,
    /// A handler catches failed assertions.
    Catch,
}

impl Outline {
    /// Reads `text` in the language of `path`. The outline is empty if there is no query for that.
    pub fn of(path: &RepoPath, text: &str) -> Self {
        let Some(syntax) = Syntax::of(path) else { return Self::default() };
        let has_sign = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        if text.is_empty() || syntax.inline_tests.as_ref().is_some_and(|it| !has_sign(it.signs)) {
            return Self::default();
        }
        let source = normalize(text);
        let Some(captures) = Captures::of(syntax, &source) else {
            return Self { lines: Lines::new(source, None), is_partial: true, ..Self::default() };
        };
        let lines = Lines::new(source, Some(&captures.non_code));
        let file = File::new(&captures, &lines);
        let mut items = file.items();
        file.note_early_returns(&mut items);
        file.note_labels(&mut items);
        let mut marks = file.marks(&items);
        marks.extend(skips_by_pattern(path, &lines));
        let assertions =
            &file.lines_of(Capture::Assertion) - &file.lines_of(Capture::TrivialAssertion);
        let vague_assertions = file.lines_of(Capture::VagueAssertion);
        let exact_assertions = &file.lines_of(Capture::ExactAssertion) - &vague_assertions;
        let failures = &file.lines_of(Capture::Failure) - &(&exact_assertions | &vague_assertions);
        Self {
            items,
            marks,
            assertions,
            exact_assertions,
            vague_assertions,
            failures,
            lines,
            is_partial: captures.is_partial,
        }
    }

    /// What follows the name of `item` on its first line.
    pub fn beside_name(&self, item: &Item) -> &str {
        let is_on_first_line = self.lines.line_at(item.name_end) == item.line;
        if is_on_first_line { self.lines.rest_of_line(item.name_end) } else { "" }
    }
}

impl Item {
    /// Its own name.
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// One file's captures, sorted for the questions that are asked about each item.
struct File<'a> {
    captures: &'a Captures,
    lines: &'a Lines,
    attributes: Vec<Range<usize>>,
    test_attributes: Vec<Range<usize>>,
    fixture_attributes: Vec<Range<usize>>,
}

impl<'a> File<'a> {
    fn new(captures: &'a Captures, lines: &'a Lines) -> Self {
        Self {
            captures,
            lines,
            attributes: captures.ranges(Capture::Attribute),
            test_attributes: captures.ranges(Capture::TestAttribute),
            fixture_attributes: captures.ranges(Capture::FixtureAttribute),
        }
    }

    fn items(&self) -> Vec<Item> {
        let mut items = Vec::<Item>::new();
        let mut open = Vec::<usize>::new();
        for node in &self.captures.nodes {
            let Some(name) = &node.name else { continue };
            // Several patterns may capture one node, and the first of them decides.
            if items.last().is_some_and(|last| last.name_end == name.end) {
                continue;
            }
            open.retain(|index| items[*index].bytes.end > node.bytes.start);
            let outer: Vec<&Item> = open.iter().map(|index| &items[*index]).collect();
            let start = self.start_with_attributes(node.bytes.start);
            let head = start..name.end;
            let Some(kind) = self.kind(node, name, &head, &outer) else { continue };
            if outer.len() >= MAX_NESTING {
                continue;
            }

            let line = self.lines.line_at(if name.is_title { node.bytes.start } else { name.end });
            let is_cut_off = node.has_error
                || node.bytes.end < name.end
                || self.lines.rest_of_line(node.bytes.end) == "{";
            let end =
                if is_cut_off { self.lines.end_of_indented_block(line) } else { node.bytes.end };
            let first_line = self.lines.line_at(start);
            let starts_line = items.last().is_none_or(|last| last.line < first_line);
            let mut path = outer.last().map(|it| it.path.clone()).unwrap_or_default();
            path.extend(node.owner.iter().chain([&name.text]).cloned());
            let item = Item {
                kind,
                path,
                line,
                lines: first_line..=self.lines.line_at(end.saturating_sub(1)),
                comment: if starts_line { self.comment(first_line, line) } else { String::new() },
                is_inherited: outer.iter().any(|it| !it.is_collected),
                early_return: None,
                bytes: start..end,
                name_end: name.end,
                parent: open.last().copied(),
                is_collected: node.capture != Capture::UncollectedSuite,
            };
            open.push(items.len());
            items.push(item);
        }
        items
    }

    fn kind(
        &self,
        node: &Captured,
        name: &Name,
        head: &Range<usize>,
        outer: &[&Item],
    ) -> Option<Kind> {
        let is_in_head = |attributes: &[Range<usize>]| {
            let index = attributes.partition_point(|it| it.start < head.start);
            attributes.get(index).is_some_and(|it| it.start < head.end)
        };
        let is_in_test = outer.iter().any(|it| it.kind != Kind::Suite);
        let is_certain = name.text != COMPUTED && outer.iter().all(|it| it.is_collected);
        let test = if is_certain { Kind::Test } else { Kind::PossibleTest };
        match node.capture {
            Capture::Suite | Capture::UncollectedSuite => Some(Kind::Suite),
            _ if is_in_head(&self.fixture_attributes) => None,
            Capture::Subtest => Some(Kind::Subtest),
            Capture::OutermostTest if is_in_test => Some(Kind::Subtest),
            Capture::Test | Capture::OutermostTest => Some(test),
            Capture::Function if is_in_head(&self.test_attributes) => Some(test),
            _ => None,
        }
    }

    /// Some grammars put attributes beside the node that they belong to, and not in it.
    fn start_with_attributes(&self, node_start: usize) -> usize {
        let mut start = node_start;
        let mut seen_from = node_start;
        loop {
            let before = self.lines.source.get(..seen_from).unwrap_or_default().trim_end();
            let Some(last_byte) = before.len().checked_sub(1) else { return start };
            if let Some(attribute) = range_at(&self.attributes, last_byte) {
                start = attribute.start;
                seen_from = attribute.start;
            } else if let Some(comment) = range_at(&self.captures.non_code.comments, last_byte) {
                seen_from = comment.start;
            } else {
                return start;
            }
        }
    }

    /// The comments directly above `first_line`, and those from there to `name_line`.
    fn comment(&self, first_line: usize, name_line: usize) -> String {
        let is_comment = |line: &usize| self.lines.content(*line) == Content::Comment;
        let top = (1..first_line).rev().take_while(is_comment).last().unwrap_or(first_line);
        let comment_lines = (top..name_line).filter(is_comment);
        comment_lines.flat_map(|line| [self.lines.text(line), "\n"]).collect()
    }

    fn note_labels(&self, items: &mut [Item]) {
        for label in self.captures.ranges(Capture::Label) {
            if let Some(index) = innermost(items, label.start) {
                items[index].comment += self.lines.source.get(label).unwrap_or_default();
                items[index].comment.push('\n');
            }
        }
    }

    /// A return leaves a test if the innermost function around it is the test or its callback.
    fn note_early_returns(&self, items: &mut [Item]) {
        let mut functions = Vec::<&Range<usize>>::new();
        for node in &self.captures.nodes {
            if ![Capture::Closure, Capture::Function, Capture::Return].contains(&node.capture) {
                continue;
            }
            functions.retain(|function| function.end > node.bytes.start);
            if node.capture != Capture::Return {
                functions.push(&node.bytes);
            } else if let Some(index) = innermost(items, node.bytes.start) {
                let item = &mut items[index];
                let levels = functions.iter().filter(|it| it.start >= item.bytes.start).count();
                if levels <= 1 {
                    item.early_return.get_or_insert(self.lines.line_at(node.bytes.start));
                }
            }
        }
    }

    fn marks(&self, items: &[Item]) -> Vec<Mark> {
        let mark = |node: &Captured| {
            let Capture::Mark(kind) = node.capture else { return None };
            let at = node.bytes.start;
            let around = innermost(items, at).map(|index| &items[index]);
            let is_attribute = range_at(&self.attributes, at).is_some();
            let whole_file = 1..=usize::MAX;
            let scope = match (kind, around) {
                (MarkKind::FileSkip, _) | (MarkKind::SkipInside, None) => Some(whole_file),
                (_, None) => None,
                // This attribute belongs to something else in the item, such as an import.
                (_, Some(item)) if is_attribute && at >= item.name_end => None,
                (MarkKind::Catch, Some(item)) if item.kind == Kind::Suite => None,
                (_, Some(item)) => Some(item.lines.clone()),
            };
            Some(Mark { kind, line: self.lines.line_at(at), scope })
        };
        self.captures.nodes.iter().filter_map(mark).collect()
    }

    fn lines_of(&self, capture: Capture) -> BTreeSet<usize> {
        self.captures.ranges(capture).iter().map(|bytes| self.lines.line_at(bytes.start)).collect()
    }
}

/// The skips in a language for which a stack knows only what such a line looks like.
fn skips_by_pattern(path: &RepoPath, lines: &Lines) -> Vec<Mark> {
    let mut patterns = conventions::all(|it| it.skip_lines);
    let Some((_, pattern)) = patterns.find(|(extension, _)| *extension == path.extension()) else {
        return Vec::new();
    };
    let pattern = crate::regex(pattern);
    let skips = (1..).zip(lines.source.lines()).filter(|(_, text)| pattern.is_match(text));
    skips.map(|(line, _)| Mark { kind: MarkKind::Skip, line, scope: None }).collect()
}

/// The index of the innermost of `items` that holds `byte`.
fn innermost(items: &[Item], byte: usize) -> Option<usize> {
    let mut index = items.partition_point(|item| item.bytes.start <= byte).checked_sub(1)?;
    while items[index].bytes.end <= byte {
        index = items[index].parent?;
    }
    Some(index)
}
