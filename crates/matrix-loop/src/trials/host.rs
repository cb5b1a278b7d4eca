//! The part of a host that trials need.

use std::path::PathBuf;

use pitcrew_sandbox::{Access, RunOutput, Sandbox};

use crate::error::HostError;
use crate::host::Host;

/// What it takes to run a project's commands. Each method is as in [`Host`].
pub trait TrialHost {
    /// The commands that the settings name for installing dependencies, if they name any.
    fn setup_commands(&self) -> Option<&[String]>;

    /// Says why a ticket's sandbox could not get its dependencies, once that has been tried.
    fn set_up(&self) -> Result<Option<String>, HostError> {
        Ok(None)
    }

    /// A folder outside the project and outside every run's reach, for copies to run commands in.
    fn scratch(&self) -> Result<PathBuf, HostError>;

    /// Runs `line` confined in `place`, and gives the path of a log with all that it printed.
    fn run(
        &self,
        line: &str,
        place: &Sandbox,
        access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError>;

    /// How many isolated runs are worth making side by side. It is 1 if none can be made.
    fn width(&self) -> usize {
        1
    }

    /// Runs `lines` at the same time, each with its own access, and gives their results in order.
    fn run_together(
        &self,
        lines: Vec<(String, Access)>,
        place: &Sandbox,
    ) -> Result<Vec<(RunOutput, PathBuf)>, HostError> {
        lines.into_iter().map(|(line, access)| self.run(&line, place, access)).collect()
    }
}

impl TrialHost for &dyn Host {
    fn setup_commands(&self) -> Option<&[String]> {
        Host::setup_commands(*self)
    }

    fn set_up(&self) -> Result<Option<String>, HostError> {
        Host::set_up(*self)
    }

    fn scratch(&self) -> Result<PathBuf, HostError> {
        Host::scratch(*self)
    }

    fn run(
        &self,
        line: &str,
        place: &Sandbox,
        access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError> {
        Host::run(*self, line, place, access)
    }

    fn width(&self) -> usize {
        Host::width(*self)
    }

    fn run_together(
        &self,
        lines: Vec<(String, Access)>,
        place: &Sandbox,
    ) -> Result<Vec<(RunOutput, PathBuf)>, HostError> {
        Host::run_together(*self, lines, place)
    }
}
