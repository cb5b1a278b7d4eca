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
}
