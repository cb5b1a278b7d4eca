//! C#.

use tree_sitter::Node;

use super::directives;
use crate::{
    SymbolKind::{Constant, Module, Type},
    access::{Access, Header},
    comment::Doc,
    grammar::{AS_WRITTEN, Child, Grammar, Names, NodeInContext, Role},
};

pub(super) static CSHARP: Grammar = Grammar {
    docs: &[Doc::line("///"), Doc::JAVADOC],
    contents: &[
        Child::Field("body"),
        Child::Field("accessors"),
        Child::Field("value"),
        Child::After("="),
        Child::Kind("constructor_initializer"),
    ],
    roles: &[
        (Role::Comment, &["comment", "documentation_comment"]),
        (Role::Signature, &["using_directive", "attribute_list", "global_attribute"]),
        (Role::Wrapper, &["field_declaration", "event_field_declaration", "variable_declaration"]),
        (Role::Function, &["method_declaration", "local_function_statement"]),
        (Role::Function, &["constructor_declaration", "destructor_declaration"]),
        (Role::Function, &["operator_declaration", "conversion_operator_declaration"]),
        (Role::Closure, &["accessor_declaration", "lambda_expression"]),
        (Role::Declaration(Type), &["enum_declaration", "delegate_declaration"]),
        (Role::Scope(Type), &["class_declaration", "struct_declaration"]),
        (Role::Scope(Type), &["interface_declaration", "record_declaration"]),
        (Role::Scope(Module), &["namespace_declaration"]),
        (Role::Field, &["property_declaration", "indexer_declaration", "event_declaration"]),
        (Role::Field, &["variable_declarator"]),
        (Role::Block, &["block", "arrow_expression_clause"]),
    ],
    refine,
    spellings: &[AS_WRITTEN, directives::all_branches, directives::first_branches],
    names,
    access,
    ..Grammar::new("csharp", &["cs"], || tree_sitter_c_sharp::LANGUAGE.into())
};

fn refine(NodeInContext { node, source, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    /// How far before a name to look for `const` and a type.
    const REACH: usize = 80;

    if node.kind() != "variable_declarator" {
        return None;
    }
    let start = source.floor_char_boundary(node.start_byte().saturating_sub(REACH));
    let mut words_before = source.get(start..node.start_byte())?.split_whitespace();
    (words_before.nth_back(1) == Some("const")).then_some(Role::Binding(Constant))
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    match node.kind() {
        "operator_declaration" | "conversion_operator_declaration" => Names::fixed("operator"),
        _ => Names::by_field(node, source),
    }
}

fn access(item: &Header<'_>) -> Access {
    if item.role == Role::Scope(Module) {
        return Access::Transparent;
    }
    let is_open = item.says_any(&["public", "protected"])
        || item.is_in(&["interface"]) && !item.says("internal");
    Access::public_if(is_open && !item.says("private"))
}
