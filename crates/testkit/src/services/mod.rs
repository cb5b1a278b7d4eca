//! Stand-ins for the services, written from what their makers document and as strict as that.

mod github;
mod jira;
mod sonar;

use std::process::Command;

pub use self::github::{GitHub, Hub};
pub use self::jira::Jira;
pub use self::sonar::Sonar;
use crate::Project;

/// What every made-up token has in it. It has no form that a redactor knows.
pub const TOKEN: &str = "madeup4tests";

/// All of them, each at its own origin and with its own token.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "they are names")]
pub struct Services {
    pub jira: Jira,
    pub github: GitHub,
    pub sonar: Sonar,
}

impl Services {
    /// Jira Cloud, and a GitHub whose repository is the project's origin.
    pub fn start(project: &Project) -> Self {
        Self {
            jira: Jira::cloud(),
            github: GitHub::start(project.beside("origin.git")),
            sonar: Sonar::start(),
        }
    }

    /// `command` with the variables that lead to them.
    pub fn configure<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .envs([self.jira.variables(), self.github.variables(), self.sonar.variables()].concat())
    }
}
