//! The types with which each language describes its syntax to the walk.

use std::{borrow::Cow, ops::Range};

use tree_sitter::Node;

use crate::{
    SymbolKind,
    access::{Access, Header},
    comment::Doc,
    syntax::{child_of_kind, first_operand, text_of},
};

/// All that is known about one language.
pub(crate) struct Grammar {
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
    pub(crate) parser: fn() -> tree_sitter::Language,
    /// Opens the note on an unparsed region.
    pub(crate) line_comment: &'static str,
    /// Whether indentation, and not a pair of braces, shows what lies within what.
    pub(crate) is_indented: bool,
    /// The first style that fits a comment applies.
    pub(crate) docs: &'static [Doc],
    /// The children that are a declaration's body, members or initialiser.
    pub(crate) contents: &'static [Child],
    /// Node kinds by role. Any other kind is [`Role::Plain`].
    pub(crate) roles: &'static [(Role, &'static [&'static str])],
    /// Overrules `roles` where a node's kind does not tell enough.
    pub(crate) refine: fn(NodeInContext<'_, '_>) -> Option<Role>,
    /// Adds the import on a line to the one on the line above, and says whether it could.
    pub(crate) merge_imports: fn(&mut String, &str) -> bool,
    /// What the parser is shown, tried in order until one parses.
    pub(crate) spellings: &'static [Spelling],
    /// Spans, in order, that the parser can leave unread, and still find every declaration.
    pub(crate) skippable: fn(&str) -> Vec<Range<usize>>,
    /// What a declaration is called.
    pub(crate) names: for<'s> fn(Node<'_>, &'s str) -> Names<'s>,
    /// Who may use a declaration.
    pub(crate) access: fn(&Header<'_>) -> Access,
}

/// Respells valid code that the parser gets wrong, moving no byte.
pub(crate) type Spelling = fn(&str) -> Cow<'_, str>;

pub(crate) const AS_WRITTEN: Spelling = |source| source.into();

/// A way to pick out a node's children.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a build with fewer languages uses fewer ways")]
pub(crate) enum Child {
    Field(&'static str),
    Kind(&'static str),
    /// The operand that follows this token.
    After(&'static str),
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
    /// A comment that documents nothing, however it looks.
    Remark,
    /// Kept whole, and part of the API though it has no name: a re-export, a mixin.
    Clause,
    /// Sets the access of the members below it: `private`.
    Section,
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
    /// A [`Role::Field`] within a type, and a constant anywhere else.
    Variable,
    /// Dropped if it is long and has no function in it.
    Data,
    /// Always dropped: statements, or the body of a function.
    Block,
    /// Declarations between brackets, which the grammar saw as mere tokens.
    Tokens,
}

impl Role {
    pub(crate) fn symbol_kind(self) -> Option<SymbolKind> {
        match self {
            Self::Declaration(kind)
            | Self::Scope(kind)
            | Self::Collapsed(kind)
            | Self::Binding(kind) => Some(kind),
            Self::Function => Some(SymbolKind::Function),
            _ => None,
        }
    }

    pub(crate) fn declares(self) -> bool {
        self.symbol_kind().is_some()
            || matches!(self, Self::Extension | Self::Field | Self::Clause | Self::Section)
    }
}

/// A node with its surroundings. Asking tree-sitter for those takes a search from the root.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a build with fewer languages reads fewer fields")]
pub(crate) struct NodeInContext<'a, 't> {
    pub(crate) node: Node<'t>,
    pub(crate) parent_kind: &'t str,
    /// The attributes just before the node, with any comments among them.
    pub(crate) attributes: &'a [Node<'t>],
    pub(crate) is_in_type: bool,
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

#[allow(dead_code, reason = "a build with fewer languages finds names in fewer ways")]
impl<'s> Names<'s> {
    pub(crate) fn of<'t>(nodes: impl IntoIterator<Item = Node<'t>>, source: &'s str) -> Self {
        Self {
            declared: nodes.into_iter().map(|node| text_of(node, source)).collect(),
            owner: None,
        }
    }

    pub(crate) fn fixed(name: &'static str) -> Self {
        Self { declared: vec![name], owner: None }
    }

    /// What is in the `name` field.
    pub(crate) fn by_field(node: Node<'_>, source: &'s str) -> Self {
        Self::of(node.child_by_field_name("name"), source)
    }
}

impl Grammar {
    /// What most languages with braces have in common.
    #[allow(dead_code, reason = "a build may have no language")]
    pub(crate) const fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        parser: fn() -> tree_sitter::Language,
    ) -> Self {
        Self {
            name,
            extensions,
            parser,
            line_comment: "//",
            is_indented: false,
            docs: &[Doc::JAVADOC],
            contents: &[Child::Field("body"), Child::Field("value")],
            roles: &[],
            refine: |_| None,
            merge_imports: |_, _| false,
            spellings: &[AS_WRITTEN],
            skippable: |_| Vec::new(),
            names: |node, source| Names::by_field(node, source),
            access: |_| Access::Public,
        }
    }

    pub(crate) fn role_at(&self, current: NodeInContext<'_, '_>) -> Role {
        match (self.refine)(current).unwrap_or_else(|| self.role_by_kind(current.node)) {
            Role::Variable if current.is_in_type => Role::Field,
            Role::Variable => Role::Binding(SymbolKind::Constant),
            role => role,
        }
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

    /// The body, members or initialiser of `node`. A property may have several.
    pub(crate) fn contents<'t>(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        self.contents.iter().filter_map(move |&child| match child {
            Child::Field(name) => node.child_by_field_name(name),
            Child::Kind(kind) => child_of_kind(node, kind),
            Child::After(token) => (node.children(&mut node.walk()))
                .skip_while(|child| child.kind() != token)
                .find(|child| child.is_named() && !child.is_extra()),
        })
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
