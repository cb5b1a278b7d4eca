//! Python.

use tree_sitter::Node;

use crate::{
    SymbolKind::Type,
    access::{Access, Header},
    comment::Doc,
    grammar::{Child, Grammar, Names, NodeInContext, Role},
    syntax::{descendants, first_operand, text_of},
};

pub(super) static PYTHON: Grammar = Grammar {
    line_comment: "#",
    is_indented: true,
    docs: &[
        Doc::block("\"\"\"", "\"\"\""),
        Doc::block("r\"\"\"", "\"\"\""),
        Doc::block("'''", "'''"),
        Doc::block("r'''", "'''"),
        Doc::block("\"", "\""),
        Doc::block("'", "'"),
    ],
    contents: &[Child::Field("body"), Child::Field("right")],
    roles: &[
        (Role::Comment, &["comment"]),
        (Role::Attribute, &["decorator"]),
        (Role::Signature, &["import_statement", "import_from_statement"]),
        (Role::Wrapper, &["decorated_definition"]),
        (Role::Function, &["function_definition"]),
        (Role::Closure, &["lambda"]),
        (Role::Declaration(Type), &["type_alias_statement"]),
        (Role::Scope(Type), &["class_definition"]),
        (Role::Variable, &["assignment"]),
        (Role::Data, &["argument_list", "dictionary", "list", "set", "string", "tuple"]),
    ],
    refine,
    names,
    access,
    ..Grammar::new("python", &["py", "pyi"], || tree_sitter_python::LANGUAGE.into())
};

fn refine(NodeInContext { node, parent_kind, source, .. }: NodeInContext<'_, '_>) -> Option<Role> {
    let field = |name| node.child_by_field_name(name).map(|child| text_of(child, source));
    match (node.kind(), parent_kind) {
        ("expression_statement", _) if first_operand(node)?.kind() == "string" => {
            (node.named_child_count() == 1).then_some(Role::Comment)
        }
        ("assignment" | "augmented_assignment", _) if field("left")? == "__all__" => {
            Some(Role::Clause)
        }
        // Under `if` and `try`, blocks often hold imports and definitions.
        ("block", "for_statement" | "while_statement" | "with_statement") => Some(Role::Block),
        ("block", "if_statement") if is_main_guard(source.get(..node.start_byte())?) => {
            Some(Role::Block)
        }
        _ => None,
    }
}

fn is_main_guard(before: &str) -> bool {
    before.trim_end().trim_end_matches([':', '"', '\'']).ends_with("__main__")
}

fn names<'s>(node: Node<'_>, source: &'s str) -> Names<'s> {
    let Some(target) = node.child_by_field_name("left") else {
        return Names::by_field(node, source);
    };
    let identifiers = descendants(target).filter(|it| it.kind() == "identifier");
    match target.kind() {
        "attribute" | "subscript" => Names::default(),
        "type" => Names::of(identifiers.take(1), source),
        _ => Names::of(identifiers, source),
    }
}

fn access(Header { name, .. }: &Header<'_>) -> Access {
    let is_special = name.starts_with("__") && name.ends_with("__");
    Access::public_if(is_special || !name.is_empty() && !name.starts_with('_'))
}
