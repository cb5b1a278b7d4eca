//! Rust.

use tree_sitter::Node;

use super::rust_scan;
use crate::{
    SymbolKind::{Constant, Macro, Module, Type},
    access::{Access, Header},
    comment::Doc,
    grammar::{Grammar, Names, NodeInContext, Role},
    syntax::{child_of_kind, text_of},
};

pub(super) static RUST: Grammar = Grammar {
    docs: &[Doc::line("///"), Doc::line("//!"), Doc::JAVADOC, Doc::block("/*!", "*/")],
    roles: &[
        (Role::Comment, &["line_comment", "block_comment"]),
        (Role::Attribute, &["attribute_item"]),
        (Role::Signature, &["inner_attribute_item"]),
        (Role::Clause, &["use_declaration"]),
        (Role::Function, &["function_item", "function_signature_item"]),
        (Role::Declaration(Type), &["enum_item", "type_item", "associated_type"]),
        (Role::Scope(Type), &["struct_item", "union_item", "trait_item"]),
        (Role::Field, &["field_declaration"]),
        (Role::Scope(Module), &["mod_item"]),
        (Role::Collapsed(Macro), &["macro_definition"]),
        (Role::Extension, &["impl_item"]),
        (Role::Binding(Constant), &["const_item", "static_item"]),
        (Role::Data, &["token_tree"]),
        (Role::Block, &["block"]),
    ],
    refine,
    merge_imports,
    skippable: rust_scan::skippable,
    names,
    access,
    ..Grammar::new("rust", &["rs"], || tree_sitter_rust::LANGUAGE.into())
};

const ITEM_OPENERS: &[&str] = &[
    "#", "async", "const", "enum", "extern", "fn", "impl", "mod", "pub", "static", "struct",
    "trait", "type", "union", "unsafe", "use",
];

fn refine(
    NodeInContext { node, parent_kind, attributes, source, .. }: NodeInContext<'_, '_>,
) -> Option<Role> {
    match node.kind() {
        "mod_item" if attributes.iter().any(|&node| is_cfg_test(text_of(node, source))) => {
            Some(Role::Collapsed(Module))
        }
        "struct_item" if child_of_kind(node, "field_declaration_list").is_none() => {
            Some(Role::Declaration(Type))
        }
        "token_tree" if holds_items(node, source) => Some(Role::Tokens),
        "token_tree" if has_branch_of_items(node, source) => Some(Role::Plain),
        // Only a macro has a block where an item belongs, as in `mock! { pub File { fn … } }`.
        "block" if matches!(parent_kind, "expression_statement" | "source_file") => {
            Some(Role::Tokens)
        }
        _ => None,
    }
}

fn is_cfg_test(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let Some(conditions) = attribute.strip_prefix("#[cfg(all(") else {
        return attribute == "#[cfg(test)]";
    };
    conditions.starts_with("test,") || conditions.ends_with(",test))]")
}

/// Tells from its first tokens whether a macro was given items.
fn holds_items(tokens: Node<'_>, source: &str) -> bool {
    let opening: Vec<_> = (tokens.children(&mut tokens.walk()).skip(1))
        .filter(|token| !token.is_extra())
        .map(|token| text_of(token, source))
        .take(2)
        .collect();
    matches!(opening[..], [first, second] if second == "!" || ITEM_OPENERS.contains(&first))
}

/// Macros such as `cfg_if!` have their items one level down.
fn has_branch_of_items(tokens: Node<'_>, source: &str) -> bool {
    (tokens.children(&mut tokens.walk()))
        .any(|child| text_of(child, source).starts_with('{') && holds_items(child, source))
}

/// Makes `use std::{fmt,io};` of `use std::fmt;` and `use std::io;`.
fn merge_imports(above: &mut String, line: &str) -> bool {
    /// Bounds the work of reading a line again for each import it takes in.
    const MAX_LINE_BYTES: usize = 1_000;

    fn split(line: &str) -> Option<(&str, &str)> {
        let (root, paths) = line.strip_suffix(';')?.split_once("::")?;
        let is_one_import =
            ["use ", "pub use ", "pub(crate) use "].iter().any(|it| root.starts_with(it))
                && !root.contains(['{', ';'])
                && !paths.contains([';', '/']);
        let list = paths.strip_prefix('{').and_then(|list| list.strip_suffix('}'));
        is_one_import.then(|| (root, list.unwrap_or(paths).trim_end_matches(',')))
    }

    match split(above).zip(split(line)) {
        Some(((root, first), (other, second))) if root == other && above.len() < MAX_LINE_BYTES => {
            *above = format!("{root}::{{{first},{second}}};");
            true
        }
        _ => false,
    }
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    if node.kind() == "impl_item" {
        let owner = node.child_by_field_name("type").map(|ty| text_of(base_type(ty), source));
        return Names { owner, ..Names::default() };
    }
    let name = node.child_by_field_name("name").map(|name| text_of(name, source));
    Names { declared: name.filter(|&name| name != "_").into_iter().collect(), owner: None }
}

/// `Queue` of `&mut sync::Queue<T>`.
fn base_type(mut ty: Node<'_>) -> Node<'_> {
    while let Some(inner) = ["type", "name", "trait"].iter().find_map(|f| ty.child_by_field_name(f))
    {
        ty = inner;
    }
    ty
}

fn access(item: &Header<'_>) -> Access {
    let is_trait_impl = |item: &Header<'_>| item.role == Role::Extension && item.says("for");
    let is_in_trait = item.parent.is_some_and(|it| it.says("trait") || is_trait_impl(it));
    match item.role {
        _ if item.says("pub") || is_in_trait || is_trait_impl(item) => Access::Public,
        Role::Collapsed(Macro) => Access::public_if(item.tokens.contains(&"macro_export")),
        // What a private module holds may be re-exported.
        Role::Extension | Role::Scope(Module) => Access::Transparent,
        _ => Access::Private,
    }
}
