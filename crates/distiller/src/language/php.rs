//! PHP, with any HTML around it.

use tree_sitter::Node;

use crate::{
    SymbolKind::{Constant, Module, Type},
    access::{Access, Header},
    grammar::{Child, Grammar, Names, NodeInContext, Role},
    syntax::child_of_kind,
};

pub(super) static PHP: Grammar = Grammar {
    contents: &[Child::Field("body"), Child::After("=")],
    roles: &[
        (Role::Comment, &["comment"]),
        (Role::Signature, &["namespace_use_declaration", "attribute_list"]),
        (Role::Clause, &["use_declaration", "enum_case"]),
        (Role::Wrapper, &["const_declaration", "property_declaration"]),
        (Role::Function, &["function_definition", "method_declaration"]),
        (Role::Closure, &["anonymous_function", "arrow_function", "property_hook"]),
        (Role::Scope(Type), &["class_declaration", "interface_declaration"]),
        (Role::Scope(Type), &["trait_declaration", "enum_declaration"]),
        (Role::Scope(Module), &["namespace_definition"]),
        (Role::Extension, &["anonymous_class"]),
        (Role::Binding(Constant), &["const_element"]),
        (Role::Field, &["property_element"]),
        (Role::Data, &["arguments", "array_creation_expression", "heredoc", "nowdoc", "text"]),
        (Role::Block, &["compound_statement"]),
    ],
    refine,
    names,
    access,
    ..Grammar::new("php", &["php"], || tree_sitter_php::LANGUAGE_PHP.into())
};

fn refine(NodeInContext { node, parent_kind, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    // `if (!function_exists(…))` guards declarations.
    let may_declare =
        matches!(parent_kind, "namespace_definition" | "if_statement" | "else_clause");
    (may_declare && node.kind() == "compound_statement").then_some(Role::Plain)
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    match node.kind() {
        "const_element" => Names::of(child_of_kind(node, "name"), source),
        _ => Names::by_field(node, source),
    }
}

fn access(item: &Header<'_>) -> Access {
    Access::public_if(!item.says("private"))
}
