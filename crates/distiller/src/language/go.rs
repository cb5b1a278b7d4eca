//! Go.

use tree_sitter::Node;

use crate::{
    SymbolKind::{Constant, Function, Type},
    access::{Access, Header},
    comment::Doc,
    grammar::{Child, Grammar, Names, NodeInContext, Role},
    syntax::{descendants, text_of},
};

pub(super) static GO: Grammar = Grammar {
    docs: &[Doc::line("//").if_right_above(), Doc::block("/*", "*/").if_right_above()],
    contents: &[
        Child::Field("body"),
        Child::Field("value"),
        Child::Kind("struct_type"),
        Child::Kind("interface_type"),
    ],
    roles: &[
        (Role::Comment, &["comment"]),
        (Role::Signature, &["import_declaration"]),
        (Role::Wrapper, &["const_declaration", "type_declaration"]),
        (Role::Wrapper, &["var_declaration", "var_spec_list"]),
        (Role::Function, &["function_declaration", "method_declaration"]),
        (Role::Closure, &["func_literal"]),
        (Role::Declaration(Type), &["type_spec", "type_alias"]),
        (Role::Binding(Constant), &["const_spec", "var_spec"]),
        (Role::Declaration(Function), &["method_elem"]),
        (Role::Field, &["field_declaration"]),
        (Role::Clause, &["type_elem"]),
        (Role::Data, &["literal_value"]),
    ],
    refine,
    names,
    access,
    ..Grammar::new("go", &["go"], || tree_sitter_go::LANGUAGE.into())
};

fn refine(NodeInContext { node, source, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    let type_kind = || node.child_by_field_name("type").map(|ty| ty.kind());
    match node.kind() {
        "comment" if text_of(node, source).starts_with("//go:") => Some(Role::Signature),
        "type_spec" if matches!(type_kind()?, "struct_type" | "interface_type") => {
            Some(Role::Scope(Type))
        }
        _ => None,
    }
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    let type_name = |ty| descendants(ty).find(|it| it.kind() == "type_identifier");
    let mut declared: Vec<_> = (node.children_by_field_name("name", &mut node.walk()))
        .filter(|&name| name.is_named() && text_of(name, source) != "_")
        .collect();
    // An embedded field goes by its type.
    if node.kind() == "field_declaration" && declared.is_empty() {
        declared.extend(type_name(node));
    }
    let receiver = node.child_by_field_name("receiver").and_then(type_name);
    Names { owner: receiver.map(|ty| text_of(ty, source)), ..Names::of(declared, source) }
}

fn access(item: &Header<'_>) -> Access {
    Access::public_if(item.role == Role::Clause || item.name.starts_with(char::is_uppercase))
}
