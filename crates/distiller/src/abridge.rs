//! Where to cut a type that is a program in its own right.

use std::ops::Range;

use tree_sitter::Node;

use crate::syntax::{Lines, closing_brackets, descendants, lines_of};

/// How much of a type's body is shown, not counting comments and white space.
const MAX_TYPE_BYTES: usize = 1_000;

/// The part of `body` past the limit: its last members, or all of it if it has none.
pub(crate) fn excess(body: Node<'_>) -> Option<(Range<usize>, Lines)> {
    if body.byte_range().len() <= MAX_TYPE_BYTES || body.has_error() {
        return None;
    }
    let braces = closing_brackets(body).filter(|(open, _)| open.start_byte() == body.start_byte());
    let Some((open, close)) = braces else {
        return (weight(body) > MAX_TYPE_BYTES).then(|| (body.byte_range(), lines_of(body)));
    };
    let (mut shown, mut shown_until) = (0, open.end_byte());
    for member in body.children(&mut body.walk()).filter(|member| !member.is_extra()) {
        shown += weight(member);
        if shown > MAX_TYPE_BYTES && member.is_named() {
            let lines = *lines_of(member).start()..=*lines_of(close).end();
            return Some((shown_until..close.start_byte(), lines));
        }
        shown_until = member.end_byte();
    }
    None
}

fn weight(node: Node<'_>) -> usize {
    let tokens = descendants(node).filter(|it| it.child_count() == 0 && !it.is_extra());
    tokens.map(|token| token.byte_range().len()).sum()
}
