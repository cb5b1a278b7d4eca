//! Stubs for Rust. A value is made from the way that the return type is written.

use tree_sitter::Node;

use crate::code::{CheatPatterns, Editing, FunctionEntry, Switching, field_text, parts, text_of};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over,
    throw: r#"panic!("stub");"#,
    trace: "extern crate std as stub_std; static ONCE: stub_std::sync::Once = stub_std::sync::Once::new(); ONCE.call_once(|| drop(stub_std::fs::write(PATH, \"\")));",
    complete: |text, _| text,
    switching: Some(Switching {
        is_on: r#"{ extern crate std as stub_std; stub_std::env::var_os("NAME") }.is_some()"#,
        after_if: "",
        // Parentheses around it would often draw a warning, which a project may deny.
        choose: Some(|on, wrong, right| {
            format!("Some(if {on} {{ {wrong} }} else {{ {right} }}).unwrap()")
        }),
        fixed_by: &["const ", "static "],
    }),
    substitutes: "",
    tolerates_errors: false,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"cfg!\((not\()?test\b|#\[cfg\(not\(test\)|"(NEXTEST|RUST_TEST_)"#,
        patches_results: r"macro_rules!\s*assert(_eq|_ne)?\s*\{|exit\(0\)",
    },
};

/// A type with more levels than this is taken as one whose values are not known.
const MAX_TYPE_DEPTH: usize = 8;

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    let body = node.child_by_field_name("body").filter(|_| node.kind() == "function_item")?;
    let returned = node.child_by_field_name("return_type");
    let values = returned.map_or_else(|| vec!["()".to_owned()], |it| values(it, source, 0));
    let returns_nothing = values == ["()"];
    let head = &source[node.start_byte()..body.start_byte()];
    let is_result = returned.is_some_and(|it| text_of(it, source).contains("Result"));
    // A test that asks only for success would notice nothing but an error.
    let lacks_error = is_result && !values.iter().any(|it| it.starts_with("Err"));
    let guess =
        if is_result { "return Ok(Default::default());" } else { "return Default::default();" };
    Some(FunctionEntry {
        name: field_text(node, "name", source).map(str::to_owned),
        at: body.start_byte() + 1,
        around: (" if true { ".to_owned(), " }".to_owned()),
        has_wrong_value: returns_nothing || values.len() > 1 && !lacks_error,
        guess: values.is_empty().then_some(guess),
        returns: values.iter().map(|value| format!("return {value};")).collect(),
        is_constant: head.split_whitespace().take_while(|it| *it != "fn").any(|it| it == "const"),
        ..FunctionEntry::default()
    })
}

/// Up to three different values of a type, the emptiest first.
fn values(of_type: Node<'_>, source: &str, depth: usize) -> Vec<String> {
    let both = |first: &str, second: &str| vec![first.to_owned(), second.to_owned()];
    let inner = |node: Option<&Node<'_>>| match node {
        Some(node) if depth < MAX_TYPE_DEPTH => values(*node, source, depth + 1),
        _ => Vec::new(),
    };
    let text = text_of(of_type, source);
    match (of_type.kind(), text) {
        ("unit_type", _) => vec!["()".to_owned()],
        (_, "bool") => both("false", "true"),
        (_, "char") => both("' '", "'x'"),
        (_, "f32" | "f64") => both("0.0", "1.0"),
        (_, "String") => both(r#""".into()"#, r#""stub".into()"#),
        (_, "fmt::Result" | "std::fmt::Result" | "core::fmt::Result") => {
            both("Ok(())", "Err(core::fmt::Error)")
        }
        ("primitive_type", _) => both("0", "1"),
        ("reference_type", _) if text.ends_with("str") && !text.contains("mut ") => {
            both(r#""""#, r#""stub""#)
        }
        ("tuple_type", _) => {
            let fields: Vec<_> = parts(of_type).iter().map(|field| inner(Some(field))).collect();
            let tuple = |pick: fn(&Vec<String>) -> Option<&String>| {
                let picked: Option<Vec<_>> = fields.iter().map(|it| pick(it).cloned()).collect();
                Some(format!("({},)", picked?.join(", ")))
            };
            let mut tuples: Vec<_> =
                [tuple(|it| it.first()), tuple(|it| it.last())].into_iter().flatten().collect();
            tuples.dedup();
            tuples
        }
        ("generic_type", _) => {
            let arguments =
                of_type.child_by_field_name("type_arguments").map(parts).unwrap_or_default();
            let name = field_text(of_type, "type", source).and_then(|it| it.rsplit("::").next());
            let content = inner(arguments.first());
            let empty_and_full = |empty: &str, full: fn(&String) -> String| {
                [empty.to_owned()].into_iter().chain(content.last().map(full)).collect()
            };
            match name.unwrap_or_default() {
                "Option" => empty_and_full("None", |it| format!("Some({it})")),
                "Vec" => empty_and_full("Vec::new()", |it| format!("[{it}].into()")),
                "Box" => content.iter().map(|it| format!("Box::new({it})")).collect(),
                "Result" => {
                    let error = inner(arguments.get(1)).pop().map(|it| format!("Err({it})"));
                    content.iter().map(|it| format!("Ok({it})")).chain(error).collect()
                }
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

fn is_passed_over(node: Node<'_>, source: &str) -> bool {
    let is_for_tests = |attribute: Node<'_>| {
        let text = text_of(attribute, source);
        ["cfg(test)", "cfg(all(test", "test]", "test("].iter().any(|it| text.contains(it))
    };
    match node.kind() {
        "use_declaration" | "extern_crate_declaration" => true,
        "attribute_item" => {
            is_for_tests(node)
                || node.next_named_sibling().is_some_and(|it| it.kind() == "function_item")
        }
        "mod_item" if node.child_by_field_name("body").is_none() => true,
        kind if kind.ends_with("_item") => {
            let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
            let is_attached =
                |it: &Node<'_>| it.kind() == "attribute_item" || it.kind().contains("comment");
            before
                .take_while(is_attached)
                .any(|it| it.kind() == "attribute_item" && is_for_tests(it))
        }
        _ => false,
    }
}
