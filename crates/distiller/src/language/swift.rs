//! Swift.

use tree_sitter::Node;

use super::directives;
use crate::{
    SymbolKind::{Macro, Type},
    access::{Access, Header},
    comment::Doc,
    grammar::{AS_WRITTEN, Child, Grammar, Names, NodeInContext, Role},
    syntax::{child_of_kind, text_of},
};

pub(super) static SWIFT: Grammar = Grammar {
    docs: &[Doc::line("///"), Doc::JAVADOC],
    contents: &[
        Child::Field("body"),
        Child::Field("value"),
        Child::Kind("computed_property"),
        Child::Kind("willset_didset_block"),
    ],
    roles: &[
        (Role::Comment, &["comment", "multiline_comment"]),
        (Role::Signature, &["import_declaration"]),
        (Role::Function, &["function_declaration", "protocol_function_declaration"]),
        (Role::Function, &["init_declaration", "deinit_declaration", "subscript_declaration"]),
        (Role::Declaration(Type), &["typealias_declaration", "associatedtype_declaration"]),
        (Role::Declaration(Macro), &["macro_declaration"]),
        (Role::Scope(Type), &["class_declaration", "protocol_declaration"]),
        (Role::Variable, &["property_declaration", "protocol_property_declaration"]),
        (Role::Clause, &["enum_entry"]),
        (Role::Data, &["value_arguments"]),
        (Role::Block, &["computed_property", "willset_didset_block"]),
        (Role::Block, &["lambda_literal", "statements"]),
    ],
    refine,
    spellings: &[AS_WRITTEN, directives::all_branches, directives::first_branches],
    names,
    access,
    ..Grammar::new("swift", &["swift"], || tree_sitter_swift::LANGUAGE.into())
};

fn refine(NodeInContext { node, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    is_extension(node).then_some(Role::Extension)
}

fn is_extension(node: Node<'_>) -> bool {
    node.kind() == "class_declaration" && child_of_kind(node, "extension").is_some()
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    let name = node.child_by_field_name("name");
    match node.kind() {
        "init_declaration" => Names::fixed("init"),
        "deinit_declaration" => Names::fixed("deinit"),
        "subscript_declaration" => Names::fixed("subscript"),
        "macro_declaration" => Names::of(child_of_kind(node, "simple_identifier"), source),
        _ if is_extension(node) => {
            Names { owner: name.map(|name| text_of(name, source)), ..Names::default() }
        }
        _ => Names::of(
            name.map(|it| it.child_by_field_name("bound_identifier").unwrap_or(it)),
            source,
        ),
    }
}

fn access(item: &Header<'_>) -> Access {
    let inherits = item.is_in(&["protocol"])
        || item.is_in(&["extension"]) && item.is_in(&["public"])
        || item.says("case");
    match item.role {
        _ if item.says_any(&["private", "fileprivate", "internal", "package"]) => Access::Private,
        // One that names a protocol adds a conformance.
        Role::Extension if item.says(":") => Access::Public,
        Role::Extension => Access::Transparent,
        _ => Access::public_if(inherits || item.says_any(&["public", "open"])),
    }
}
