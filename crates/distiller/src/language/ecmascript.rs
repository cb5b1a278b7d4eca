//! What JavaScript and TypeScript share. One grammar extends the other, so one table serves both.

use tree_sitter::Node;

use crate::{
    SymbolKind::{self, Constant, Function, Module, Type},
    access::{Access, Header},
    grammar::{Child, Grammar, Names, NodeInContext, Role},
    syntax::{first_operand, text_of},
};

pub(super) const fn dialect(
    name: &'static str,
    extensions: &'static [&'static str],
    parser: fn() -> tree_sitter::Language,
) -> Grammar {
    Grammar {
        contents: &[Child::Field("body"), Child::Field("value"), Child::Field("right")],
        roles: ROLES,
        refine,
        names,
        access,
        ..Grammar::new(name, extensions, parser)
    }
}

const ROLES: &[(Role, &[&str])] = &[
    (Role::Comment, &["comment"]),
    (Role::Attribute, &["decorator"]),
    (Role::Signature, &["import_statement", "type_arguments", "object_type"]),
    (Role::Field, &["property_signature"]),
    (Role::Clause, &["call_signature", "construct_signature", "index_signature"]),
    (Role::Wrapper, &["export_statement", "ambient_declaration", "expression_statement"]),
    (Role::Wrapper, &["lexical_declaration", "variable_declaration"]),
    (Role::Wrapper, CASTS),
    (Role::Function, &["function_declaration", "generator_function_declaration"]),
    (Role::Function, &["function_signature", "method_definition"]),
    (Role::Function, &["method_signature", "abstract_method_signature"]),
    (Role::Closure, CLOSURES),
    (Role::Declaration(Type), &["type_alias_declaration", "enum_declaration"]),
    (Role::Scope(Type), &["class_declaration", "abstract_class_declaration"]),
    (Role::Scope(Type), &["interface_declaration"]),
    (Role::Scope(Module), &["internal_module", "module"]),
    (Role::Extension, &["class"]),
    (Role::Data, &["object", "array", "arguments", "string", "template_string", "jsx_element"]),
    (Role::Block, &["statement_block", "switch_body"]),
];

const CASTS: &[&str] = &["parenthesized_expression", "as_expression", "satisfies_expression"];
const CLOSURES: &[&str] = &["arrow_function", "function_expression", "generator_function"];

/// Methods that take a function and, unlike `memo` or `debounce`, do not return one.
const CONSUMERS: &[&str] = &[
    "catch",
    "every",
    "filter",
    "finally",
    "find",
    "findIndex",
    "flatMap",
    "forEach",
    "from",
    "map",
    "reduce",
    "replace",
    "replaceAll",
    "setInterval",
    "setTimeout",
    "some",
    "sort",
    "then",
];

