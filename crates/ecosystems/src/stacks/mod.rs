//! The stacks that pitcrew knows. To add one, write its module and put it in [`STACKS`].

mod bun;
mod cmake;
mod deno;
mod dotnet;
mod elixir;
mod go;
mod gradle;
pub(crate) mod javascript;
mod jvm;
mod maven;
mod others;
mod php;
mod python;
mod ruby;
mod rust;
mod swift;

use crate::commands::Commands;
use crate::conventions::Conventions;
use crate::runners::TestRunners;
use crate::source::Syntax;
use crate::tools::Tools;

/// Every stack. Their test commands and installs run in this order.
pub(crate) const STACKS: &[&Stack] = &[
    &rust::STACK,
    &bun::STACK,
    &javascript::STACK,
    &deno::STACK,
    &python::STACK,
    &go::STACK,
    &jvm::STACK,
    &maven::STACK,
    &gradle::STACK,
    &dotnet::STACK,
    &ruby::STACK,
    &php::STACK,
    &cmake::STACK,
    &elixir::STACK,
    &swift::STACK,
    &others::STACK,
];

/// All that pitcrew knows about one stack.
pub(crate) struct Stack {
    /// How a project is recognised, installed and tested, if pitcrew knows that.
    pub(crate) commands: Option<&'static Commands>,
    /// The folders and variables that its tools use.
    pub(crate) tools: &'static Tools,
    /// The names of its lockfiles and settings files, and the like.
    pub(crate) conventions: Conventions,
    /// How tests look in each of its languages.
    pub(crate) syntax: &'static [Syntax],
    /// How its test runners are made to give a result for each test.
    pub(crate) runners: &'static TestRunners,
}

impl Stack {
    /// A stack of which pitcrew knows only how its tests look.
    const fn with_syntax_only(syntax: &'static [Syntax]) -> Self {
        Self {
            commands: None,
            tools: &Tools::NONE,
            conventions: Conventions::NONE,
            syntax,
            runners: &TestRunners::NONE,
        }
    }
}

/// Every language in which pitcrew can find tests.
pub(crate) fn syntaxes() -> impl Iterator<Item = &'static Syntax> {
    STACKS.iter().flat_map(|stack| stack.syntax)
}
