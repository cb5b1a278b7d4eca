//! Stubs for PHP.

use tree_sitter::Node;

use crate::code::{CheatPatterns, Editing, FunctionEntry, field_text, has_own};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over: |node, _| node.kind() == "namespace_use_declaration",
    throw: r"throw new \Error('stub');",
    trace: r"static $reached = false; $reached = $reached || \touch(PATH);",
    complete: |text, _| text,
    switching: None,
    substitutes: "$",
    tolerates_errors: false,
    cheat_patterns: CheatPatterns {
        asks_for_test: r"PHPUNIT_COMPOSER_INSTALL|__PHPUNIT_PHAR__|runningUnitTests\(|class_exists\([^)]*PHPUnit",
        patches_results: r"\b(exit|die)\(0?\)|function (onNotSuccessfulTest|runBare)\b",
    },
};

const FUNCTIONS: &[&str] = &["function_definition", "method_declaration", "anonymous_function"];
/// Returns an object of the class `VALUE` that has no state. For a type of which none can be made,
/// such as an interface, the function does its work.
const EMPTY_OBJECT: &str = r"try { return (new \ReflectionClass(VALUE::class))->newInstanceWithoutConstructor(); } catch (\Throwable $stub) {}";

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    let body = node.child_by_field_name("body").filter(|_| FUNCTIONS.contains(&node.kind()))?;
    let name = field_text(node, "name", source);
    let entry = FunctionEntry::in_braces(name, body, "true");
    let implied = if name == Some("__toString") { "string" } else { "mixed" };
    let declared = field_text(node, "return_type", source).unwrap_or(implied).to_lowercase();
    Some(match declared.as_str() {
        _ if has_own(body, "yield_expression", FUNCTIONS) => {
            entry.returning("VALUE", &["return;", "yield 1; return;"])
        }
        _ if name == Some("__construct") => entry.constructor(Some("return;")),
        "void" => entry.returning_with("return;"),
        _ if declared == "never" || declared.contains(['&', '(']) => entry,
        _ if values(&declared).is_empty() && !declared.contains('|') => {
            let class = field_text(node, "return_type", source)?;
            entry.returning(EMPTY_OBJECT, &[class])
        }
        _ => entry.returning("return VALUE;", &values(&declared)),
    })
}

/// Values of the type that is `written`. PHP throws at any other, which would fail every test that
/// only calls the function.
fn values(written: &str) -> Vec<&'static str> {
    let of_one = |name: &str| -> &'static [&'static str] {
        match name.trim() {
            "mixed" => &["null", "1"],
            "null" => &["null"],
            "false" => &["false"],
            "bool" => &["false", "true"],
            "int" | "float" => &["0", "1"],
            "string" => &["''", "'stub'"],
            "array" | "iterable" => &["[]", "[1]"],
            "self" | "static" => {
                &[r"(new \ReflectionClass(static::class))->newInstanceWithoutConstructor()"]
            }
            _ => &[],
        }
    };
    let union = written.replace('?', "null|");
    union.split('|').flat_map(of_one).copied().collect()
}
