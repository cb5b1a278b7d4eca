//! Rust.

use tree_sitter::Node;

use crate::{
    SymbolKind::{Constant, Macro, Module, Type},
    grammar::{Grammar, Names, Role, Site},
    syntax::text_of,
};

pub(super) static RUST: Grammar = Grammar {
    name: "rust",
    extensions: &["rs"],
    parser: || tree_sitter_rust::LANGUAGE.into(),
    line_comment: "//",
    doc_markers: &["///", "//!", "/**", "/*!"],
    content_fields: &["body", "value"],
    roles: &[
        (Role::Comment, &["line_comment", "block_comment"]),
        (Role::Attribute, &["attribute_item"]),
        (Role::Signature, &["inner_attribute_item", "use_declaration"]),
        (Role::Function, &["function_item", "function_signature_item"]),
        (Role::Declaration(Type), &["struct_item", "enum_item", "union_item"]),
        (Role::Declaration(Type), &["type_item", "associated_type"]),
        (Role::Scope(Type), &["trait_item"]),
        (Role::Scope(Module), &["mod_item"]),
        (Role::Collapsed(Macro), &["macro_definition"]),
        (Role::Extension, &["impl_item"]),
        (Role::Binding(Constant), &["const_item", "static_item"]),
        (Role::Data, &["token_tree"]),
        (Role::Block, &["block"]),
    ],
    refine,
    respell: |_| None,
    names,
};

const ITEM_OPENERS: &[&str] = &[
    "#", "async", "const", "enum", "extern", "fn", "impl", "mod", "pub", "static", "struct",
    "trait", "type", "union", "unsafe", "use",
];

fn refine(Site { node, parent_kind, attributes, source }: Site<'_, '_>) -> Option<Role> {
    match node.kind() {
        "mod_item" if attributes.iter().any(|&node| is_cfg_test(text_of(node, source))) => {
            Some(Role::Collapsed(Module))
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
