//! Puts a statement at the start of some of a file's functions.

use std::ops::Range;
use std::path::Path;

use super::{Function, Program};

/// What a function does in place of its work, or before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stub<'a> {
    /// It throws.
    Throw,
    /// It returns one of its values: 0 is the emptiest. A function with fewer returns its last.
    Value(usize),
    /// It returns a value that its type may not have, so the file may not build.
    Guess,
    /// It makes the file `reached-NUMBER` in this folder, and then does its work.
    Trace(&'a Path),
}

impl Stub<'_> {
    /// How the names of the files that a trace makes begin.
    pub const TRACE_PREFIX: &'static str = "reached-";
}

impl Program {
    /// The file with `stub` in those of `functions` that can have it, if any can. Each function
    /// comes with its number for a trace.
    pub fn stubbed(&self, functions: &[(usize, &Function)], stub: Stub<'_>) -> Option<String> {
        let mut edits = Vec::new();
        let mut traced = Vec::new();
        for (number, function) in functions {
            let Some(statement) = self.statement(function, *number, stub) else { continue };
            edits.extend(function.entry.edits(&statement));
            traced.extend(matches!(stub, Stub::Trace(_)).then_some(*number));
        }
        (!edits.is_empty()).then(|| self.edited(edits, &traced))
    }

    /// The file with new text for some of its bytes, and with all that its `traced` functions need.
    pub(super) fn edited(
        &self,
        mut edits: Vec<(Range<usize>, String)>,
        traced: &[usize],
    ) -> String {
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let mut text = self.text.clone();
        let end = text.len();
        for (bytes, new) in edits.iter().rev() {
            text.replace_range(bytes.start.min(end)..bytes.end.min(end), new);
        }
        (self.editing.complete)(text, traced)
    }

    /// The statement that `stub` puts into `function`, if it has one for that.
    pub fn statement(&self, function: &Function, number: usize, stub: Stub<'_>) -> Option<String> {
        let entry = &function.entry;
        match stub {
            Stub::Throw => Some(self.editing.throw.to_owned()),
            Stub::Value(which) => entry.returns.get(which).or(entry.returns.last()).cloned(),
            Stub::Guess => entry.guess.map(str::to_owned),
            Stub::Trace(_) if entry.is_constant => None,
            Stub::Trace(folder) => {
                let path = folder.join(format!("{}{number}", Stub::TRACE_PREFIX));
                // Apart from its substitutions, every language reads a JSON string as a literal.
                let escape = |text: String, sign: char| text.replace(sign, &format!("\\{sign}"));
                let literal = serde_json::to_string(&path).ok()?;
                let literal = self.editing.substitutes.chars().fold(literal, escape);
                let statement = self.editing.trace.replace("NUMBER", &number.to_string());
                Some(statement.replace("PATH", &literal))
            }
        }
    }
}
