//! Go.

mod commands;
mod editing;
mod runners;
mod syntax;
mod tools;

use super::Stack;
use crate::conventions::Conventions;

pub(super) const STACK: Stack = Stack {
    commands: Some(&commands::COMMANDS),
    tools: &tools::TOOLS,
    conventions: CONVENTIONS,
    syntax: syntax::SYNTAX,
    runners: &runners::TEST_RUNNERS,
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["go.sum"],
    check_settings: &[".golangci"],
    packages_by_folder: &["go"],
    parameters_by_position: &["go"],
    tag_examples: &[(
        &["go"],
        r#"`t.Run("{KEY} AC1 …", …)`, or `// {KEY} AC1` above its `func Test…`"#,
    )],
    ..Conventions::NONE
};
