//! Java and Kotlin, with Maven or Gradle.

mod commands;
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
    shared_settings: &["pom.xml", "build.gradle"],
    packages_by_folder: &["java", "kt"],
    ..Conventions::NONE
};
