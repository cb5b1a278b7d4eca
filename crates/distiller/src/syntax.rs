//! Questions about a syntax node that mean the same in every language.

use std::{iter, ops::RangeInclusive};

use tree_sitter::Node;

/// Source lines, counted from 1.
pub(crate) type Lines = RangeInclusive<usize>;

pub(crate) fn text_of<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The lines that `node` has text on.
pub(crate) fn lines_of(node: Node<'_>) -> Lines {
    let first = node.start_position().row + 1;
    let end = node.end_position();
    first..=first.max(end.row + usize::from(end.column > 0))
}

/// The first child that is neither punctuation, a keyword nor a comment.
pub(crate) fn first_operand(node: Node<'_>) -> Option<Node<'_>> {
    node.named_children(&mut node.walk()).find(|child| !child.is_extra())
}

pub(crate) fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// Whether `node` is a string or the like, where white space is content.
pub(crate) fn is_literal(node: Node<'_>) -> bool {
    const KINDS: &[&str] = &[
        "char_literal",
        "character_literal",
        "hash_bang_line",
        "heredoc",
        "heredoc_body",
        "interpolated_string_expression",
        "jsx_text",
        "nowdoc",
        "preproc_arg",
        "regex",
        "rune_literal",
        "template_literal_type",
        "text",
    ];
    let kind = node.kind();
    node.is_named()
        && (kind.ends_with("string") || kind.ends_with("string_literal") || KINDS.contains(&kind))
}

/// The last pair of brackets among the children of `node`, if at most a semicolon follows it.
pub(crate) fn closing_brackets(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let children: Vec<_> = node.children(&mut node.walk()).collect();
    let mut tokens = children.into_iter().rev().filter(|child| !child.is_extra());
    let close = tokens.find(|token| token.kind() != ";")?;
    let opener = match close.kind() {
        "}" => "{",
        "]" => "[",
        ")" => "(",
        _ => return None,
    };
    Some((tokens.find(|token| token.kind() == opener)?, close))
}

/// `node` and all in it, in source order.
pub(crate) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    iter::once(node).chain(iter::from_fn(move || {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return None;
                }
            }
        }
        Some(cursor.node())
    }))
}

/// Whether the grammar failed at `node` itself, not just somewhere inside it.
pub(crate) fn is_source_of_error(node: Node<'_>) -> bool {
    // The parser may make up a token that the tree hides, so that only its parent shows the error.
    node.is_error()
        || node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error())
}

/// Whether the parser made up the brace that closes `node`. The one that was lost may be any within.
pub(crate) fn is_unclosed(node: Node<'_>) -> bool {
    node.has_error()
        && node
            .children(&mut node.walk())
            .last()
            .is_some_and(|it| it.is_missing() && it.kind() == "}")
}
