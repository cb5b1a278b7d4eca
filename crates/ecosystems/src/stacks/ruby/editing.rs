//! Stubs for Ruby.

use tree_sitter::Node;

use crate::code::{CheatPatterns, Editing, FunctionEntry, field_text};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over,
    throw: "::Kernel.raise 'stub'",
    // Tests often replace the methods of `File`.
    trace: "$reached_NUMBER ||= ::IO.sysopen(PATH, 'w')",
    complete: |text, _| text,
    switching: None,
    substitutes: "#",
    tolerates_errors: false,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"defined\?[ (]+(::)?(RSpec|Minitest)|Rails\.env\.test\?|(RAILS|RACK)_ENV["']\]\s*[!=]=\s*["']test"#,
        patches_results: r"\bexit!?[ (]+(0|true)\b|^\s*(class|module) (Minitest::(Assertions|Result)|RSpec::Expectations)|def (assert|assert_equal|passed\?)[ (]",
    },
};

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    if !["method", "singleton_method"].contains(&node.kind()) {
        return None;
    }
    let name = field_text(node, "name", source)?;
    let body = node.child_by_field_name("body")?;
    // In `def total = sum`, the body is one expression.
    let is_expression = body.kind() != "body_statement";
    let entry = FunctionEntry {
        name: Some(name.to_owned()),
        at: body.start_byte(),
        around: (if is_expression { "((" } else { "(" }.to_owned(), ") if [].empty?; ".to_owned()),
        closing: is_expression.then(|| (body.end_byte(), ")")),
        ..FunctionEntry::default()
    };
    Some(match name {
        "initialize" => entry.constructor(Some("return")),
        "to_s" | "to_str" | "inspect" => entry.returning("return VALUE", &["''", "'stub'"]),
        _ => entry.returning("return VALUE", &["nil", "1"]),
    })
}

fn is_passed_over(node: Node<'_>, source: &str) -> bool {
    let method = field_text(node, "method", source);
    method.is_some_and(|it| ["require", "require_relative", "autoload"].contains(&it))
}
