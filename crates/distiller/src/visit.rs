//! A node's place in the file: its role, its lines and what it inherits.

use tree_sitter::Node;

use crate::{
    Error,
    grammar::{Grammar, Role, Site},
    limits::MAX_NESTING,
    syntax::{Lines, lines_of},
};

/// What a node hands down to everything in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context<'s> {
    pub(crate) parent: Option<&'s str>,
    pub(crate) depth: usize,
    /// Only comments are dropped, and nothing is a symbol.
    pub(crate) in_signature: bool,
    /// Symbols are listed, but nothing is dropped.
    pub(crate) in_unparsed: bool,
    pub(crate) in_macro: bool,
}

/// A node that waits its turn in the walk.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'t, 's> {
    pub(crate) node: Node<'t>,
    pub(crate) role: Role,
    pub(crate) context: Context<'s>,
    /// The attribute right before the node.
    pub(crate) attribute: Option<Node<'t>>,
    pub(crate) is_initialiser: bool,
    /// The first line of what the node stands for: itself with its attributes and wrappers or,
    /// for a body, its function.
    first_line: usize,
}

impl<'t, 's> Visit<'t, 's> {
    pub(crate) fn root(node: Node<'t>, context: Context<'s>) -> Self {
        let (role, first_line) = (Role::Plain, *lines_of(node).start());
        Self { node, role, context, attribute: None, is_initialiser: false, first_line }
    }

    pub(crate) fn lines(&self) -> Lines {
        self.first_line..=*lines_of(self.node).end()
    }

    /// The context one level of nesting down.
    pub(crate) fn deeper(&self) -> Result<Context<'s>, Error> {
        if self.context.depth == MAX_NESTING {
            return Err(Error::TooDeep { line: self.first_line, limit: MAX_NESTING });
        }
        Ok(Context { depth: self.context.depth + 1, ..self.context })
    }

    pub(crate) fn children(&self, grammar: &Grammar, source: &str) -> Vec<Self> {
        let nodes: Vec<_> = self.node.children(&mut self.node.walk()).collect();
        let content = grammar.content(self.node);
        let mut wrapper = (self.role == Role::Wrapper).then_some(self);
        let mut first_attribute = None;
        let mut children = Vec::new();

        for (index, &node) in nodes.iter().enumerate() {
            // Keywords and punctuation need no visit, unless they may be where an error starts.
            if !node.is_named() && !node.has_error() && !self.node.is_error() {
                continue;
            }
            let attributes = &nodes[first_attribute.unwrap_or(index)..index];
            let site = Site { node, parent_kind: self.node.kind(), attributes, source };
            let mut child = self.child(grammar, site, content == Some(node));
            if child.role == Role::Attribute {
                first_attribute.get_or_insert(index);
            } else if child.role != Role::Comment {
                first_attribute = None;
                if let Some(wrapper) = wrapper.take() {
                    child.first_line = wrapper.first_line;
                    child.is_initialiser = wrapper.is_initialiser;
                }
            }
            children.push(child);
        }
        children
    }

    /// `is_content` says that the child is this node's body or initialiser.
    fn child(&self, grammar: &Grammar, site: Site<'_, 't>, is_content: bool) -> Self {
        let node = site.node;
        let in_signature = self.context.in_signature
            || match self.role {
                Role::Plain | Role::Wrapper | Role::Data => false,
                Role::Signature | Role::Attribute | Role::Declaration(_) => true,
                _ => !is_content,
            };
        // A closure in place of a body stays: its parameters are part of a curried signature.
        let is_body = is_content
            && matches!(self.role, Role::Function | Role::Closure)
            && grammar.role_by_kind(grammar.unwrapped(node)) != Role::Closure;
        let own_line = *lines_of(*site.attributes.first().unwrap_or(&node)).start();
        let role = match (is_body, in_signature && !node.is_extra()) {
            (true, _) => Role::Block,
            (false, true) => Role::Plain,
            (false, false) => grammar.role_at(site),
        };
        Self {
            node,
            role,
            context: Context { in_signature, ..self.context },
            attribute: site.attributes.last().copied().filter(|last| !last.is_extra()),
            is_initialiser: is_content && matches!(self.role, Role::Binding(_) | Role::Field),
            first_line: if is_body { self.first_line } else { own_line },
        }
    }
}
