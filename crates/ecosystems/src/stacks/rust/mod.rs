//! Rust, with cargo.

mod commands;
mod editing;
mod runners;
mod syntax;
mod tools;

use super::Stack;

pub(super) const STACK: Stack = Stack {
    commands: Some(&commands::COMMANDS),
    tools: &tools::TOOLS,
    syntax: syntax::SYNTAX,
    runners: &runners::TEST_RUNNERS,
};
