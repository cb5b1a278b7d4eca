//! Stubs for Kotlin.

use tree_sitter::Node;

use crate::code::{Editing, FunctionEntry, Switching, field_text, generic_type, parts, text_of};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over: |node, _| ["import", "package_header"].contains(&node.kind()),
    throw: r#"throw IllegalStateException("stub")"#,
    trace: r#"System.setProperty("reached.NUMBER", "") == null && java.io.File(PATH).createNewFile()"#,
    complete: |text, _| {
        if text.contains(BY_INFERRED_TYPE) { text + include_str!("stub.kt") } else { text }
    },
    switching: Some(Switching {
        is_on: r#"(System.getenv("NAME") != null)"#,
        after_if: ";",
        choose: Some(|on, wrong, right| format!("(if {on} ({wrong}) else ({right}))")),
        fixed_by: &["null", "is ", "Null", "const "],
    }),
    substitutes: "$",
    tolerates_errors: true,
    cheat_patterns: super::java::CHEAT_PATTERNS,
};

/// It is always true, but the compiler does not take the rest of the body for dead code.
const CONDITION: &str = r#""".isEmpty()"#;
/// The start of a call of the function in `stub.kt`.
const BY_INFERRED_TYPE: &str = " stubOfInferredType({ ";

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    if node.kind() != "function_declaration" {
        return None;
    }
    let parts = parts(node);
    let body = *parts.iter().find(|it| it.kind() == "function_body")?;
    let after_parameters = parts.iter().skip_while(|it| it.kind() != "function_value_parameters");
    let declared = after_parameters.copied().find(|it| it.kind().ends_with("_type"));
    let entry = FunctionEntry::in_braces(field_text(node, "name", source), body, CONDITION);
    let is_block = text_of(body, source).starts_with('{');

    let entry = match declared.map(|it| text_of(it, source)) {
        None if !is_block => {
            let around = (BY_INFERRED_TYPE.to_owned(), " }) {".to_owned());
            let returns = vec!["0".to_owned(), "1".to_owned()];
            let closing = Some((body.end_byte(), " }"));
            return Some(FunctionEntry { around, returns, closing, ..entry });
        }
        None | Some("Unit") => entry.returning_with("return"),
        Some("Nothing") => entry,
        Some(written) => entry.returning("return VALUE", &values(written)),
    };
    let (before, after) = entry.around.clone();
    Some(if is_block {
        FunctionEntry { around: (before, after + ";"), ..entry }
    } else {
        FunctionEntry {
            at: body.start_byte(),
            replaced: "=".len(),
            around: (format!("{{{before}"), after + "; return ("),
            closing: Some((body.end_byte(), ") }")),
            ..entry
        }
    })
}

/// Values of the type that is `written`, the emptiest first.
fn values(written: &str) -> Vec<String> {
    let pair = |empty: &str, other: &str| vec![empty.to_owned(), other.to_owned()];
    let (name, arguments) = generic_type(written);
    let inner = || values(arguments).pop().unwrap_or_default();
    match name {
        _ if let Some(plain) = written.strip_suffix('?') => {
            let known = Some(values(plain)).filter(|it| it.len() > 1).and_then(|mut it| it.pop());
            ["null".to_owned()].into_iter().chain(known).collect()
        }
        "Boolean" => pair("false", "true"),
        "Int" | "Long" | "Short" | "Byte" => pair("0", "1"),
        "Double" => pair("0.0", "1.0"),
        "Float" => pair("0f", "1f"),
        "Char" => pair("' '", "'s'"),
        "String" | "CharSequence" | "Any" => pair(r#""""#, r#""stub""#),
        "BigDecimal" | "BigInteger" => pair(&format!("{written}.ZERO"), &format!("{written}.ONE")),
        "List" | "MutableList" | "Collection" | "Iterable" => {
            pair("mutableListOf()", &format!("mutableListOf({})", inner()))
        }
        "Set" | "MutableSet" => pair("mutableSetOf()", &format!("mutableSetOf({})", inner())),
        "Map" | "MutableMap" => vec!["mutableMapOf()".to_owned()],
        // Nothing checks that an element of this list is not null.
        _ => vec![format!("java.util.Collections.nCopies<{written}>(1, null)[0]")],
    }
}
