//! Small edits that make one line wrong. The grammars name their expressions alike, so one table serves.

use std::ops::Range;

use tree_sitter::Node;

use super::{Program, text_of};

/// Each operator, and what takes its place.
const OPERATORS: &[(&str, &str)] = &[
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("is", "is not"),
    ("is not", "is"),
    ("in", "not in"),
    ("not in", "in"),
    ("&&", "||"),
    ("||", "&&"),
    ("and", "or"),
    ("or", "and"),
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("//", "*"),
    ("%", "*"),
];
const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "//", "%"];
const CONSTANTS: &[(&str, &str)] =
    &[("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];

/// One wrong version of one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mutant {
    /// The line.
    pub line: usize,
    /// The edit in words, such as "`<` to `<=`".
    pub edit: String,
    bytes: Range<usize>,
    replacement: String,
    /// The bytes of the whole expression, if that is true or false both with the edit and without.
    pub(super) condition: Option<Range<usize>>,
}

impl Program {
    /// The file with one of its `mutants`.
    pub fn mutated(&self, mutant: &Mutant) -> String {
        self.mutated_within(mutant, 0..self.text.len())
    }

    /// The same for a `part` of the file that holds the mutant.
    pub(super) fn mutated_within(&self, mutant: &Mutant, part: Range<usize>) -> String {
        let before = &self.text[part.start..mutant.bytes.start];
        [before, &mutant.replacement, &self.text[mutant.bytes.end..part.end]].concat()
    }
}

/// The edit that can be made at `node`, if there is one.
pub(super) fn of(node: Node<'_>, source: &str) -> Option<Mutant> {
    let look_up = |table: &[(&str, &'static str)], text: &str| {
        table.iter().find(|(from, _)| *from == text).map(|(_, to)| (*to).to_owned())
    };
    let text = text_of(node, source);
    let (edited, replacement) = match node.kind() {
        "binary"
        | "binary_expression"
        | "binary_operator"
        | "boolean_operator"
        | "comparison_operator" => {
            let operator = node.child(1)?;
            let joins_text =
                text.contains(['"', '\'', '`']) && ["+", "%"].contains(&operator.kind());
            let is_javascript_in = operator.kind() == "in" && node.kind() == "binary_expression";
            let replacement = look_up(OPERATORS, text_of(operator, source))?;
            (!joins_text && !is_javascript_in).then_some((operator, replacement))?
        }
        "unary"
        | "unary_expression"
        | "unary_op_expression"
        | "prefix_unary_expression"
        | "not_operator" => {
            (node.child(0).filter(|it| ["!", "not"].contains(&it.kind()))?, String::new())
        }
        "true" | "false" | "boolean" => (node, look_up(CONSTANTS, text)?),
        "integer"
        | "integer_literal"
        | "int_literal"
        | "decimal_integer_literal"
        | "number"
        | "number_literal" => (node, text.parse::<u64>().ok()?.checked_add(1)?.to_string()),
        _ => return None,
    };
    let from = text_of(edited, source);
    let edit = match replacement.as_str() {
        "" => format!("`{from}` removed"),
        to => format!("`{from}` to `{to}`"),
    };
    let is_condition = edited != node && !ARITHMETIC.contains(&from);
    Some(Mutant {
        condition: is_condition.then(|| node.byte_range()),
        line: edited.start_position().row + 1,
        edit,
        bytes: edited.byte_range(),
        replacement,
    })
}
