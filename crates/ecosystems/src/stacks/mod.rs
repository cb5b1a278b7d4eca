//! The stacks that pitcrew knows. To add one, write its module and put it in [`STACKS`].

pub(crate) mod go;
pub(crate) mod javascript;
pub(crate) mod jvm;
pub(crate) mod python;
pub(crate) mod rust;

use crate::commands::Commands;
use crate::runners::Runners;
use crate::source::Syntax;
use crate::tools::Tools;

pub(crate) const STACKS: &[&Stack] =
    &[&rust::STACK, &javascript::STACK, &python::STACK, &go::STACK, &jvm::STACK];

/// All that pitcrew knows about one stack.
pub(crate) struct Stack {
    /// How a project is recognised, installed and tested.
    pub(crate) commands: &'static Commands,
    /// The folders and variables that its tools use.
    pub(crate) tools: &'static Tools,
    /// How tests look in each of its languages.
    pub(crate) syntax: &'static [Syntax],
    /// How its test runners are made to give a result for each test.
    pub(crate) runners: &'static Runners,
}
