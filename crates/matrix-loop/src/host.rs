use std::path::PathBuf;

use pitcrew_checks::Patterns;
use pitcrew_sandbox::{Access, Ran, Sandbox};

use crate::Terms;

/// A [`Host`]'s own error, whose message names the cause and the fix.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// What the loop needs from the program around it.
pub trait Host {
    /// The team's settings, and the files that `goal` is about.
    fn terms(&self, goal: &str) -> Result<Terms, HostError>;

    /// The rules and the context for `goal` as Markdown, in at most `room` characters.
    fn briefing(&self, goal: &str, room: Option<usize>) -> Result<String, HostError>;

    /// The check commands that the settings name now, which a batch takes up when it is planned again.
    fn checks(&self) -> Option<&[String]> {
        None
    }

    /// The commands that the settings name for installing dependencies, if they name any.
    fn setup_commands(&self) -> Option<&[String]> {
        None
    }

    /// The learned rules that have a pattern.
    fn patterns(&self) -> Result<Patterns, HostError>;

    /// Whether the policy, or a person, allows a command from the team's settings.
    fn trusts(&self, command: &str) -> Result<bool, HostError>;

    /// Waits until a ticket's sandbox has its dependencies, and says why if it could not get them.
    fn set_up(&self) -> Result<Option<String>, HostError>;

    /// A folder outside the project and outside every run's reach, for copies to run commands in.
    fn scratch(&self) -> Result<PathBuf, HostError>;

    /// Runs `line` confined in `place`, and gives the path of its log too.
    fn run(&self, line: &str, place: &Sandbox, access: Access)
    -> Result<(Ran, PathBuf), HostError>;

    /// Commits what is staged in a ticket's sandbox, with the repository's hooks.
    fn commit(&self, message: &str) -> Result<(), HostError>;

    /// Runs the repository's pre-commit hook on what is staged there, and gives any warnings about
    /// it. The hook may change files. A host that does this leaves the hook out of its commit.
    fn run_pre_commit(&self) -> Result<Vec<String>, HostError> {
        Ok(Vec::new())
    }

    /// Commits, and gives a warning for each hook that did not do its work.
    fn commit_and_warn(&self, message: &str) -> Result<Vec<String>, HostError> {
        self.commit(message).map(|()| Vec::new())
    }
}
