//! Stubs for C#.

use tree_sitter::Node;

use crate::code::{
    CheatPatterns, Editing, FunctionEntry, Switching, field_text, generic_type, has_own, parts,
    ternary, text_of,
};

pub(super) const EDITING: Editing = Editing {
    entry,
    is_passed_over: |node, _| node.kind() == "using_directive",
    throw: r#"throw new global::System.InvalidOperationException("stub");"#,
    trace: r#"if (!global::System.AppContext.TryGetSwitch("reached.NUMBER", out _)) { global::System.AppContext.SetSwitch("reached.NUMBER", true); global::System.IO.File.WriteAllText(PATH, ""); }"#,
    // Many projects make errors of warnings.
    complete: |text, _| format!("#pragma warning disable\n{}", text.trim_start_matches('\u{FEFF}')),
    switching: Some(Switching {
        is_on: r#"(global::System.Environment.GetEnvironmentVariable("NAME") != null)"#,
        after_if: "",
        choose: Some(ternary),
        fixed_by: &[" is ", "out ", "const ", "=>"],
    }),
    substitutes: "",
    // The grammar fails on an `#if` in the middle of a declaration.
    tolerates_errors: true,
    cheat_patterns: CheatPatterns {
        asks_for_test: r#"(?i)(StartsWith|Contains)\("(xunit|nunit|testhost|Microsoft\.(TestPlatform|VisualStudio\.Test))"#,
        patches_results: r"Environment\.Exit\(0\)",
    },
};

const FUNCTIONS: &[&str] = &[
    "method_declaration",
    "constructor_declaration",
    "operator_declaration",
    "property_declaration",
    "accessor_declaration",
];
const NUMBERS: &[&str] = &[
    "int", "uint", "long", "ulong", "short", "ushort", "byte", "sbyte", "float", "double",
    "decimal",
];
const LISTS: &[&str] =
    &["List", "IList", "ICollection", "IEnumerable", "IReadOnlyList", "IReadOnlyCollection"];

fn entry(node: Node<'_>, source: &str) -> Option<FunctionEntry> {
    if !FUNCTIONS.contains(&node.kind()) {
        return None;
    }
    let is_body = |it: &Node<'_>| ["block", "arrow_expression_clause"].contains(&it.kind());
    let body = parts(node).into_iter().find(is_body)?;
    let is_accessor = node.kind() == "accessor_declaration";
    let declaration = if is_accessor { node.parent()?.parent()? } else { node };
    let field = |name| field_text(declaration, name, source);
    let is_setter = is_accessor && !node.children(&mut node.walk()).any(|it| it.kind() == "get");
    let declared = field("returns").or(field("type")).filter(|_| !is_setter).unwrap_or("void");
    let is_async = parts(node).iter().any(|it| text_of(*it, source) == "async");
    let given = match generic_type(declared) {
        (_, "") if is_async => "void",
        (_, awaited) if is_async => awaited,
        _ => declared,
    };

    let name = field("name").or(field("operator")).unwrap_or("this");
    let entry = FunctionEntry::in_braces(Some(name), body, "true");
    let outs = out_parameters(node, source);
    let mut entry = match given {
        _ if has_own(body, "yield_statement", &["local_function_statement"]) => {
            entry.returning("VALUE", &["yield break;", "yield return default; yield break;"])
        }
        _ if node.kind() == "constructor_declaration" => entry.constructor(Some("return;")),
        "void" => entry.returning_with(&format!("{outs}return;")),
        "Task" => entry.returning_with("return Task.CompletedTask;"),
        _ if given.starts_with("ref ") => entry,
        _ => entry.returning(&format!("{outs}return VALUE;"), &values(given)),
    };
    if body.kind() == "arrow_expression_clause" {
        // The semicolon after the expression stays, and the new block ends after it.
        let is_property = node.kind() == "property_declaration";
        let is_statement = given == "void" || parts(body).first()?.kind() == "throw_expression";
        entry.at = body.start_byte();
        entry.replaced = "=>".len();
        entry.around.0.insert_str(0, if is_property { "{ get {" } else { "{" });
        entry.around.1 += if is_statement { "" } else { "return " };
        entry.closing = Some((node.end_byte(), if is_property { " } }" } else { " }" }));
    }
    Some(entry)
}

/// The statements that set the `out` parameters of `function`, without which it may not return.
fn out_parameters(function: Node<'_>, source: &str) -> String {
    let parameters = function.child_by_field_name("parameters").map(parts).unwrap_or_default();
    let is_out = |it: &Node<'_>| parts(*it).iter().any(|it| text_of(*it, source) == "out");
    let names =
        parameters.into_iter().filter(is_out).filter_map(|it| field_text(it, "name", source));
    names.map(|name| format!("{name} = default; ")).collect()
}

/// Values of the type that is `written`, the emptiest first.
fn values(written: &str) -> Vec<String> {
    let pair = |empty: &str, other: &str| vec![empty.to_owned(), other.to_owned()];
    let (name, arguments) = generic_type(written.trim_end_matches('?'));
    match name {
        "bool" => pair("false", "true"),
        "char" => pair("' '", "'s'"),
        "string" | "object" => pair(r#""""#, r#""stub""#),
        _ if NUMBERS.contains(&name) => pair("0", "1"),
        _ if let Some(element) = written.strip_suffix("[]").filter(|it| !it.contains('[')) => {
            pair(&format!("new {element}[0]"), &format!("new {element}[1]"))
        }
        _ if LISTS.contains(&name) && !arguments.is_empty() => {
            let list = format!("new global::System.Collections.Generic.List<{arguments}>()");
            pair(&list, &format!("{list} {{ default }}"))
        }
        "Task" => {
            let finished = |value: &String| format!("Task.FromResult<{arguments}>({value})");
            values(arguments).iter().map(finished).collect()
        }
        _ => vec!["default".to_owned()],
    }
}
