//! A ticket's sandbox, with all that running something in it takes.

use std::path::Path;

use pitcrew_agent_core::TicketKey;
use pitcrew_sandbox::Sandbox;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined;
use crate::runtime::confined::{Cancelled, ConfinedShell};
use crate::runtime::guard::command::CommandGuard;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// A ticket's sandbox for the length of one call.
pub(crate) struct SandboxSession {
    pub(crate) workspace: Workspace,
    pub(crate) key: TicketKey,
    pub(crate) sandbox: Sandbox,
    pub(crate) settings: Settings,
    pub(crate) guard: CommandGuard,
    pub(crate) shell: ConfinedShell,
}

/// Does `work` in a ticket's sandbox. Dropping the future ends whatever is running there.
pub(crate) async fn in_sandbox<T: Send + 'static>(
    workspace: &Workspace,
    backends: &Backends,
    ticket: Option<String>,
    work: impl FnOnce(SandboxSession) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let backends = backends.clone();
    confined::cancellable(workspace, move |workspace, cancelled| {
        work(SandboxSession::open(workspace, &backends, ticket.as_deref(), cancelled)?)
    })
    .await
}

impl SandboxSession {
    pub(crate) fn open(
        workspace: &Workspace,
        backends: &Backends,
        ticket: Option<&str>,
        cancelled: Cancelled,
    ) -> Result<Self, Error> {
        let (workspace, key, sandbox) = workspace.in_sandbox(ticket)?;
        let settings = workspace.settings()?;
        let guard = CommandGuard::new(&workspace, &settings)?;
        let shell = ConfinedShell::new(
            &workspace,
            backends,
            Some(&key),
            &sandbox.tree(),
            &settings,
            cancelled,
        );
        Ok(Self { workspace, key, sandbox, settings, guard, shell })
    }

    /// Says why a coder may not run the git command `line` in `folder`, if it may not.
    pub(crate) fn guard_git(&self, line: &str, folder: &Path) -> Result<(), String> {
        match self.guard.judge(line, &self.sandbox, folder) {
            Ok(judgement) if judgement.is_allowed() => Ok(()),
            Ok(judgement) => Err(judgement.to_string()),
            Err(error) => Err(error.to_string()),
        }
    }
}
