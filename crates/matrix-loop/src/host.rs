//! The trait through which the loop gets settings, context and confined runs.

use std::path::PathBuf;

use pitcrew_checks::Patterns;
use pitcrew_sandbox::{Access, RunOutput, Sandbox};

use crate::contract::ContractSettings;
use crate::error::HostError;

/// What the loop needs from the program around it.
///
/// `examples/embed_loop.rs` has a small implementation.
pub trait Host {
    /// The team's settings for a contract, and the files that `goal` is about.
    fn terms(&self, goal: &str) -> Result<ContractSettings, HostError>;

    /// The rules and the context for `goal` as Markdown, in at most `room` characters.
    fn briefing(&self, goal: &str, room: Option<usize>) -> Result<String, HostError>;

    /// The check commands that the settings name now, which a batch takes up when it is planned
    /// again.
    fn checks(&self) -> Option<&[String]> {
        None
    }

    /// The commands that the settings name for installing dependencies, if they name any.
    fn setup_commands(&self) -> Option<&[String]> {
        None
    }

    /// Describes the settings that change what a run can reach, if there are any. A result is reused
    /// only while this stays the same.
    #[doc(hidden)]
    fn surroundings(&self) -> Result<Option<String>, HostError> {
        Ok(None)
    }

    /// The files and folders that define the forge's CI, from the top of the project. A folder ends
    /// in `/`. No batch may change them, since CI would run that change with its own credentials.
    fn ci_paths(&self) -> Vec<String> {
        vec![".github/workflows/".to_owned()]
    }

    /// The learned rules that have a pattern.
    fn patterns(&self) -> Result<Patterns, HostError>;

    /// Whether the policy, or a person, allows a command from the team's settings.
    fn trusts(&self, command: &str) -> Result<bool, HostError>;

    /// Waits until a ticket's sandbox has its dependencies, and says why if it could not get them.
    fn set_up(&self) -> Result<Option<String>, HostError>;

    /// A folder outside the project and outside every run's reach, for copies to run commands in.
    fn scratch(&self) -> Result<PathBuf, HostError>;

    /// Runs `line` confined in `place`, and gives the path of a log with all that it printed.
    ///
    /// One bash must run `access.prelude` and then `line`, or the tests give no results.
    fn run(
        &self,
        line: &str,
        place: &Sandbox,
        access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError>;

    /// How many isolated runs are worth making side by side. It is 1 if none can be made.
    #[doc(hidden)]
    fn width(&self) -> usize {
        1
    }

    /// Runs `lines` at the same time, each with its own access, and gives their results in order.
    #[doc(hidden)]
    fn run_together(
        &self,
        lines: Vec<(String, Access)>,
        place: &Sandbox,
    ) -> Result<Vec<(RunOutput, PathBuf)>, HostError> {
        lines.into_iter().map(|(line, access)| self.run(&line, place, access)).collect()
    }

    /// Commits what is staged in a ticket's sandbox, with the repository's hooks.
    fn commit(&self, message: &str) -> Result<(), HostError>;

    /// Runs the repository's pre-commit hook on what is staged in the sandbox, and gives any
    /// warnings about it. The hook may change files. A host that runs it here must not run it
    /// again when it commits.
    fn run_pre_commit(&self) -> Result<Vec<String>, HostError> {
        Ok(Vec::new())
    }

    /// Commits, and gives a warning for each hook that did not do its work.
    fn commit_and_warn(&self, message: &str) -> Result<Vec<String>, HostError> {
        self.commit(message).map(|()| Vec::new())
    }

    /// Makes a commit that changes no file, for the sake of its message. A host that cannot do so
    /// leaves the branch as it is.
    fn commit_empty(&self, _message: &str) -> Result<Vec<String>, HostError> {
        Ok(Vec::new())
    }
}
