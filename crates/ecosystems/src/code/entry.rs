//! The start of a function's body, and the statements that return from there.

use std::ops::Range;

use tree_sitter::Node;

/// Where a statement can be put at the start of a function, and which ones return from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct FunctionEntry {
    pub(crate) name: Option<String>,
    /// The byte at which the statement goes.
    pub(crate) at: usize,
    /// How many bytes from there on give way to it, such as the arrow before an expression.
    pub(crate) replaced: usize,
    /// What comes before and after the statement.
    pub(crate) around: (String, String),
    /// What must be added further on, as when a body that was an expression becomes a block.
    pub(crate) closing: Option<(usize, &'static str)>,
    /// Statements that return different values, the emptiest first.
    pub(crate) returns: Vec<String>,
    /// Whether one of them must be wrong, whatever the right value is.
    pub(crate) has_wrong_value: bool,
    /// A statement that returns a value if the return type happens to allow it.
    pub(crate) guess: Option<&'static str>,
    /// Whether it sets up a new object, whose methods would crash without it.
    pub(crate) is_constructor: bool,
    /// Whether it runs while the program is compiled, and so cannot make a file.
    pub(crate) is_constant: bool,
}

impl FunctionEntry {
    /// For a `body` in braces. The statement goes under `condition`, which is always true, so that
    /// the compiler does not take the rest for dead code.
    pub(crate) fn in_braces(name: Option<&str>, body: Node<'_>, condition: &str) -> Self {
        Self {
            name: name.map(str::to_owned),
            at: body.start_byte() + 1,
            around: (format!(" if ({condition}) {{ "), " } ".to_owned()),
            ..Self::default()
        }
    }

    /// The edits of the file's text that put `statement` here.
    pub(super) fn edits(&self, statement: &str) -> Vec<(Range<usize>, String)> {
        let opening = [&self.around.0, statement, &self.around.1].concat();
        let closing = self.closing.map(|(at, closing)| (at..at, closing.to_owned()));
        [(self.at..self.at + self.replaced, opening)].into_iter().chain(closing).collect()
    }

    /// For a function that gives no value. To return at once is wrong for anything that it does.
    pub(crate) fn returning_with(self, statement: &str) -> Self {
        Self { returns: vec![statement.to_owned()], has_wrong_value: true, ..self }
    }

    /// For a constructor that `statement` ends, if it may end early.
    pub(crate) fn constructor(self, statement: Option<&str>) -> Self {
        let entry = Self { is_constructor: true, ..self };
        statement.into_iter().fold(entry, Self::returning_with)
    }

    /// For a function that may give these `values`, each of which takes the place of `VALUE` in
    /// `statement`.
    pub(crate) fn returning(self, statement: &str, values: &[impl AsRef<str>]) -> Self {
        let returns = values.iter().map(|it| statement.replace("VALUE", it.as_ref())).collect();
        Self { returns, has_wrong_value: values.len() > 1, ..self }
    }
}

/// The name of a type without its package, and what stands in its angle brackets. For
/// `java.util.List<String>` these are `List` and `String`.
pub(crate) fn generic_type(written: &str) -> (&str, &str) {
    let split = written.strip_suffix('>').and_then(|it| it.split_once('<'));
    let (name, arguments) = split.unwrap_or((written, ""));
    (name.rsplit(['.', ':']).next().unwrap_or(name).trim(), arguments.trim())
}
