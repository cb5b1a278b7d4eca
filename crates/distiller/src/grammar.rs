//! The terms in which a language is described to the walk.

use tree_sitter::Node;

use crate::{SymbolKind, syntax::first_operand};

/// All that is known about one language.
pub(crate) struct Grammar {
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
    pub(crate) parser: fn() -> tree_sitter::Language,
    /// Opens the notes that give line numbers.
    pub(crate) line_comment: &'static str,
    /// The openings that make a comment a doc comment.
    pub(crate) doc_markers: &'static [&'static str],
    /// The fields that may hold a node's body or initialiser.
    pub(crate) content_fields: &'static [&'static str],
    /// Node kinds by role. Any other kind is [`Role::Plain`].
    pub(crate) roles: &'static [(Role, &'static [&'static str])],
    /// Overrules `roles` where a node's kind does not tell enough.
    pub(crate) refine: fn(Site<'_, '_>) -> Option<Role>,
    /// Respells valid code that the parser gets wrong, moving no byte. Tried after a parse error.
    pub(crate) respell: fn(&str) -> Option<String>,
    /// What a declaration is called.
    pub(crate) names: for<'s> fn(Node<'_>, &'s str) -> Names<'s>,
}

/// What the walk does with a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "a build with fewer languages uses fewer roles")]
pub(crate) enum Role {
    /// Means nothing itself, but may have declarations in it.
    Plain,
    /// Kept whole, and not searched for declarations.
    Signature,
    /// Kept whole, and counted among the lines of the declaration after it.
    Attribute,
    /// Dropped, except for the first line of a doc comment.
    Comment,
    /// Stands for the first node in it: `export`, parentheses, a cast.
    Wrapper,
    /// A symbol that is kept whole.
    Declaration(SymbolKind),
    /// A symbol whose body is dropped.
    Function,
    /// A function that is not a symbol.
    Closure,
    /// A symbol that is the parent of the declarations in it.
    Scope(SymbolKind),
    /// Adds members to a type declared elsewhere.
    Extension,
    /// A symbol that loses all between its closing pair of brackets.
    Collapsed(SymbolKind),
    /// A symbol with an initialiser, which is treated as [`Role::Data`].
    Binding(SymbolKind),
    /// A binding that is not a symbol.
    Field,
    /// Dropped if it is long and has no function in it.
    Data,
    /// Always dropped: statements, or the body of a function.
    Block,
    /// Declarations between brackets, which the grammar saw as mere tokens.
    Tokens,
}

/// A node with its surroundings. Asking tree-sitter for those takes a search from the root.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a build with fewer languages reads fewer fields")]
pub(crate) struct Site<'a, 't> {
    pub(crate) node: Node<'t>,
    pub(crate) parent_kind: &'t str,
    /// The attributes just before the node, with any comments among them.
    pub(crate) attributes: &'a [Node<'t>],
    pub(crate) source: &'a str,
}

/// The names in a declaration.
#[derive(Default)]
pub(crate) struct Names<'s> {
    /// More than one for a destructuring pattern.
    pub(crate) declared: Vec<&'s str>,
    /// The parent, where the declaration names it instead of lying inside it.
    pub(crate) owner: Option<&'s str>,
}

impl Grammar {
    pub(crate) fn role_at(&self, site: Site<'_, '_>) -> Role {
        (self.refine)(site).unwrap_or_else(|| self.role_by_kind(site.node))
    }

    pub(crate) fn role_by_kind(&self, node: Node<'_>) -> Role {
        // Keywords share their kind with named nodes: `class`, `module`, `string`.
        if !node.is_named() {
            return Role::Plain;
        }
        let kind = node.kind();
        let row = self.roles.iter().find(|(_, kinds)| kinds.contains(&kind));
        row.map_or(Role::Plain, |&(role, _)| role)
    }

    /// The body or initialiser of `node`.
    pub(crate) fn content<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        self.content_fields.iter().find_map(|field| node.child_by_field_name(field))
    }

    /// What is left of `node` without the [`Role::Wrapper`]s around it.
    pub(crate) fn unwrapped<'t>(&self, mut node: Node<'t>) -> Node<'t> {
        while self.role_by_kind(node) == Role::Wrapper
            && let Some(inner) = first_operand(node)
        {
            node = inner;
        }
        node
    }
}
