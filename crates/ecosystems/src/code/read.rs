//! One walk over a file's syntax tree, which gives each token to a function or to the rest.

use pitcrew_distiller::{Language, with_tree};
use tree_sitter::{Node, Tree};

use super::{ANONYMOUS, Editing, Function, Program, mutants, parts, text_of};

/// A function that the walk is in.
struct OpenFunction {
    /// Its position among the program's functions.
    index: usize,
    end_byte: usize,
    body_byte: usize,
    is_named: bool,
}

pub(super) fn program(
    language: Language,
    editing: &'static Editing,
    text: &str,
) -> Option<Program> {
    let read = |tree: &Tree| {
        let is_readable = editing.tolerates_errors || !tree.root_node().has_error();
        is_readable.then(|| walk(tree, editing, text))
    };
    with_tree(language, text, read).ok()?
}

fn walk(tree: &Tree, editing: &'static Editing, text: &str) -> Program {
    let mut program = Program {
        functions: Vec::new(),
        other_tokens: Vec::new(),
        mutants: Vec::new(),
        text: text.to_owned(),
        editing,
    };
    let mut open = Vec::<OpenFunction>::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        open.retain(|function| function.end_byte > node.start_byte());
        let is_passed_over =
            node.kind().contains("comment") || (editing.is_passed_over)(node, text);
        if !is_passed_over {
            program.visit(node, &mut open);
            if cursor.goto_first_child() {
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return program;
            }
        }
    }
}

impl Program {
    fn visit(&mut self, node: Node<'_>, open: &mut Vec<OpenFunction>) {
        let is_in_named = open.iter().any(|function| function.is_named);
        if let Some(entry) = (self.editing.entry)(node, &self.text)
            && (entry.name.is_some() || !is_in_named)
        {
            open.push(OpenFunction {
                index: self.functions.len(),
                end_byte: node.end_byte(),
                body_byte: node.child_by_field_name("body").map_or(entry.at, |it| it.start_byte()),
                is_named: entry.name.is_some(),
            });
            self.functions.push(Function {
                name: entry.name.clone().unwrap_or_else(|| ANONYMOUS.to_owned()),
                lines: node.start_position().row + 1..=node.end_position().row + 1,
                tokens: Vec::new(),
                head_tokens: 0,
                entry,
            });
        }

        let token = token(node, &self.text, self.editing);
        let Some(inner) = open.last() else {
            return self.other_tokens.extend(token);
        };
        let function = &mut self.functions[inner.index];
        function.tokens.extend(token);
        if node.start_byte() < inner.body_byte {
            function.head_tokens = function.tokens.len();
        } else {
            self.mutants.extend(mutants::of(node, &self.text));
        }
    }
}

/// What `node` itself adds to the meaning of the code. In Python, a block that starts further right
/// or left means something else, so its number of statements counts.
fn token(node: Node<'_>, source: &str, editing: &Editing) -> Option<String> {
    let text = text_of(node, source);
    match node.kind() {
        "block" if !text.starts_with('{') => {
            let statements =
                parts(node).into_iter().filter(|it| !(editing.is_passed_over)(*it, source));
            Some(statements.count().to_string())
        }
        "string_content" => Some(text.replace('\r', "")),
        _ => (node.child_count() == 0 && !text.trim().is_empty()).then(|| text.replace('\r', "")),
    }
}
