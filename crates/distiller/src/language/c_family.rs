//! What C and C++ share. One grammar extends the other, so one table serves both.

use std::iter;

use tree_sitter::Node;

use super::{c_macros, directives};
use crate::{
    SymbolKind::{Constant, Macro, Module, Type},
    access::{Access, Header},
    comment::Doc,
    grammar::{AS_WRITTEN, Child, Grammar, Names, NodeInContext, Role, Spelling},
    syntax::{first_operand, text_of},
};

pub(super) const fn dialect(
    name: &'static str,
    extensions: &'static [&'static str],
    parser: fn() -> tree_sitter::Language,
) -> Grammar {
    Grammar {
        docs: DOCS,
        contents: &[
            Child::Field("body"),
            Child::Field("value"),
            Child::Kind("field_initializer_list"),
        ],
        roles: ROLES,
        refine,
        spellings: SPELLINGS,
        names,
        access,
        ..Grammar::new(name, extensions, parser)
    }
}

const DOCS: &[Doc] = &[
    Doc::JAVADOC,
    Doc::block("/*!", "*/"),
    Doc::line("///"),
    Doc::line("//!"),
    Doc::line("//").if_right_above(),
    Doc::block("/*", "*/").if_right_above(),
];

/// The text as written comes last: `class EXPORT Kiln { … }` can pass for a function, with no error.
const SPELLINGS: &[Spelling] = &[
    |source| c_macros::hide(&directives::all_branches(source)).into(),
    |source| c_macros::hide(&directives::first_branches(source)).into(),
    AS_WRITTEN,
];

const ROLES: &[(Role, &[&str])] = &[
    (Role::Comment, &["comment"]),
    (Role::Section, &["access_specifier"]),
    (Role::Signature, &["template_parameter_list", "template_argument_list"]),
    (Role::Wrapper, &["template_declaration", "friend_declaration"]),
    (Role::Function, &["function_definition"]),
    (Role::Closure, &["lambda_expression"]),
    (Role::Declaration(Type), &["type_definition", "alias_declaration", "concept_definition"]),
    (Role::Scope(Module), &["namespace_definition"]),
    (Role::Binding(Macro), &["preproc_def", "preproc_function_def"]),
    (Role::Variable, &["init_declarator"]),
    (Role::Data, &["initializer_list", "argument_list"]),
    (Role::Block, &["compound_statement"]),
];

fn refine(NodeInContext { node, is_in_type, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    let has_body = |node: Node<'_>| node.child_by_field_name("body").is_some();
    match node.kind() {
        "struct_specifier" | "union_specifier" | "class_specifier" if has_body(node) => {
            Some(Role::Scope(Type))
        }
        "enum_specifier" if has_body(node) => Some(Role::Declaration(Type)),
        "declaration" | "field_declaration" => Some(match node.child_by_field_name("declarator") {
            _ if is_prototype(node) => Role::Function,
            _ if node.child_by_field_name("type").is_some_and(has_body) => Role::Wrapper,
            Some(declarator) if declarator.kind() == "init_declarator" => Role::Wrapper,
            _ if is_in_type => Role::Field,
            _ => Role::Declaration(Constant),
        }),
        _ => None,
    }
}

/// From `node` inwards to the name it declares.
fn declarators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    iter::successors(Some(node), |&outer| match outer.kind() {
        "reference_declarator" | "parenthesized_declarator" => first_operand(outer),
        "operator_cast" => None,
        _ => outer.child_by_field_name("declarator"),
    })
}

/// Tells `int f(void)` from the pointer `int (*f)(void)`.
fn is_prototype(node: Node<'_>) -> bool {
    let mut inner = declarators(node).skip_while(|it| it.kind() != "function_declarator");
    inner.nth(1).is_some_and(|name| name.kind() != "parenthesized_declarator")
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    let innermost = declarators(node).skip(1).last();
    let Some(mut name) = innermost.or_else(|| node.child_by_field_name("name")) else {
        return Names::default();
    };
    // `Kiln` and `fire` of `shed::Kiln<T>::fire<U>`.
    let mut owner = None;
    while let Some(inner) = name.child_by_field_name("name") {
        owner = name.child_by_field_name("scope").or(owner);
        name = inner;
    }
    let owner = owner.map(|scope| scope.child_by_field_name("name").unwrap_or(scope));
    let names = match name.kind() {
        "operator_cast" => Names::fixed("operator"),
        _ => Names::of([name], source),
    };
    Names { owner: owner.map(|owner| text_of(owner, source)), ..names }
}

fn access(item: &Header<'_>) -> Access {
    match (item.role, item.parent.map(|parent| parent.role)) {
        (Role::Scope(Module), _) if item.name.is_empty() => Access::Private,
        (Role::Scope(Module), _) => Access::Transparent,
        (_, Some(Role::Scope(Type))) => Access::public_if(match item.section {
            Some(section) => section != "private",
            None => item.is_in(&["struct", "union"]),
        }),
        // A member defined outside its class has its access where it is declared.
        _ if item.tokens.windows(3).any(|it| it == [":", ":", item.name]) => Access::Private,
        _ => Access::public_if(!item.says("static") || item.says("inline")),
    }
}
