//! The name of a test or a suite, as its runner will print it.

use tree_sitter::Node;

use super::lines::is_literal;

/// Stands for the part of a title that is computed when the tests run.
pub(super) const COMPUTED: &str = "${…}";

/// Longer names are cut, because every test carries a copy of the names of its suites.
const MAX_NAME_BYTES: usize = 2_048;

pub(super) struct Name {
    pub(super) text: String,
    /// The byte that follows the name in the source.
    pub(super) end: usize,
    /// Whether it is an argument of a call, and not an identifier.
    pub(super) is_title: bool,
}

impl Name {
    /// Reads an identifier. Kotlin and Swift allow backticks around one. Of a block that stands in for
    /// a name, the first two lines count.
    pub(super) fn of_identifier(node: Node<'_>, source: &str) -> Self {
        let written = source.get(node.byte_range()).unwrap_or_default();
        let lines: Vec<_> = written.trim_matches('`').lines().take(2).map(str::trim).collect();
        let end = node.start_byte() + written.find('\n').unwrap_or(written.len());
        Self { is_title: false, ..Self::new(&lines.join(" "), false, end) }
    }

    /// Reads the first of a call's `arguments`. Of `'adds ' + name`, the literal start is kept.
    pub(super) fn of_arguments(arguments: Node<'_>, source: &str) -> Self {
        let computed = || Self::new("", true, arguments.start_byte());
        // In a call that is cut off, the title stands alone.
        let title = if is_literal(arguments) { Some(arguments) } else { first_part(arguments) };
        let Some(title) = title else { return computed() };
        let mut start = title;
        while !is_literal(start) {
            let is_wrapper = start.kind().ends_with("argument");
            let is_sum = start.child(1).is_some_and(|operator| operator.kind() == "+");
            match first_part(start) {
                Some(part) if is_wrapper || is_sum => start = part,
                _ => return computed(),
            }
        }
        let mut inside = source.get(start.byte_range()).unwrap_or_default().chars();
        inside.next();
        inside.next_back();
        let is_continued = start.end_byte() < title.end_byte();
        Self::new(inside.as_str(), is_continued, start.end_byte().saturating_sub(1))
    }

    fn new(written: &str, is_continued: bool, end: usize) -> Self {
        let mut text = written[..written.floor_char_boundary(MAX_NAME_BYTES)].to_owned();
        if is_continued || text.len() < written.len() {
            text += COMPUTED;
        }
        Self { text, end, is_title: true }
    }
}

/// The first child of `node` that is neither punctuation nor a comment.
fn first_part(node: Node<'_>) -> Option<Node<'_>> {
    node.named_children(&mut node.walk()).find(|child| !child.is_extra())
}
