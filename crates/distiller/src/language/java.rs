//! Java.

use crate::{
    SymbolKind::{Constant, Type},
    access::{Access, Header},
    grammar::{Grammar, NodeInContext, Role},
    syntax::text_of,
};

pub(super) static JAVA: Grammar = Grammar {
    roles: &[
        (Role::Comment, &["line_comment", "block_comment"]),
        (Role::Signature, &["import_declaration", "modifiers", "module_declaration"]),
        (Role::Wrapper, &["field_declaration", "constant_declaration"]),
        (Role::Function, &["method_declaration", "constructor_declaration"]),
        (Role::Function, &["compact_constructor_declaration"]),
        (Role::Closure, &["lambda_expression"]),
        (Role::Scope(Type), &["class_declaration", "interface_declaration", "enum_declaration"]),
        (Role::Scope(Type), &["record_declaration", "annotation_type_declaration"]),
        (Role::Field, &["variable_declarator", "enum_constant"]),
        (Role::Clause, &["annotation_type_element_declaration"]),
        (Role::Data, &["array_initializer"]),
        (Role::Block, &["block"]),
    ],
    refine,
    access,
    ..Grammar::new("java", &["java"], || tree_sitter_java::LANGUAGE.into())
};

fn refine(NodeInContext { node, parent_kind, source, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    match (node.kind(), parent_kind) {
        ("class_body", "object_creation_expression" | "enum_constant") => Some(Role::Block),
        ("variable_declarator", _) => {
            let name = text_of(node.child_by_field_name("name")?, source);
            (!name.contains(char::is_lowercase)).then_some(Role::Binding(Constant))
        }
        _ => None,
    }
}

fn access(item: &Header<'_>) -> Access {
    // Nothing but its annotations stands before an enum's constant.
    let is_enum_constant = item.role == Role::Field
        && item.is_in(&["enum"])
        && item.tokens.first().is_some_and(|&first| first == item.name || first == "@");
    let is_implied = (item.is_in(&["interface"]) || is_enum_constant) && !item.says("private");
    Access::public_if(is_implied || item.says_any(&["public", "protected"]))
}