fn refine(NodeInContext { node, parent_kind, source, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    let field = |name| node.child_by_field_name(name);
    let held = |name| field(name).and_then(|value| kind_of_value(value, source));
    match (node.kind(), parent_kind) {
        ("comment", _) if text_of(node, source).starts_with("/// <") => Some(Role::Signature),
        ("statement_block", "internal_module" | "module" | "ambient_declaration") => {
            Some(Role::Plain)
        }
        ("lexical_declaration" | "variable_declaration", "for_statement") => Some(Role::Signature),
        ("variable_declarator", _) if field("value").is_some_and(|v| is_require(v, source)) => {
            Some(Role::Signature)
        }
        ("variable_declarator", _) => Some(Role::Binding(held("value").unwrap_or(Constant))),
        ("pair" | "field_definition" | "public_field_definition", _) => {
            Some(held("value").map_or(Role::Field, Role::Binding))
        }
        ("export_statement", _) if field("declaration").is_none() => match field("value") {
            Some(value) if value.kind() != "identifier" => held("value").map(Role::Binding),
            _ => Some(Role::Clause),
        },
        ("assignment_expression", _) => {
            let target = text_of(field("left")?, source);
            Some(match held("right") {
                Some(kind) => Role::Binding(kind),
                None if target == "module.exports" && only_names(field("right")?) => Role::Clause,
                None if target == "module.exports" => Role::Plain,
                None if is_exported(target) => Role::Binding(Constant),
                None => Role::Field,
            })
        }
        ("object", "assignment_expression" | "export_statement") if lists_names(node, source) => {
            Some(Role::Plain)
        }
        _ => None,
    }
}

/// Whether `value` is a function or a class, looking through casts and calls such as `memo(…)`.
fn kind_of_value(mut value: Node<'_>, source: &str) -> Option<SymbolKind> {
    loop {
        value = match value.kind() {
            "class" => return Some(Type),
            kind if CLOSURES.contains(&kind) => return Some(Function),
            kind if CASTS.contains(&kind) => first_operand(value)?,
            "call_expression" => {
                let callee = value.child_by_field_name("function")?;
                let callee = callee.child_by_field_name("property").unwrap_or(callee);
                if CONSUMERS.contains(&text_of(callee, source)) {
                    return None;
                }
                first_operand(value.child_by_field_name("arguments")?)?
            }
            _ => return None,
        };
    }
}

fn is_require(value: Node<'_>, source: &str) -> bool {
    let call = value.child_by_field_name("object").unwrap_or(value);
    call.child_by_field_name("function").is_some_and(|callee| text_of(callee, source) == "require")
}

fn is_exported(target: &str) -> bool {
    target.starts_with("exports.") || target.starts_with("module.exports.")
}

/// Whether `value` is `a` or `{ a, b }`.
fn only_names(value: Node<'_>) -> bool {
    let is_name = |it: Node<'_>| it.is_extra() || it.kind() == "shorthand_property_identifier";
    value.kind() == "identifier"
        || value.kind() == "object" && value.named_children(&mut value.walk()).all(is_name)
}

/// Tells a list of exports, which is wanted at any length, from exported data.
fn lists_names(object: Node<'_>, source: &str) -> bool {
    object.named_children(&mut object.walk()).any(|member| {
        member.kind() == "shorthand_property_identifier"
            || member
                .child_by_field_name("value")
                .is_some_and(|value| value.kind() == "identifier" || is_require(value, source))
    })
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    let text = |node| text_of(node, source).trim_matches(['"', '\'']);
    let field = |name| node.child_by_field_name(name);
    let default_export = |value: Option<Node<'_>>| {
        let name = value.and_then(|value| value.child_by_field_name("name"));
        Names { declared: vec![name.map_or("default", |name| text_of(name, source))], owner: None }
    };
    let Some(name) = ["name", "key", "property", "left"].into_iter().find_map(field) else {
        return match node.kind() {
            "export_statement" if field("value").is_some() => default_export(field("value")),
            _ => Names::default(),
        };
    };
    match name.kind() {
        // A class expression goes by the name it is bound to.
        _ if node.kind() == "class" => Names::default(),
        "member_expression" if text(name) == "module.exports" => default_export(field("right")),
        "member_expression" => {
            let object = name.child_by_field_name("object").map(text);
            Names {
                declared: name.child_by_field_name("property").map(text).into_iter().collect(),
                owner: object
                    .filter(|object| !matches!(*object, "exports" | "module.exports"))
                    .map(|object| object.trim_end_matches(".prototype")),
            }
        }
        _ => Names { declared: bound_by(name).into_iter().map(text).collect(), owner: None },
    }
}

/// The variables in a destructuring pattern. Any other node is its own name.
fn bound_by(pattern: Node<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();
    let mut stack = vec![pattern];
    while let Some(node) = stack.pop() {
        match node.kind() {
            "object_pattern" | "array_pattern" | "rest_pattern" => {
                stack.extend(node.named_children(&mut node.walk()).filter(|n| !n.is_extra()));
            }
            "pair_pattern" => stack.extend(node.child_by_field_name("value")),
            "assignment_pattern" | "object_assignment_pattern" => {
                stack.extend(node.child_by_field_name("left"));
            }
            _ => names.push(node),
        }
    }
    names.reverse();
    names
}

fn access(item: &Header<'_>) -> Access {
    let is_exported = item.says("export") || item.says("exports") || item.says("declare");
    Access::public_if(match item.parent {
        Some(module) if module.role == Role::Scope(Module) => is_exported || module.says("declare"),
        Some(_) => !item.says("private") && !item.name.starts_with('#'),
        // A method outside any declaration is in an exported object, or an argument.
        None => {
            is_exported || item.is_listed || item.role == Role::Function && !item.says("function")
        }
    })
}
