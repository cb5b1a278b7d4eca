//! Stubs for Go.

use tree_sitter::Node;

use crate::code::{CheatPatterns, Editing, FunctionEntry, Switching, field_text, parts, text_of};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over: |node, _| node.kind() == "import_declaration",
    throw: r#"panic("stub")"#,
    trace: "stubOnceNUMBER.Do(func() { stubos.WriteFile(PATH, nil, 0644) })",
    complete,
    switching: Some(Switching {
        is_on: r#"stubos.Getenv("NAME") != """#,
        after_if: ";",
        choose: Some(|on, wrong, right| format!("({on} && ({wrong}) || !({on}) && ({right}))")),
        fixed_by: &["const "],
    }),
    substitutes: "",
    tolerates_errors: false,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"testing\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\[0\].*"\.test""#,
        patches_results: r"os\.Exit\(0\)",
    },
};

const NUMBERS: &[&str] = &["int", "uint", "float", "byte", "rune", "time.Duration"];

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    let is_function =
        ["function_declaration", "method_declaration", "func_literal"].contains(&node.kind());
    let body = node.child_by_field_name("body").filter(|_| is_function)?;
    let types =
        node.child_by_field_name("result").map(|it| result_types(it, source)).unwrap_or_default();
    let statement = |values: Vec<String>| format!("return {}", values.join(", "));
    let zeros = statement(types.iter().map(|it| zero(it)).collect());
    let others = statement(types.iter().map(|it| other(it).unwrap_or_else(|| zero(it))).collect());
    Some(FunctionEntry {
        name: field_text(node, "name", source).map(str::to_owned),
        at: body.start_byte() + 1,
        around: (" if true { ".to_owned(), " };".to_owned()),
        has_wrong_value: types.is_empty() || zeros != others,
        returns: vec![zeros, others],
        ..FunctionEntry::default()
    })
}

/// The type of each result. In `(a, b int)` that is `int` twice.
fn result_types<'a>(result: Node<'_>, source: &'a str) -> Vec<&'a str> {
    if result.kind() != "parameter_list" {
        return vec![text_of(result, source)];
    }
    let of_group = |group: Node<'_>| {
        let names = group.children_by_field_name("name", &mut group.walk()).count();
        vec![field_text(group, "type", source).unwrap_or_default(); names.max(1)]
    };
    parts(result).into_iter().flat_map(of_group).collect()
}

fn zero(of_type: &str) -> String {
    format!("*new({of_type})")
}

/// A value other than the zero one, if the type's name shows how to write it.
fn other(of_type: &str) -> Option<String> {
    Some(match of_type {
        "bool" => "true".to_owned(),
        "string" => r#""stub""#.to_owned(),
        "error" => "stubos.ErrInvalid".to_owned(),
        "any" | "interface{}" => "1".to_owned(),
        _ if NUMBERS.contains(&of_type.trim_end_matches(|c: char| c.is_ascii_digit())) => {
            "1".to_owned()
        }
        _ if of_type.starts_with("[]") => format!("make({of_type}, 1)"),
        _ => format!("new({})", of_type.strip_prefix('*')?),
    })
}

/// Imports must come directly after the package's name, and must be used.
fn complete(text: String, traced: &[usize]) -> String {
    let mut completed = String::new();
    let mut lines = text.split_inclusive('\n');
    for line in lines.by_ref() {
        completed += line;
        if line.starts_with("package ") {
            break;
        }
    }
    completed += "import (stubos \"os\"; stubsync \"sync\")\n";
    completed.extend(lines);
    completed += "\nvar _, _ = stubos.ErrInvalid, stubsync.NewCond\n";
    completed.extend(traced.iter().map(|number| format!("var stubOnce{number} stubsync.Once\n")));
    completed
}
