//! One pass over the syntax tree, in source order, that acts on each node's [`Role`].

use tree_sitter::{Node, Tree};

use crate::{
    Error, Skeleton, SymbolKind,
    comment::Comments,
    draft::{Draft, Lines, brackets, lines_of},
    grammar::{Grammar, Role, Site},
    limits::MAX_NESTING,
    parser::Parser,
};

/// Data up to this length says more than a pointer to its lines would.
const SHORT_DATA_BYTES: usize = 80;

pub(crate) fn skeleton(grammar: &'static Grammar, source: &str) -> Result<Skeleton, Error> {
    let mut walk = Walk {
        grammar,
        source,
        parser: Parser::new(grammar, source)?,
        comments: Comments::new(source, grammar.doc_markers),
        draft: Draft::default(),
        function_found_at: None,
    };
    let tree = walk.parser.parse_file()?;
    walk.tree(&tree, Context::default())?;
    Ok(walk.draft.finish(source, grammar.line_comment))
}

struct Walk<'s> {
    grammar: &'static Grammar,
    source: &'s str,
    parser: Parser<'s>,
    comments: Comments<'s>,
    draft: Draft,
    /// Saves searching nested data again at every level on the way down to a function.
    function_found_at: Option<usize>,
}

/// What a node hands down to everything in it.
#[derive(Clone, Copy, Default)]
struct Context<'s> {
    parent: Option<&'s str>,
    depth: usize,
    /// Only comments are dropped, and nothing is a symbol.
    in_signature: bool,
    /// Symbols are listed, but nothing is dropped.
    in_unparsed: bool,
}

/// A node that waits its turn.
#[derive(Clone, Copy)]
struct Visit<'t, 's> {
    node: Node<'t>,
    role: Role,
    context: Context<'s>,
    /// Where the node starts, counting its attributes and wrappers.
    first_line: usize,
    is_initialiser: bool,
}

impl Visit<'_, '_> {
    fn lines(&self) -> Lines {
        self.first_line..=*lines_of(self.node).end()
    }
}

impl<'s> Walk<'s> {
    /// Keeps a stack of its own, since a long union or call chain is as deep as it is long.
    fn tree(&mut self, tree: &Tree, context: Context<'s>) -> Result<(), Error> {
        let (node, role) = (tree.root_node(), Role::Plain);
        let mut stack = vec![Visit { node, role, context, first_line: 1, is_initialiser: false }];
        while let Some(visit) = stack.pop() {
            stack.extend(self.visit(visit)?.into_iter().rev());
        }
        Ok(())
    }

    /// Acts on one node, and returns the children that are still to be visited.
    fn visit<'t>(&mut self, mut visit: Visit<'t, 's>) -> Result<Vec<Visit<'t, 's>>, Error> {
        let Visit { node, role, .. } = visit;
        if !visit.context.in_unparsed && is_source_of_error(node) {
            self.draft.mark_unparsed(node);
            visit.context.in_unparsed = true;
        }
        if role == Role::Block || self.is_long_data(&visit) {
            self.elide(node, lines_of(node), visit.context);
            return Ok(Vec::new());
        }

