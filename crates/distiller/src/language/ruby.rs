//! Ruby.

use std::borrow::Cow;

use tree_sitter::Node;

use crate::{
    SymbolKind::{Constant, Module, Type},
    access::{Access, Header},
    comment::Doc,
    grammar::{Child, Grammar, Names, NodeInContext, Role},
    syntax::{first_operand, text_of},
    text::is_word_char,
};

pub(super) static RUBY: Grammar = Grammar {
    line_comment: "#",
    is_indented: true,
    docs: &[Doc::line("#").if_right_above()],
    contents: &[Child::Field("body"), Child::Field("right")],
    roles: &[
        (Role::Comment, &["comment"]),
        (Role::Function, METHODS),
        (Role::Closure, &["block", "do_block", "lambda"]),
        (Role::Scope(Type), &["class"]),
        (Role::Scope(Module), &["module"]),
        (Role::Extension, &["singleton_class"]),
        (Role::Data, &["array", "hash", "heredoc_body", "string", "uninterpreted"]),
    ],
    refine,
    spellings: &[without_huge_heredoc_names],
    names,
    access,
    ..Grammar::new("ruby", &["rb", "rake", "gemspec"], || tree_sitter_ruby::LANGUAGE.into())
};

const METHODS: &[&str] = &["method", "singleton_method"];
const VISIBILITIES: &[&str] = &["private", "protected", "public"];
/// Calls that add methods to a class, or hide them.
const DECLARING_CALLS: &[&str] =
    &["attr_accessor", "attr_reader", "attr_writer", "extend", "include", "prepend", "private"];

fn refine(NodeInContext { node, parent_kind, source, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    let field = |name| node.child_by_field_name(name);
    let holds_method = |list| first_operand(list).is_some_and(|it| METHODS.contains(&it.kind()));
    match (node.kind(), parent_kind) {
        // The grammar puts the comments at the top of a body outside it.
        ("comment", "method" | "singleton_method" | "block" | "do_block") => Some(Role::Remark),
        ("identifier", "body_statement") if VISIBILITIES.contains(&text_of(node, source)) => {
            Some(Role::Section)
        }
        ("assignment", _) if field("left")?.kind() == "constant" => Some(Role::Binding(Constant)),
        // `private def cool`
        ("call", _) if field("arguments").is_some_and(holds_method) => Some(Role::Wrapper),
        ("argument_list", _) if holds_method(node) => Some(Role::Wrapper),
        ("call", "body_statement")
            if DECLARING_CALLS.contains(&text_of(field("method")?, source)) =>
        {
            Some(Role::Clause)
        }
        ("alias", _) => Some(Role::Clause),
        _ => None,
    }
}

/// The lexer aborts the process when the names of the open heredocs outgrow its buffer. Past a
/// bound for each line, this turns `<<` into an operator that opens none.
fn without_huge_heredoc_names(source: &str) -> Cow<'_, str> {
    const MAX_BYTES: usize = 250;
    const BYTES_PER_HEREDOC: usize = 4;

    let mut respelled = Cow::from(source);
    let mut bytes = 0;
    let mut previous = 0;
    for (at, _) in source.match_indices("<<") {
        if source[previous..at].contains('\n') {
            bytes = 0;
        }
        previous = at;
        let mut name = source[at + 2..].trim_start_matches(['~', '-']).chars().take(MAX_BYTES);
        bytes += match name.next() {
            Some(quote @ ('"' | '\'' | '`')) => name.take_while(|&c| c != quote).count(),
            Some(first) if is_word_char(first) => name.take_while(|&c| is_word_char(c)).count(),
            _ => continue,
        };
        bytes += BYTES_PER_HEREDOC;
        if bytes > MAX_BYTES {
            respelled.to_mut().replace_range(at..at + 2, "+ ");
        }
    }
    respelled
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    match node.child_by_field_name("name").or_else(|| node.child_by_field_name("left")) {
        Some(path) if path.kind() == "scope_resolution" => Names {
            owner: path.child_by_field_name("scope").map(|scope| text_of(scope, source)),
            ..Names::by_field(path, source)
        },
        name => Names::of(name, source),
    }
}

fn access(item: &Header<'_>) -> Access {
    // A section hides only the methods of an instance.
    let is_hidden_by_section = item.section == Some("private")
        && matches!(item.role, Role::Function | Role::Clause)
        && !item.says_any(&["self", "public"]);
    let is_marked =
        item.role == Role::Function && item.says_any(&["private", "private_class_method"]);
    Access::public_if(!is_hidden_by_section && !is_marked)
}
