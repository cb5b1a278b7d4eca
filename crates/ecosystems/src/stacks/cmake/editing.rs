//! Stubs for C and C++.

use std::iter::successors;

use tree_sitter::Node;

use crate::code::{
    CheatPatterns, Editing, FunctionEntry, Switching, field_text, generic_type, parts, ternary,
    text_of,
};

pub(super) const CPP: Editing = Editing {
    entry: |node, source| entry(node, source, "return {};"),
    is_passed_over,
    // Exceptions may be switched off.
    throw: "__builtin_abort();",
    trace: "static int stub_file; if (!stub_file) { stub_file = stub_create(PATH, 0644); }",
    complete: |text, traced| {
        let declaration = if traced.is_empty() { "" } else { DECLARATIONS };
        format!("{declaration}{}", text.trim_start_matches('\u{FEFF}'))
    },
    switching: Some(Switching {
        is_on: r#"(stub_getenv("NAME"))"#,
        after_if: "",
        choose: Some(ternary),
        fixed_by: &["const", "static", "case ", "<<", "#"],
    }),
    substitutes: "",
    // The grammar fails on many macros.
    tolerates_errors: true,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"getenv\("(GTEST_|CTEST_)|UnitTest::GetInstance"#,
        patches_results: r"#\s*(define|undef)\s+((EXPECT|ASSERT)_(EQ|NE|TRUE|FALSE)|REQUIRE|CHECK)\b",
    },
};

pub(super) const C: Editing =
    Editing { entry: |node, source| entry(node, source, "return 0;"), ..CPP };

/// Declares the C library's `creat` and `getenv`. A header in their place would come before the
/// file's own definitions, such as `_GNU_SOURCE`.
const DECLARATIONS: &str = r#"#ifndef stub_symbol
#ifdef __APPLE__
#define stub_symbol(name) __asm__("_" name)
#else
#define stub_symbol(name) __asm__(name)
#endif
int stub_create(const char *, unsigned) stub_symbol("creat");
char *stub_getenv(const char *) stub_symbol("getenv");
#endif
"#;

/// `guess` is the statement that returns a value of the most types.
fn entry(node: Node<'_>, source: &str, guess: &'static str) -> Option<FunctionEntry> {
    let body = node
        .child_by_field_name("body")
        .filter(|it| node.kind() == "function_definition" && it.kind() == "compound_statement")?;
    let declarators = declarators(node);
    let at = declarators.iter().position(|it| it.kind() == "function_declarator")?;
    let name = field_text(declarators[at], "declarator", source)?.rsplit("::").next();
    let trailing =
        parts(declarators[at]).into_iter().find(|it| it.kind() == "trailing_return_type");
    let declared = trailing.map(|it| text_of(it, source).trim_start_matches(['-', '>', ' ']));
    let declared = declared.or(field_text(node, "type", source));
    let head = &source[node.start_byte()..body.start_byte()];

    // The old body becomes a block of its own, since old C allows no declaration after a statement.
    let entry = FunctionEntry {
        name: name.map(str::to_owned),
        at: body.start_byte(),
        around: ("{ if (1) { ".to_owned(), " } ".to_owned()),
        closing: Some((body.end_byte(), " }")),
        is_constant: ["constexpr", "consteval", "CONSTEXPR"].iter().any(|it| head.contains(it)),
        ..FunctionEntry::default()
    };
    let indirection: Vec<_> = declarators[..at].iter().map(Node::kind).collect();
    let values: &[&str] = match (generic_type(declared.unwrap_or("void")).0, &indirection[..]) {
        _ if declared.is_none() => return Some(entry.constructor(Some("return;"))),
        ("void", []) => return Some(entry.returning_with("return;")),
        ("char", ["pointer_declarator"]) if head.contains("const char") => &[r#""""#, r#""stub""#],
        ("char", ["pointer_declarator"]) => {
            &[r#"__builtin_strdup("")"#, r#"__builtin_strdup("stub")"#]
        }
        (_, ["pointer_declarator", ..]) => &["0"],
        (_, [_, ..]) => &[],
        ("string" | "string_view", _) => &[r#""""#, r#""stub""#],
        ("vector" | "list" | "deque", _) => &["{}", "{{}, {}, {}}"],
        (name, _) if is_number(name) => &["0", "1"],
        _ => return Some(FunctionEntry { guess: Some(guess), ..entry }),
    };
    Some(entry.returning("return VALUE;", values))
}

/// The declarators of a declaration, from the outermost. That of a reference has no field.
fn declarators(node: Node<'_>) -> Vec<Node<'_>> {
    let first = node.child_by_field_name("declarator");
    successors(first, |it| match it.kind() {
        "reference_declarator" => it.named_child(0),
        _ => it.child_by_field_name("declarator"),
    })
    .collect()
}

fn is_number(name: &str) -> bool {
    const WORDS: &[&str] = &[
        "bool", "char", "short", "int", "uint", "long", "unsigned", "float", "double", "size",
        "ssize",
    ];
    let last = name.rsplit(' ').next().unwrap_or(name).trim_end_matches("_t");
    WORDS.contains(&last.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// A prototype only announces a function, as an import does.
fn is_passed_over(node: Node<'_>, _: &str) -> bool {
    let is_prototype = || {
        let has_parameters = declarators(node).iter().any(|it| it.kind() == "function_declarator");
        has_parameters && node.child_by_field_name("default_value").is_none()
    };
    node.kind() == "preproc_include"
        || ["declaration", "field_declaration"].contains(&node.kind()) && is_prototype()
}