        match role {
            Role::Comment => {
                if !visit.context.in_unparsed
                    && let Some((bytes, rest)) = self.comments.shorten(node.byte_range())
                {
                    self.draft.replace(bytes, rest);
                }
                return Ok(Vec::new());
            }
            Role::Tokens if let Some((open, close)) = brackets(node) => {
                let context = deeper(&visit)?;
                let tree = self.parser.parse_between(open, close)?;
                self.tree(&tree, context)?;
                return Ok(Vec::new());
            }
            Role::Function => visit.context = self.enter(&visit, Some(SymbolKind::Function))?,
            Role::Declaration(kind)
            | Role::Scope(kind)
            | Role::Collapsed(kind)
            | Role::Binding(kind) => visit.context = self.enter(&visit, Some(kind))?,
            Role::Extension | Role::Field => visit.context = self.enter(&visit, None)?,
            _ => {}
        }
        Ok(self.children(&visit))
    }

    /// Lists a declaration's symbols, and returns the context of its members.
    fn enter(
        &mut self,
        visit: &Visit<'_, 's>,
        kind: Option<SymbolKind>,
    ) -> Result<Context<'s>, Error> {
        let names = (self.grammar.names)(visit.node, self.source);
        let parent = names.owner.or(visit.context.parent);
        if let Some(kind) = kind {
            for name in names.declared.iter().filter(|name| !name.is_empty()) {
                self.draft.declare(name, parent, kind, visit.lines());
            }
        }
        Ok(Context { parent: names.declared.first().copied().or(parent), ..deeper(visit)? })
    }

    fn children<'t>(&mut self, visit: &Visit<'t, 's>) -> Vec<Visit<'t, 's>> {
        let Visit { node: parent, role: parent_role, context: outer, .. } = *visit;
        let nodes: Vec<_> = parent.children(&mut parent.walk()).collect();
        let content = self.grammar.content(parent);
        let mut wrapper = (parent_role == Role::Wrapper).then_some(visit);
        let mut first_attribute = None;
        let mut children = Vec::new();

        for (index, &node) in nodes.iter().enumerate() {
            if !node.is_named() && !node.has_error() {
                continue;
            }
            let is_content = content == Some(node);
            if is_content && self.is_dropped_body(parent_role, node) {
                self.elide(node, visit.lines(), outer);
                continue;
            }

            let in_signature = outer.in_signature || is_signature_of(parent_role, is_content);
            let attributes = &nodes[first_attribute.unwrap_or(index)..index];
            let site = Site { node, parent_kind: parent.kind(), attributes, source: self.source };
            let role = match in_signature && !node.is_extra() {
                true => Role::Plain,
                false => self.grammar.role_at(site),
            };
            let mut child = Visit {
                node,
                role,
                context: Context { in_signature, ..outer },
                first_line: *lines_of(*attributes.first().unwrap_or(&node)).start(),
                is_initialiser: is_content && matches!(parent_role, Role::Binding(_) | Role::Field),
            };
            if role == Role::Attribute {
                first_attribute.get_or_insert(index);
            } else if role != Role::Comment {
                first_attribute = None;
                if let Some(wrapper) = wrapper.take() {
                    child.first_line = wrapper.first_line;
                    child.is_initialiser = wrapper.is_initialiser;
                }
            }
            if matches!(role, Role::Collapsed(_)) && !outer.in_unparsed {
                self.join_lines(attributes, node);
            }
            children.push(child);
        }
        children
    }

    /// A body that is itself a closure stays: its parameters are part of a curried signature.
    fn is_dropped_body(&self, owner: Role, body: Node<'_>) -> bool {
        matches!(owner, Role::Function | Role::Closure | Role::Collapsed(_))
            && self.grammar.role_by_kind(self.grammar.unwrapped(body)) != Role::Closure
    }

    fn is_long_data(&mut self, visit: &Visit<'_, 's>) -> bool {
        (visit.role == Role::Data || visit.is_initialiser && visit.role != Role::Wrapper)
            && visit.node.byte_range().len() > SHORT_DATA_BYTES
            && !self.holds_function(visit.node)
    }

    fn holds_function(&mut self, node: Node<'_>) -> bool {
        if self.function_found_at.is_some_and(|at| node.byte_range().contains(&at)) {
            return true;
        }
        let mut cursor = node.walk();
        loop {
            let role = self.grammar.role_by_kind(cursor.node());
            if matches!(role, Role::Function | Role::Closure | Role::Scope(_)) {
                self.function_found_at = Some(cursor.node().start_byte());
                return true;
            }
            if cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return false;
                }
            }
        }
    }

    fn elide(&mut self, node: Node<'_>, lines: Lines, context: Context<'s>) {
        if context.in_unparsed {
            return;
        }
        // One lost bracket, and a body swallows the declarations after it.
        if node.has_error() {
            self.draft.mark_unparsed(node)
        } else {
            self.draft.elide(node, lines)
        }
    }

    /// Pulls `node` up to the line of its last attribute.
    fn join_lines(&mut self, attributes: &[Node<'_>], node: Node<'_>) {
        if let Some(last) = attributes.last().filter(|last| !last.is_extra()) {
            self.draft.replace(last.end_byte()..node.start_byte(), " ".to_owned());
        }
    }
}

/// The context one level down from `visit`.
fn deeper<'s>(visit: &Visit<'_, 's>) -> Result<Context<'s>, Error> {
    if visit.context.depth == MAX_NESTING {
        return Err(Error::TooDeep { line: visit.first_line, limit: MAX_NESTING });
    }
    Ok(Context { depth: visit.context.depth + 1, ..visit.context })
}

/// Whether a child of a node in this role belongs to a signature.
fn is_signature_of(parent: Role, is_content: bool) -> bool {
    match parent {
        Role::Signature | Role::Attribute | Role::Declaration(_) => true,
        Role::Plain | Role::Wrapper | Role::Data | Role::Block | Role::Tokens | Role::Comment => {
            false
        }
        Role::Scope(SymbolKind::Macro) => false,
        _ => !is_content,
    }
}

/// The parser may make up a token that the tree hides, so that only its parent shows the error.
fn is_source_of_error(node: Node<'_>) -> bool {
    node.is_error()
        || node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error())
}
