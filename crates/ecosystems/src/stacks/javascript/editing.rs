//! Stubs for JavaScript and TypeScript.

use tree_sitter::Node;

use crate::code::{CheatPatterns, Editing, FunctionEntry, field_text, text_of};

pub(super) const JAVASCRIPT: Editing = Editing {
    entry: |node, source| entry(node, source, ""),
    is_passed_over,
    throw: "throw new Error('stub');",
    // A browser has no `process`, and then nothing is traced.
    trace: "try { const p = globalThis.process; if (!p._rNUMBER) { p.getBuiltinModule('fs').writeFileSync(PATH, ''); p._rNUMBER = true; } } catch (_) {}",
    complete: |text, _| text,
    switching: None,
    substitutes: "",
    tolerates_errors: false,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|(NODE_ENV|env\.MODE)\s*[!=]==?\s*["'`]test|typeof\s+(global(This)?\.)?(jest|vi|describe|it|expect)\s*[!=]=|argv.*["'/](mocha|jest|vitest|--test)"#,
        patches_results: r"\b(assert\.\w+|global(This)?\.(assert|test|it))\s*=[^=>]|process\.(exit\(0?\)|exitCode\s*=\s*0)|\b(mock\.method|spyOn|stub)\(assert\b",
    },
};

/// `never` leaves the types that other files infer as they are, and the edited file is not checked.
pub(super) const TYPESCRIPT: Editing = Editing {
    entry: |node, source| entry(node, source, " as never"),
    complete: |text, _| match text.split_once('\n') {
        Some((first, rest)) if first.starts_with("#!") => {
            format!("{first}\n// @ts-nocheck\n{rest}")
        }
        _ => format!("// @ts-nocheck\n{text}"),
    },
    ..JAVASCRIPT
};

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];
/// It is always true, but no compiler or linter takes the rest of the body for dead code.
const CONDITION: &str = "if ([].length === 0) { ";

fn entry(node: Node<'_>, source: &str, cast: &str) -> Option<FunctionEntry> {
    let body = node.child_by_field_name("body").filter(|_| FUNCTIONS.contains(&node.kind()))?;
    let name = field_text(node, "name", source).or_else(|| assigned_name(node, source));
    let is_setter = node.child(0).is_some_and(|it| it.kind() == "set");
    let returns = if is_setter || name == Some("constructor") {
        vec!["return;".to_owned()]
    } else if node.children(&mut node.walk()).any(|it| it.kind() == "*") {
        vec!["return;".to_owned(), format!("yield 1{cast}; return;")]
    } else {
        ["undefined", "1"].map(|value| format!("return {value}{cast};")).into()
    };
    let entry = FunctionEntry {
        name: name.map(str::to_owned),
        returns,
        has_wrong_value: true,
        is_constructor: name == Some("constructor"),
        ..FunctionEntry::default()
    };
    Some(if body.kind() == "statement_block" {
        FunctionEntry {
            at: body.start_byte() + 1,
            around: (format!(" {CONDITION}"), " }".to_owned()),
            ..entry
        }
    } else {
        let around = (format!("{{ {CONDITION}"), " } return (".to_owned());
        FunctionEntry {
            at: body.start_byte(),
            around,
            closing: Some((body.end_byte(), "); }")),
            ..entry
        }
    })
}

/// The name in `const total = () => {}`, `exports.total = function () {}` or `{ total: () => {} }`.
fn assigned_name<'a>(node: Node<'_>, source: &'a str) -> Option<&'a str> {
    let parent = node.parent()?;
    let mut fields = ["name", "left", "key", "property"].into_iter();
    let target = fields.find_map(|field| field_text(parent, field, source))?;
    let assigns = ["variable_declarator", "assignment_expression", "pair"].contains(&parent.kind())
        || parent.kind().ends_with("field_definition");
    target.rsplit('.').next().filter(|_| assigns)
}

/// Types are left out too, since no test can run one.
fn is_passed_over(node: Node<'_>, source: &str) -> bool {
    match node.kind() {
        "import_statement"
        | "export_clause"
        | "interface_declaration"
        | "type_alias_declaration" => true,
        "lexical_declaration" => {
            text_of(node, source).lines().next().is_some_and(|it| it.contains("= require("))
        }
        // `module.exports = { add, halve }` only lists names, as an `export` clause does.
        "expression_statement" => {
            let value = text_of(node, source)
                .split_once('=')
                .filter(|(target, _)| target.contains("exports"));
            let is_name_or_mark =
                |c: char| c.is_alphabetic() || c.is_whitespace() || "_${},;".contains(c);
            value.is_some_and(|(_, it)| {
                it.chars().all(is_name_or_mark) && !it.contains("true") && !it.contains("false")
            })
        }
        _ => false,
    }
}
