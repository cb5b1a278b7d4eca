//! Takes the tests and the code of one Rust file apart.

use std::ops::Range;
use std::sync::LazyLock;

use pitcrew_distiller::{Language, with_tree};
use regex::Regex;
use tree_sitter::{Node, Tree};

use crate::regex;

/// Modules that lie deeper keep the tests that they had.
const MAX_NESTING: usize = 16;

/// An attribute that makes an item a test, or compiles it for tests alone.
static FOR_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^#\[(?:cfg\([ \t\r\n]*(?:all\((?:[^()]*[ \n,])?)?test\b|(?:\w+::)*(?:rs)?test(?:_case)?\b)",
    )
});

/// One item of a module.
struct Item<'a> {
    /// It starts where the item before it ends. The comments above a test must go with the test,
    /// or a doc comment would be left with nothing to document.
    bytes: Range<usize>,
    is_for_tests: bool,
    /// Its name, if it is a module.
    module: Option<&'a str>,
    /// What is between its braces, if it is a module that has them.
    body: Option<Body<'a>>,
}

struct Body<'a> {
    bytes: Range<usize>,
    items: Vec<Item<'a>>,
}

/// The code of `old` with the test items of `new`. If either is too large to parse, this is `old`.
pub(super) fn splice(old: &str, new: &str) -> String {
    if !old.contains("test") && !new.contains("test") {
        return old.to_owned();
    }
    match (parse(old), parse(new)) {
        (Some(old_body), Some(new_body)) => splice_body(old, &old_body, new, &new_body),
        _ => old.to_owned(),
    }
}

/// The modules in files of their own that `source` has for tests alone.
pub(super) fn test_modules(source: &str) -> Vec<&str> {
    let body = source.contains("test").then(|| parse(source)).flatten();
    let items = body.into_iter().flat_map(|body| body.items);
    items.filter(|it| it.is_for_tests && it.body.is_none()).filter_map(|it| it.module).collect()
}

fn splice_body(old: &str, old_body: &Body<'_>, new: &str, new_body: &Body<'_>) -> String {
    let mut spliced = String::new();
    let mut copied_to = old_body.bytes.start;
    for item in &old_body.items {
        let is_same_module = |other: &&Item<'_>| !other.is_for_tests && other.module == item.module;
        if item.is_for_tests {
            spliced += &old[copied_to..item.bytes.start];
            copied_to = item.bytes.end;
        } else if let Some(old_inner) = &item.body
            && let Some(namesake) = new_body.items.iter().find(is_same_module)
            && let Some(new_inner) = &namesake.body
        {
            spliced += &old[copied_to..old_inner.bytes.start];
            spliced += &splice_body(old, old_inner, new, new_inner);
            copied_to = old_inner.bytes.end;
        }
    }
    spliced += &old[copied_to..old_body.bytes.end];
    for item in new_body.items.iter().filter(|item| item.is_for_tests) {
        spliced.extend(["\n", &new[item.bytes.clone()]]);
    }
    spliced
}

fn parse(source: &str) -> Option<Body<'_>> {
    let read = |tree: &Tree| body(source, tree.root_node(), 0..source.len(), 0);
    with_tree(Language::Rust, source, read).ok()
}

/// Reads the children of `parent` that lie within `bytes`.
fn body<'a>(source: &'a str, parent: Node<'_>, bytes: Range<usize>, depth: usize) -> Body<'a> {
    let text = |node: Node<'_>| source.get(node.byte_range()).unwrap_or_default();
    let mut items = Vec::<Item<'a>>::new();
    // A byte order mark must stay at the start of its file.
    let mut start = bytes.end - source[bytes.clone()].trim_start_matches('\u{FEFF}').len();
    let mut is_for_tests = false;
    for node in parent.named_children(&mut parent.walk()) {
        let end = node.end_byte().clamp(start, bytes.end);
        let documents_parent = node.child_by_field_name("inner").is_some();
        match (node.kind(), items.last_mut()) {
            ("line_comment" | "block_comment", _) if !documents_parent => continue,
            ("attribute_item", _) => {
                is_for_tests |= FOR_TESTS.is_match(text(node));
                continue;
            }
            // This is the semicolon after a macro call.
            ("empty_statement", Some(last)) => last.bytes.end = end,
            (kind, _) => {
                let field = |name| node.child_by_field_name(name).filter(|_| kind == "mod_item");
                let braces = field("body").filter(|it| text(*it).ends_with('}'));
                let inner = braces.map(|braces| {
                    let inside = braces.start_byte() + 1..braces.end_byte() - 1;
                    match depth < MAX_NESTING {
                        true => body(source, braces, inside, depth + 1),
                        false => Body { bytes: inside, items: Vec::new() },
                    }
                });
                let module = field("name").map(text);
                items.push(Item { bytes: start..end, is_for_tests, module, body: inner });
            }
        }
        start = end;
        is_for_tests = false;
    }
    Body { bytes, items }
}
