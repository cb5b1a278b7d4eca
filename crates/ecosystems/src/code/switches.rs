//! Puts all stubs and mutants of a file into one version of it, each behind a switch.
//!
//! In a compiled language, every edit would cost a build. With switches the code is built once, and
//! each run turns some edits on. A switch is an environment variable, and is on if it is set.
//!
//! One edit that does not compile would spoil that build for all. So the only mutants that get a
//! switch are those of a condition, whose type cannot change.

use std::ops::Range;
use std::path::Path;

use super::{Function, Mutant, Program, Stub};

/// How a language asks whether a switch is on.
pub(crate) struct Switching {
    /// The condition, as it stands after `if`. `NAME` stands for the variable.
    pub(crate) is_on: &'static str,
    /// What must follow an `if` when another statement is on the same line.
    pub(crate) after_if: &'static str,
    /// Gives the expression that is `wrong` if the condition holds, and else `right`.
    pub(crate) choose: Option<fn(condition: &str, wrong: &str, right: &str) -> String>,
    /// A condition with one of these texts in it, or on its line, may have to stay as it is written.
    /// It may declare a name, narrow a type or be a constant.
    pub(crate) fixed_by: &'static [&'static str],
}

/// A version of a file whose edits are all off until their switches are on.
#[non_exhaustive]
pub struct Switched {
    /// The file.
    pub text: String,
    /// The variables of its switches.
    pub switches: Vec<String>,
}

impl Stub<'_> {
    /// How many different values a function can be made to return.
    pub const VALUES: usize = 3;

    /// The variable that has the function with this `number` return its [`Stub::Value`] `which`.
    pub fn switch(number: usize, which: usize) -> String {
        format!("PITCREW_STUB_{number}_{which}")
    }
}

impl Program {
    /// The file in which `functions` leave traces in the folder `traces`, and in which their stubs
    /// and those of `mutants` that are conditions have switches. Each mutant comes with the variable
    /// for its switch. The result is `None` if the language is not compiled.
    pub fn with_switches(
        &self,
        functions: &[(usize, &Function)],
        traces: &Path,
        mutants: &[(String, &Mutant)],
    ) -> Option<Switched> {
        let switching = self.editing.switching.as_ref()?;
        let is_on = |switch: &str| switching.is_on.replace("NAME", switch);
        let mut switches = Vec::new();
        let mut edits = Vec::new();
        let mut traced = Vec::new();
        for &(number, function) in functions {
            let Some(trace) = self.statement(function, number, Stub::Trace(traces)) else {
                continue;
            };
            let mut statements = String::new();
            for (which, stub) in function.entry.returns.iter().take(Stub::VALUES).enumerate() {
                let switch = Stub::switch(number, which);
                statements += &format!("if {} {{ {stub} }}{} ", is_on(&switch), switching.after_if);
                switches.push(switch);
            }
            edits.extend(function.entry.edits(&(statements + &trace)));
            traced.push(number);
        }

        for (switch, mutant) in mutants {
            let Some((bytes, choose)) = mutant.condition.clone().zip(switching.choose) else {
                continue;
            };
            let overlaps =
                |(other, _): &(Range<usize>, _)| other.start < bytes.end && bytes.start < other.end;
            if edits.iter().any(overlaps) || self.is_fixed(mutant, &bytes, switching) {
                continue;
            }
            let wrong = self.mutated_within(mutant, bytes.clone());
            edits.push((bytes.clone(), choose(&is_on(switch), &wrong, &self.text[bytes])));
            switches.push(switch.clone());
        }
        (!traced.is_empty()).then(|| Switched { text: self.edited(edits, &traced), switches })
    }

    fn is_fixed(&self, mutant: &Mutant, condition: &Range<usize>, switching: &Switching) -> bool {
        let line_start = self.text[..condition.start].rfind('\n').map_or(0, |at| at + 1);
        let rest = self.text[condition.end..].lines().next().unwrap_or_default();
        let lines = &self.text[line_start..condition.end + rest.len()];
        let mut around = self.functions.iter().filter(|it| it.lines.contains(&mutant.line));
        around.any(|it| it.entry.is_constant)
            || switching.fixed_by.iter().any(|text| lines.contains(text))
    }
}

/// The expression of C, Java and C# that chooses between two others.
pub(crate) fn ternary(condition: &str, wrong: &str, right: &str) -> String {
    format!("({condition} ? ({wrong}) : ({right}))")
}
