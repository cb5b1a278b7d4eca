//! Runs a language's query over a file.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::sync::{LazyLock, OnceLock};

use pitcrew_distiller::{Language, with_tree};
use tree_sitter::{
    Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator, Tree,
};

use super::lines::NonCode;
use super::title::Name;
use super::{MarkKind, Syntax};
use crate::stacks;

/// Nodes that lie deeper in the tree are not searched.
const MAX_DEPTH: u32 = 512;
/// How many matches may be under way at once. Beyond that, a file counts as partly read.
const MAX_OPEN_MATCHES: u32 = 1_024;
/// How many `@embedded` blocks may enclose one another.
const MAX_EMBEDDING: usize = 4;

/// The capture names that all queries share.
///
/// A pattern that declares something also captures its `@name`, which is an identifier, or its
/// `@arguments`, the first of which is its title. With neither, the node's `name` field is taken.
/// An `@owner` beside the name is the suite that the declaration itself names, as in `TEST(Cart, Adds)`.
/// A `@body` is a block that the grammar puts after the declaration, and not in it.
/// A pattern that captures a `@callee` counts only if the file has an `@alias` with the same text.
/// Names that start with `_` serve only predicates.
///
/// Each pattern that names the children of a call takes some milliseconds to compile. A pattern
/// of one node with a `#match?` on its text takes next to none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Capture {
    /// `@test`: a test, from its keyword or callee to the end of its body.
    Test,
    /// `@test.outermost`: a test, unless it lies in another test, which makes it a subtest.
    OutermostTest,
    /// `@subtest`: a named part of a test.
    Subtest,
    /// `@suite.uncollected`: a class whose tests the runner passes over. It overrules `@suite`.
    UncollectedSuite,
    /// `@suite`: a call, class or module that may hold tests.
    Suite,
    /// `@function`: a function, which is a test if it has an `@attribute.test`.
    Function,
    /// `@attribute`: an attribute, annotation or decorator, with its brackets.
    Attribute,
    /// `@attribute.test`: an attribute, or a part of one, that makes a function a test.
    TestAttribute,
    /// `@attribute.fixture`: one that makes a function no test, whatever it is called.
    FixtureAttribute,
    /// `@label`: text beside a test's name that may hold a tag, such as its display name.
    Label,
    /// `@focus`, `@skip`, `@skip.conditional`, `@skip.inside`, `@skip.file` and `@catch`.
    Mark(MarkKind),
    /// `@assertion`: the name of something that asserts. One line counts as one assertion.
    Assertion,
    /// `@assertion.trivial`: an assertion that cannot fail. Its line does not count.
    TrivialAssertion,
    /// `@assertion.exact`: it compares with one value, which is not a truth value or an empty one.
    ExactAssertion,
    /// `@assertion.vague`: it checks only that there is a value, or that the value has some type.
    VagueAssertion,
    /// `@failure`: a call that only reports a failure, which the line before it has detected.
    Failure,
    /// `@return`: a return without a value.
    Return,
    /// `@closure`: a function without a name. A return in one does not leave the test around it.
    Closure,
    /// `@alias`: a name that the file gives to its test function, or that it hands to its harness.
    Alias,
    /// `@embedded`: brackets whose content the grammar leaves unparsed. It is read as a file.
    Embedded,
}

/// One node that a query captured.
pub(super) struct Captured {
    pub(super) capture: Capture,
    pub(super) bytes: Range<usize>,
    pub(super) name: Option<Name>,
    pub(super) owner: Option<String>,
    pub(super) has_error: bool,
    callee: Option<Range<usize>>,
}

/// All that a query found in one file.
pub(super) struct Captures {
    /// Outer nodes come before those in them. Captures of one node are in the order of [`Capture`].
    pub(super) nodes: Vec<Captured>,
    pub(super) non_code: NonCode,
    pub(super) is_partial: bool,
}

impl Capture {
    /// The captures that declare something come first in the list.
    fn declares(self) -> bool {
        self <= Self::Function
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "test" => Self::Test,
            "test.outermost" => Self::OutermostTest,
            "subtest" => Self::Subtest,
            "suite" => Self::Suite,
            "suite.uncollected" => Self::UncollectedSuite,
            "function" => Self::Function,
            "attribute" => Self::Attribute,
            "attribute.test" => Self::TestAttribute,
            "attribute.fixture" => Self::FixtureAttribute,
            "label" => Self::Label,
            "focus" => Self::Mark(MarkKind::Focus),
            "skip" => Self::Mark(MarkKind::Skip),
            "skip.conditional" => Self::Mark(MarkKind::ConditionalSkip),
            "skip.inside" => Self::Mark(MarkKind::SkipInside),
            "skip.file" => Self::Mark(MarkKind::FileSkip),
            "catch" => Self::Mark(MarkKind::Catch),
            "assertion" => Self::Assertion,
            "assertion.trivial" => Self::TrivialAssertion,
            "assertion.exact" => Self::ExactAssertion,
            "assertion.vague" => Self::VagueAssertion,
            "failure" => Self::Failure,
            "return" => Self::Return,
            "closure" => Self::Closure,
            "alias" => Self::Alias,
            "embedded" => Self::Embedded,
            _ => {
                let is_known = ["name", "arguments", "callee", "owner", "body"].contains(&name);
                debug_assert!(is_known || name.starts_with('_'), "@{name} means nothing");
                return None;
            }
        })
    }
}

