//! Kotlin.

use tree_sitter::Node;

use crate::{
    SymbolKind::Type,
    access::{Access, Header},
    grammar::{Child, Grammar, Names, Role},
    syntax::{child_of_kind, first_operand},
};

pub(super) static KOTLIN: Grammar = Grammar {
    contents: &[
        Child::Kind("class_body"),
        Child::Kind("enum_class_body"),
        Child::Kind("function_body"),
        Child::Kind("block"),
        Child::Kind("constructor_delegation_call"),
        Child::After("="),
        Child::Kind("property_delegate"),
        Child::Kind("getter"),
        Child::Kind("setter"),
    ],
    roles: &[
        (Role::Comment, &["line_comment", "block_comment"]),
        (Role::Signature, &["import", "file_annotation", "annotation"]),
        (Role::Function, &["function_declaration", "secondary_constructor"]),
        (Role::Closure, &["getter", "setter", "anonymous_function"]),
        (Role::Declaration(Type), &["type_alias"]),
        (Role::Scope(Type), &["class_declaration", "object_declaration"]),
        (Role::Extension, &["companion_object"]),
        (Role::Variable, &["property_declaration"]),
        (Role::Field, &["enum_entry"]),
        (Role::Data, &["value_arguments"]),
        (Role::Block, &["block", "lambda_literal"]),
    ],
    names,
    access,
    ..Grammar::new("kotlin", &["kt", "kts"], || tree_sitter_kotlin_ng::LANGUAGE.into())
};

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    match node.kind() {
        "secondary_constructor" => Names::fixed("constructor"),
        "companion_object" => Names::default(),
        "property_declaration" => {
            Names::of(child_of_kind(node, "variable_declaration").and_then(first_operand), source)
        }
        _ => Names::of(child_of_kind(node, "identifier"), source),
    }
}

fn access(item: &Header<'_>) -> Access {
    Access::public_if(!item.says_any(&["private", "internal"]))
}
