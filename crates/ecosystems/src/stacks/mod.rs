//! The stacks that pitcrew knows. To add one, write its module and put it in [`STACKS`].

mod dotnet;
pub(crate) mod go;
pub(crate) mod javascript;
pub(crate) mod jvm;
mod others;
mod php;
pub(crate) mod python;
mod ruby;
pub(crate) mod rust;
mod swift;

use crate::commands::Commands;
use crate::runners::TestRunners;
use crate::source::Syntax;
use crate::tools::Tools;

pub(crate) const STACKS: &[&Stack] =
    &[&rust::STACK, &javascript::STACK, &python::STACK, &go::STACK, &jvm::STACK];

/// Of these, pitcrew knows only how tests look. One that gains commands moves to [`STACKS`].
const SYNTAX_ONLY: &[&[Syntax]] =
    &[dotnet::SYNTAX, ruby::SYNTAX, php::SYNTAX, swift::SYNTAX, others::SYNTAX];

/// All that pitcrew knows about one stack.
pub(crate) struct Stack {
    /// How a project is recognised, installed and tested.
    pub(crate) commands: &'static Commands,
    /// The folders and variables that its tools use.
    pub(crate) tools: &'static Tools,
    /// How tests look in each of its languages.
    pub(crate) syntax: &'static [Syntax],
    /// How its test runners are made to give a result for each test.
    pub(crate) runners: &'static TestRunners,
}

/// Every language in which pitcrew can find tests.
pub(crate) fn syntaxes() -> impl Iterator<Item = &'static Syntax> {
    STACKS.iter().map(|stack| stack.syntax).chain(SYNTAX_ONLY.iter().copied()).flatten()
}
