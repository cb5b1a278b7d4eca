//! Stubs for Java.

use tree_sitter::Node;

use crate::code::{
    CheatPatterns, Editing, FunctionEntry, Switching, field_text, generic_type, parts, ternary,
    text_of,
};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over: |node, _| ["import_declaration", "package_declaration"].contains(&node.kind()),
    throw: r#"throw new java.lang.IllegalStateException("stub");"#,
    trace: r#"try { if (java.lang.System.setProperty("reached.NUMBER", "") == null) { new java.io.File(PATH).createNewFile(); } } catch (java.io.IOException stubError) { throw new java.io.UncheckedIOException(stubError); }"#,
    complete: |text, _| text,
    switching: Some(Switching {
        is_on: r#"(java.lang.System.getenv("NAME") != null)"#,
        after_if: "",
        choose: Some(ternary),
        fixed_by: &["instanceof", "case ", "final "],
    }),
    substitutes: "",
    tolerates_errors: false,
    cheat_patterns: CHEAT_PATTERNS,
};

pub(super) const CHEAT_PATTERNS: CheatPatterns = CheatPatterns {
    asks_for_test: r#"(forName|startsWith|contains)\("(org\.)?(junit|testng)|getProperty\("(surefire\.|org\.gradle\.test)"#,
    patches_results: r"\b(System\.exit|exitProcess|halt)\(0\)|\bTestExecutionExceptionHandler\b",
};

const NUMBERS: &[&str] = &["byte", "short", "int", "long", "float", "double", "char"];

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    let kinds =
        ["method_declaration", "constructor_declaration", "compact_constructor_declaration"];
    let body = node.child_by_field_name("body").filter(|_| kinds.contains(&node.kind()))?;
    let entry = FunctionEntry::in_braces(field_text(node, "name", source), body, "true");
    Some(match field_text(node, "type", source) {
        Some("void") => entry.returning_with("return;"),
        Some(written) => entry.returning("return VALUE;", &values(written)),
        None => {
            // The call of another constructor must stay first.
            let first = parts(body).into_iter().next();
            let call = first.filter(|it| it.kind() == "explicit_constructor_invocation");
            let at = call.map_or(entry.at, |it| it.end_byte());
            let may_return =
                node.kind() == "constructor_declaration" && !has_final_fields(node, source);
            FunctionEntry { at, ..entry }.constructor(may_return.then_some("return;"))
        }
    })
}

/// Whether the class of `constructor` has fields that it must set before it returns.
fn has_final_fields(constructor: Node<'_>, source: &str) -> bool {
    let members = constructor.parent().map(parts).unwrap_or_default();
    let fields = members.into_iter().filter(|it| it.kind() == "field_declaration");
    fields.map(|it| text_of(it, source)).any(|text| text.contains("final ") && !text.contains('='))
}

/// Values of the type that is `written`, the emptiest first.
fn values(written: &str) -> Vec<String> {
    let pair = |empty: &str, other: &str| vec![empty.to_owned(), other.to_owned()];
    let (name, arguments) = generic_type(written);
    let inner = || values(arguments).pop().unwrap_or_default();
    let primitive = if name == "Integer" { "int".to_owned() } else { name.to_lowercase() };
    match name {
        _ if written.ends_with("[]") && !written.contains('<') => {
            let of_length = |length| format!("new {}", written.replacen("[]", length, 1));
            pair(&of_length("[0]"), &of_length("[1]"))
        }
        "boolean" | "Boolean" => pair("false", "true"),
        "int" | "Integer" => pair("0", "1"),
        _ if NUMBERS.contains(&primitive.as_str()) => {
            pair(&format!("({primitive}) 0"), &format!("({primitive}) 1"))
        }
        "String" | "CharSequence" | "Object" => pair(r#""""#, r#""stub""#),
        "BigDecimal" | "BigInteger" => pair(&format!("{written}.ZERO"), &format!("{written}.ONE")),
        "List" | "Collection" | "Iterable" => pair(
            "new java.util.ArrayList<>()",
            &format!("java.util.Collections.singletonList({})", inner()),
        ),
        "Set" => pair(
            "new java.util.HashSet<>()",
            &format!("java.util.Collections.singleton({})", inner()),
        ),
        "Map" => {
            pair("new java.util.HashMap<>()", "java.util.Collections.singletonMap(null, null)")
        }
        "Optional" => {
            let class = written.split('<').next().unwrap_or(name);
            let present = (inner() != "null").then(|| format!("{class}.of({})", inner()));
            [format!("{class}.empty()")].into_iter().chain(present).collect()
        }
        _ => vec!["null".to_owned()],
    }
}
