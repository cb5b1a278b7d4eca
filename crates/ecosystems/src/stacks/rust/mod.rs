//! Rust, with cargo.

mod commands;
mod editing;
mod runners;
mod syntax;
mod tools;

use super::Stack;
use crate::conventions::Conventions;
use crate::runners::not_run::NOT_INSTALLED;

pub(super) const STACK: Stack = Stack {
    commands: Some(&commands::COMMANDS),
    tools: &tools::TOOLS,
    conventions: CONVENTIONS,
    syntax: syntax::SYNTAX,
    runners: &runners::TEST_RUNNERS,
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["Cargo.lock"],
    check_settings: &["clippy.toml"],
    shared_settings: &["Cargo.toml", "nextest.toml", "config.toml"],
    obeyed_at_once: &["config.toml"],
    index_files: &["mod"],
    parameters_by_position: &["rs"],
    refusals: &[
        ("could not find `Cargo.toml`", "there is no Cargo.toml"),
        ("error: no such command", NOT_INSTALLED),
    ],
    import_words: &["use", "mod"],
    tag_examples: &[(&["rs"], "`fn {key}_ac1_…()`, or `// {KEY} AC1` above its `#[test]`")],
    ..Conventions::NONE
};
