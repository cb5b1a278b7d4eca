//! Runs the commands of `verify`, confined, in a copy among the user's caches.

use std::path::PathBuf;

use pitcrew_matrix_loop::{HostError, TrialHost};
use pitcrew_sandbox::{Access, RunOutput, Sandbox, Snapshots};

use super::branch::Branch;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined::{Cancelled, ConfinedShell, RunSpec};
use crate::runtime::guard::{access, grants};
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// The [`TrialHost`] of one branch.
pub(super) struct VerifyHost<'a> {
    settings: &'a Settings,
    snapshots: Snapshots,
    shell: ConfinedShell,
    /// Says which settings have no effect, since nobody has approved them.
    pub(super) warning: Option<String>,
}

impl<'a> VerifyHost<'a> {
    /// The base's commands need no approval: they run confined, as the branch's own tests do, and
    /// those can do as much. One that the policy denies outright is the exception.
    pub(super) fn new(
        workspace: &Workspace,
        backends: &Backends,
        branch: &'a Branch,
        cancelled: Cancelled,
    ) -> Result<Self, Error> {
        let Branch { settings, tree, .. } = branch;
        let is_approved = grants::are_approved(workspace, settings)?;
        if !is_approved && let Some(command) = grants::first_denied(workspace, settings)? {
            return Err(Error::CommandDenied(command));
        }
        let shell = ConfinedShell::new(workspace, backends, None, tree, settings, cancelled);
        Ok(Self {
            settings,
            snapshots: branch.snapshots()?,
            shell: shell.among_caches("verify", tree)?,
            warning: access::warning(settings).filter(|_| !is_approved),
        })
    }
}

impl TrialHost for VerifyHost<'_> {
    fn setup_commands(&self) -> Option<&[String]> {
        self.settings.setup()
    }

    fn scratch(&self) -> Result<PathBuf, HostError> {
        Ok(self.shell.scratch()?)
    }

    fn run(
        &self,
        line: &str,
        copy: &Sandbox,
        mut access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError> {
        let place = self.snapshots.hide_credentials(copy, &mut access)?;
        Ok(self.shell.run(RunSpec::of_check(line, &place, access))?)
    }

    fn width(&self) -> usize {
        self.shell.width()
    }

    fn run_together(
        &self,
        mut lines: Vec<(String, Access)>,
        copy: &Sandbox,
    ) -> Result<Vec<(RunOutput, PathBuf)>, HostError> {
        let mut place = copy.clone();
        for (_, access) in &mut lines {
            place = self.snapshots.hide_credentials(copy, access)?;
        }
        Ok(self.shell.run_together(lines, &place)?)
    }
}
