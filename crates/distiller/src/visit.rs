//! A node's place in the file: its role, its lines and what it inherits.

use std::ops::Range;

use tree_sitter::Node;

use crate::{
    Error,
    grammar::{Grammar, NodeInContext, Role},
    limits::MAX_NESTING,
    syntax::{Lines, lines_of},
};

/// What a node hands down to everything in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context<'s> {
    pub(crate) parent: Option<&'s str>,
    /// The index of the nearest declaration.
    pub(crate) declaration: Option<usize>,
    pub(crate) is_in_type: bool,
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
    /// The bytes where its attributes and the openings of its wrappers start and end.
    lead: (usize, usize),
    pub(crate) is_initialiser: bool,
    /// The first line of what the node stands for: itself with its attributes and wrappers or,
    /// for a body, its function.
    first_line: usize,
}

impl<'t, 's> Visit<'t, 's> {
    pub(crate) fn root(node: Node<'t>, context: Context<'s>) -> Self {
        let role = Role::Plain;
        let first_line = *lines_of(node).start();
        let lead = (node.start_byte(), node.start_byte());
        Self { node, role, context, lead, is_initialiser: false, first_line }
    }

    pub(crate) fn lead(&self) -> Range<usize> {
        self.lead.0..self.lead.1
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
        let has_content = self.role.declares() || self.role == Role::Closure;
        let contents: Vec<_> =
            if has_content { grammar.contents(self.node).collect() } else { Vec::new() };
        let parent_kind = self.node.kind();
        let is_in_type = self.context.is_in_type;
        let mut first_attribute = None;
        let mut children = Vec::new();

        for (index, &node) in nodes.iter().enumerate() {
            // Keywords and punctuation need no visit, unless they may be where an error starts.
            if !node.is_named() && !node.has_error() && !self.node.is_error() {
                continue;
            }
            let attributes = &nodes[first_attribute.unwrap_or(index)..index];
            let current = NodeInContext { node, parent_kind, attributes, is_in_type, source };
            let child = self.child(grammar, current, contents.contains(&node));
            if child.role == Role::Attribute {
                first_attribute.get_or_insert(index);
            } else if child.role != Role::Comment {
                first_attribute = None;
            }
            children.push(child);
        }
        if self.role == Role::Wrapper {
            self.hand_over(&mut children);
        }
        children
    }

    /// Gives a wrapper's place to what it wraps: its declarations, or else its first operand.
    fn hand_over(&self, children: &mut [Self]) {
        let is_heir = |child: &Self| child.role.declares() || child.role == Role::Wrapper;
        let is_operand = |child: &Self| !matches!(child.role, Role::Attribute | Role::Comment);
        let first = children.iter().position(is_heir);
        let Some(first) = first.or_else(|| children.iter().position(is_operand)) else { return };
        children[first].first_line = self.first_line;
        children[first].is_initialiser = self.is_initialiser;
        let lead = (self.lead.0, children[first].node.start_byte());
        children[first..].iter_mut().for_each(|child| child.lead = lead);
    }

    /// `is_content` says that the child is this node's body or initialiser.
    fn child(&self, grammar: &Grammar, current: NodeInContext<'_, 't>, is_content: bool) -> Self {
        let node = current.node;
        let in_signature = self.context.in_signature
            || match self.role {
                Role::Plain | Role::Wrapper | Role::Data => false,
                Role::Signature | Role::Attribute | Role::Clause | Role::Declaration(_) => true,
                _ => !is_content,
            };
        // A closure in place of a body stays: its parameters are part of a curried signature.
        let is_body = is_content
            && matches!(self.role, Role::Function | Role::Closure)
            && grammar.role_by_kind(grammar.unwrapped(node)) != Role::Closure;
        let first = current.attributes.first().unwrap_or(&node);
        let role = match (is_body, in_signature && !node.is_extra()) {
            (true, _) => Role::Block,
            (false, true) => Role::Plain,
            (false, false) => grammar.role_at(current),
        };
        Self {
            node,
            role,
            context: Context { in_signature, ..self.context },
            lead: (first.start_byte(), node.start_byte()),
            is_initialiser: is_content && matches!(self.role, Role::Binding(_) | Role::Field),
            first_line: if is_body { self.first_line } else { *lines_of(*first).start() },
        }
    }
}
