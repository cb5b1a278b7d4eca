//! One pass over the syntax tree, in source order, that acts on each node's [`Role`].

use tree_sitter::{Node, Tree};

use crate::{
    Error, Skeleton, SymbolKind,
    comment::Comments,
    draft::Draft,
    grammar::{Grammar, Role},
    parser::Parser,
    syntax::{closing_brackets, descendants, is_source_of_error},
    visit::{Context, Visit},
};

/// Data up to this length says more than a pointer to its lines would.
const SHORT_DATA_BYTES: usize = 80;

/// Distils `source` by the syntax of `spelling`, which is either the same text or its respelling.
pub(crate) fn skeleton(
    grammar: &'static Grammar,
    source: &str,
    spelling: &str,
) -> Result<Skeleton, Error> {
    let mut walk = Walk {
        grammar,
        source,
        parser: Parser::new(grammar, spelling)?,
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

impl<'s> Walk<'s> {
    /// Keeps a stack of its own, since a long union or call chain is as deep as it is long.
    fn tree(&mut self, tree: &Tree, context: Context<'s>) -> Result<(), Error> {
        let mut stack = self.top_level(Visit::root(tree.root_node(), context));
        stack.reverse();
        while let Some(mut visit) = stack.pop() {
            if self.is_long_data(&visit) {
                visit.role = Role::Block;
            }
            self.check_syntax(&mut visit);
            if let Some(context) = self.act(&visit)? {
                visit.context = context;
                stack.extend(visit.children(self.grammar, self.source).into_iter().rev());
            }
        }
        Ok(())
    }

    /// An unclosed bracket turns the root itself into an error, but what came before is sound.
    fn top_level<'t>(&mut self, root: Visit<'t, 's>) -> Vec<Visit<'t, 's>> {
        if root.node.is_error() {
            let mut children = root.children(self.grammar, self.source);
            if let Some(broken) = children.iter().position(|child| !child.node.is_named()) {
                self.draft.mark_unparsed(children[broken].node, root.node);
                children[broken..].iter_mut().for_each(|child| child.context.in_unparsed = true);
                return children;
            }
        }
        vec![root]
    }

    fn check_syntax(&mut self, visit: &mut Visit<'_, 's>) {
        let Visit { node, role, context, .. } = *visit;
        let failed = match role {
            // One lost bracket, and a body swallows the declarations after it.
            Role::Block | Role::Collapsed(_) => node.has_error(),
            // Macros such as `thread_local!` let the last semicolon go.
            _ if context.in_macro && node.is_missing() && node.kind() == ";" => false,
            _ => is_source_of_error(node),
        };
        if failed && !context.in_unparsed {
            self.draft.mark_unparsed(node, node);
            visit.context.in_unparsed = true;
        }
    }

    /// Returns the context for the node's children, if they are to be visited.
    fn act(&mut self, visit: &Visit<'_, 's>) -> Result<Option<Context<'s>>, Error> {
        let Visit { node, role, context, .. } = *visit;
        let may_drop = !context.in_unparsed;
        match role {
            Role::Block => {
                if may_drop {
                    self.draft.elide(node, visit.lines());
                }
                Ok(None)
            }
            Role::Comment => {
                if may_drop && let Some((bytes, rest)) = self.comments.shorten(node.byte_range()) {
                    self.draft.replace(bytes, rest);
                }
                Ok(None)
            }
            Role::Tokens if let Some((open, close)) = closing_brackets(node) => {
                let context = Context { in_macro: true, ..visit.deeper()? };
                let tree = self.parser.parse_between(open, close)?;
                self.tree(&tree, context)?;
                Ok(None)
            }
            Role::Collapsed(kind) => {
                self.enter(visit, Some(kind))?;
                if may_drop {
                    self.collapse(visit);
                }
                Ok(None)
            }
            Role::Declaration(kind) | Role::Scope(kind) | Role::Binding(kind) => {
                self.enter(visit, Some(kind)).map(Some)
            }
            Role::Function => self.enter(visit, Some(SymbolKind::Function)).map(Some),
            Role::Extension | Role::Field => self.enter(visit, None).map(Some),
            _ => Ok(Some(context)),
        }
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
        Ok(Context { parent: names.declared.first().copied().or(parent), ..visit.deeper()? })
    }

    /// Leaves one line, shared with the last attribute.
    fn collapse(&mut self, visit: &Visit<'_, 's>) {
        let node = visit.node;
        if let Some(attribute) = visit.attribute {
            self.draft.replace(attribute.end_byte()..node.start_byte(), " ".to_owned());
        }
        if let Some((open, close)) = closing_brackets(self.grammar.content(node).unwrap_or(node)) {
            self.draft.elide_between(open, close, visit.lines());
        }
    }

    fn is_long_data(&mut self, visit: &Visit<'_, 's>) -> bool {
        let is_value = visit.is_initialiser && matches!(visit.role, Role::Plain | Role::Field);
        (is_value || visit.role == Role::Data)
            && visit.node.byte_range().len() > SHORT_DATA_BYTES
            && !self.holds_function(visit.node)
    }

    fn holds_function(&mut self, node: Node<'_>) -> bool {
        if self.function_found_at.is_some_and(|at| node.byte_range().contains(&at)) {
            return true;
        }
        let function = descendants(node).find(|&inner| {
            matches!(self.grammar.role_by_kind(inner), Role::Function | Role::Closure)
        });
        self.function_found_at = function.map(|it| it.start_byte()).or(self.function_found_at);
        function.is_some()
    }
}
