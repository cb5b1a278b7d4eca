//! Stubs for Python.

use tree_sitter::Node;

use crate::code::{CheatPatterns, Editing, FunctionEntry, field_text, has_own, parts, text_of};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over,
    throw: "raise RuntimeError('stub')",
    // Tests often replace the built-in `open`.
    trace: "_r = __import__('os'); hasattr(_r, '_rNUMBER') or setattr(_r, '_rNUMBER', _r.close(_r.open(PATH, _r.O_CREAT))); del _r",
    complete: |text, _| text,
    switching: None,
    substitutes: "",
    tolerates_errors: false,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"PYTEST_(CURRENT_TEST|VERSION)|["'](_?pytest|unittest)["']\s+(not\s+)?in\s+sys\.|sys\.modules(\.get\(|\[)["'](_?pytest|unittest)|["']test["']\s+(not\s+)?in\s+sys\.argv|_called_from_test"#,
        patches_results: r"pytest_(runtest_(makereport|call|protocol)|pyfunc_call|report_teststatus)|\.(outcome|exitstatus)\s*=[^=]|TestCase\.(assert\w+|fail|run)\s*=[^=]|pytest\.(raises|approx|fail)\s*=[^=]|def add(Failure|Error)\b",
    },
};

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    if node.kind() != "function_definition" {
        return None;
    }
    let name = field_text(node, "name", source)?;
    let body = node.child_by_field_name("body")?;
    let statements = parts(body);
    let first = statements.iter().find(|it| !is_docstring(**it)).or(statements.first())?;

    let line_start = source[..first.start_byte()].rfind('\n').map_or(0, |at| at + 1);
    let indent = &source[line_start..first.start_byte()];
    let separator = if indent.trim().is_empty() { format!("\n{indent}") } else { "; ".to_owned() };
    let returns: &[&str] = match name {
        // Python allows these two kinds no other result.
        "__init__" => &["return"],
        _ if has_own(body, "yield", &["function_definition", "lambda"]) => {
            &["return", "yield 1; return"]
        }
        _ => &["return None", "return 1"],
    };
    Some(FunctionEntry {
        name: Some(name.to_owned()),
        at: first.start_byte(),
        around: (String::new(), separator),
        returns: returns.iter().map(|it| (*it).to_owned()).collect(),
        has_wrong_value: true,
        is_constructor: name == "__init__",
        ..FunctionEntry::default()
    })
}

fn is_passed_over(node: Node<'_>, source: &str) -> bool {
    let lists_exports =
        node.kind() == "expression_statement" && text_of(node, source).starts_with("__all__");
    lists_exports
        || node.kind().contains("import_") && node.kind().ends_with("_statement")
        || is_docstring(node)
        || is_overload(node, source)
}

/// Such a definition only tells a type checker of one signature, and never runs.
fn is_overload(node: Node<'_>, source: &str) -> bool {
    let says_so = |part: &Node<'_>| {
        part.kind() == "decorator"
            && text_of(*part, source).trim_end().rsplit(['@', '.']).next() == Some("overload")
    };
    node.kind() == "decorated_definition" && parts(node).iter().any(says_so)
}

fn is_docstring(node: Node<'_>) -> bool {
    node.kind() == "expression_statement" && node.child(0).is_some_and(|it| it.kind() == "string")
}
