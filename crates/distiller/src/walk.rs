//! One pass over the syntax tree, in source order, that acts on each node's [`Role`].

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::{
    Error, SymbolKind,
    comment::Comments,
    draft::{Declaration, Draft, Edit},
    grammar::{Grammar, Names, NodeInContext, Role},
    parser::Parser,
    syntax::{
        closing_brackets, descendants, first_operand, is_literal, is_source_of_error, is_unclosed,
        text_of,
    },
    visit::{Context, Visit},
};

/// Data up to this length says more than a pointer to its lines would.
const SHORT_DATA_BYTES: usize = 80;

/// Up to this length, it is quicker to search a signature's text than its nodes.
const SHORT_SIGNATURE_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// What is dropped depends on its length.
    Skeleton,
    /// Nothing may depend on length: every value is dropped, and no type is.
    Api,
}

/// Drafts `source` by the syntax of `spelling`, which is either the same text or its respelling.
pub(crate) fn draft<'s>(
    grammar: &'static Grammar,
    source: &'s str,
    spelling: &str,
    purpose: Purpose,
) -> Result<Draft<'s>, Error> {
    let mut walk = Walk {
        grammar,
        source,
        purpose,
        parser: Parser::new(grammar, spelling)?,
        comments: Comments::new(source, grammar.docs),
        draft: Draft::new(source),
        function_found_at: None,
    };
    let tree = walk.parser.parse_file()?;
    walk.tree(&tree, Context::default())?;
    Ok(walk.draft.finish())
}

struct Walk<'s, 'p> {
    grammar: &'static Grammar,
    source: &'s str,
    purpose: Purpose,
    parser: Parser<'p>,
    comments: Comments<'s>,
    draft: Draft<'s>,
    /// Saves searching nested data again at every level on the way down to a function.
    function_found_at: Option<usize>,
}

impl<'s> Walk<'s, '_> {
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
            _ => is_source_of_error(node) || is_unclosed(node),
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
            Role::Block if may_drop => self.drop_block(visit),
            Role::Comment | Role::Remark if may_drop => self.shorten(node, role),
            Role::Block | Role::Comment | Role::Remark => {}
            Role::Tokens if let Some((open, close)) = closing_brackets(node) => {
                let context = Context { in_macro: true, ..visit.deeper()? };
                let tree = self.parser.parse_between(open, close)?;
                self.tree(&tree, context)?;
            }
            Role::Collapsed(_) => {
                self.enter(visit)?;
                let content = self.grammar.contents(node).next().unwrap_or(node);
                if may_drop && let Some((open, close)) = closing_brackets(content) {
                    self.draft.elide_between(open, close, visit.lines());
                }
            }
            _ if role.declares() => return self.enter(visit).map(Some),
            _ if node.has_error() => return Ok(Some(context)),
            _ if context.in_signature && self.is_bare(node) => {}
            _ if node.is_extra() || is_literal(node) => {
                self.draft.edit(self.trimmed(node), Edit::Literal)
            }
            _ => return Ok(Some(context)),
        }
        Ok(None)
    }

    /// Lists a declaration, and returns the context of its members.
    fn enter(&mut self, visit: &Visit<'_, 's>) -> Result<Context<'s>, Error> {
        let Visit { node, role, context, .. } = *visit;
        let names = (self.grammar.names)(node, self.source);
        let names = Names { owner: names.owner.or(context.parent), ..names };
        let inner = Context {
            parent: names.declared.first().copied().or(names.owner),
            declaration: Some(self.draft.declarations.len()),
            is_in_type: matches!(role, Role::Scope(SymbolKind::Type) | Role::Extension),
            ..visit.deeper()?
        };
        let content = self.grammar.contents(node).next();
        self.draft.declarations.push(Declaration {
            role,
            names,
            parent: context.declaration,
            lines: visit.lines(),
            lead: visit.lead(),
            bytes: node.byte_range(),
            content_start: content.map(|content| content.start_byte()),
        });
        Ok(inner)
    }

    fn drop_block(&mut self, visit: &Visit<'_, 's>) {
        let node = visit.node;
        if self.purpose == Purpose::Api {
            self.draft.edit(node.byte_range(), Edit::Elision(visit.lines()));
        } else if let Some(docstring) = self.docstring(node) {
            self.shorten(docstring, Role::Comment);
            self.draft.edit(docstring.end_byte()..node.end_byte(), Edit::Elision(visit.lines()));
        } else {
            self.draft.elide(node, visit.lines());
        }
    }

    /// The first statement of `block`, if it serves as a comment.
    fn docstring<'t>(&self, block: Node<'t>) -> Option<Node<'t>> {
        let node = first_operand(block).filter(|it| it.start_byte() == block.start_byte())?;
        let parent_kind = block.kind();
        let source = self.source;
        let current =
            NodeInContext { node, parent_kind, attributes: &[], is_in_type: false, source };
        (self.grammar.role_at(current) == Role::Comment).then_some(node)
    }

    fn shorten(&mut self, comment: Node<'_>, role: Role) {
        let bytes = self.trimmed(comment);
        let summary = (role == Role::Comment).then(|| self.comments.summary(bytes.clone()));
        self.draft.edit(bytes, Edit::Comment(summary.flatten()));
    }

    /// Some grammars count the line end as part of a comment.
    fn trimmed(&self, node: Node<'_>) -> Range<usize> {
        node.start_byte()..node.start_byte() + text_of(node, self.source).trim_end().len()
    }

    /// Whether `node` plainly has no comment and no literal in it.
    fn is_bare(&self, node: Node<'_>) -> bool {
        let text = text_of(node, self.source);
        text.len() <= SHORT_SIGNATURE_BYTES && !text.contains(['/', '#', '"', '\'', '`'])
    }

    fn is_long_data(&mut self, visit: &Visit<'_, 's>) -> bool {
        let is_value = visit.is_initialiser && matches!(visit.role, Role::Plain | Role::Field);
        (is_value || visit.role == Role::Data)
            && (self.purpose == Purpose::Api || visit.node.byte_range().len() > SHORT_DATA_BYTES)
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