impl Captures {
    /// Returns nothing if `source` is past one of the parser's limits.
    pub(super) fn of(syntax: &Syntax, source: &str) -> Option<Self> {
        let mut found = Self::with_embedded(syntax, source, 0)?;
        let text = |bytes: &Range<usize>| source.get(bytes.clone());
        let aliases: HashSet<_> = found.ranges(Capture::Alias).iter().map(text).collect();
        found
            .nodes
            .retain(|node| node.callee.as_ref().is_none_or(|it| aliases.contains(&text(it))));
        found.nodes.retain(|node| !found.non_code.is_in_unclosed_literal(node.bytes.start));
        found.nodes.sort_by_key(|it| (it.bytes.start, std::cmp::Reverse(it.bytes.end), it.capture));
        Some(found)
    }

    /// The bytes of each node with this capture.
    pub(super) fn ranges(&self, capture: Capture) -> Vec<Range<usize>> {
        let nodes = self.nodes.iter().filter(|node| node.capture == capture);
        nodes.map(|node| node.bytes.clone()).collect()
    }

    fn with_embedded(syntax: &Syntax, source: &str, depth: usize) -> Option<Self> {
        let read = |tree: &Tree| Self::in_tree(syntax, tree, source);
        let mut found = with_tree(syntax.language, source, read).ok()?;
        for block in found.ranges(Capture::Embedded) {
            let start = block.start + 1;
            let content = source.get(start..block.end - 1).filter(|_| depth < MAX_EMBEDDING);
            match content.and_then(|content| Self::with_embedded(syntax, content, depth + 1)) {
                Some(inner) => {
                    found.is_partial |= inner.is_partial;
                    found.nodes.extend(inner.nodes.into_iter().map(|node| node.moved_by(start)));
                }
                None => found.is_partial = true,
            }
        }
        Some(found)
    }

    fn in_tree(syntax: &Syntax, tree: &Tree, source: &str) -> Self {
        let query = compiled(syntax, tree);
        let names = query.capture_names();
        let meanings: Vec<_> = names.iter().map(|name| Capture::named(name)).collect();

        // Tree-sitter reports about every hundred steps, and real code takes a few for each byte.
        let mut reports_left = 1_000 + source.len();
        let mut report = |_: &QueryCursorState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = QueryCursorOptions::new().progress_callback(&mut report);
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(MAX_DEPTH));
        cursor.set_match_limit(MAX_OPEN_MATCHES);

        // The tree may end one line break later than the source.
        let ended = format!("{source}\n");
        let root = tree.root_node();
        let mut nodes = Vec::new();
        let mut matches = cursor.matches_with_options(query, root, ended.as_bytes(), options);
        while let Some(found) = matches.next() {
            let part = |name: &str| {
                let part = found.captures().iter().find(|it| names[it.index as usize] == name);
                part.map(|it| it.node)
            };
            for captured in found.captures() {
                let Some(capture) = meanings[captured.index as usize] else { continue };
                let identifier = part("name").or_else(|| captured.node.child_by_field_name("name"));
                let name = match part("arguments") {
                    _ if !capture.declares() => None,
                    Some(arguments) => Some(Name::of_arguments(arguments, source)),
                    None => identifier.map(|node| Name::of_identifier(node, source)),
                };
                let end = part("body").filter(|_| capture.declares()).unwrap_or(captured.node);
                nodes.push(Captured {
                    capture,
                    bytes: captured.node.start_byte()..end.end_byte(),
                    name,
                    owner: part("owner").map(|node| Name::of_identifier(node, source).text),
                    has_error: end.has_error(),
                    callee: part("callee").map(|node| node.byte_range()),
                });
            }
        }
        drop(matches);
        let is_partial = root.has_error() || reports_left == 0 || cursor.did_exceed_match_limit();
        Self { nodes, non_code: NonCode::of(tree), is_partial }
    }
}

impl Captured {
    fn moved_by(self, offset: usize) -> Self {
        let moved = |bytes: Range<usize>| bytes.start + offset..bytes.end + offset;
        Self {
            bytes: moved(self.bytes),
            name: self.name.map(|name| Name { end: name.end + offset, ..name }),
            callee: self.callee.map(moved),
            ..self
        }
    }
}

/// Compiling a query takes longer than parsing most files, so it is done once, and only on demand.
fn compiled(syntax: &Syntax, tree: &Tree) -> &'static Query {
    static QUERIES: LazyLock<HashMap<Language, OnceLock<Query>>> = LazyLock::new(|| {
        stacks::syntaxes().map(|syntax| (syntax.language, OnceLock::new())).collect()
    });
    QUERIES[&syntax.language]
        .get_or_init(|| Query::new(&tree.language(), syntax.query).expect("the queries are tested"))
}
