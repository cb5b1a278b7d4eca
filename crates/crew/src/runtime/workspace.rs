//! One repository with pitcrew's state in it, opened for one call.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::TicketKey;
use pitcrew_sandbox::{Branches, Git, Repo, Sandbox, Sandboxes, Worktrees};

use crate::error::Error;
use crate::runtime::audit::AuditRecorder;
use crate::runtime::home::{Defaults, Home};
use crate::runtime::hook_state;
use crate::runtime::hook_state::ServerSession;
use crate::runtime::settings::Settings;

/// What is on this machine for one project. It can run git, but no other program, and it asks no
/// service: a function that does either takes the [`Backends`](crate::Backends) too.
#[derive(Clone)]
pub(crate) struct Workspace {
    pub(crate) repo: Repo,
    pub(crate) home: Home,
    pub(crate) audit: AuditRecorder,
    pub(crate) server: Option<ServerSession>,
}

impl Workspace {
    /// The user's checkout.
    pub(crate) fn path(&self) -> &Path {
        self.repo.checkout().path()
    }

    /// The folder with all that pitcrew stores about the ticket `key`.
    pub(crate) fn ticket_dir(&self, key: &TicketKey) -> PathBuf {
        self.repo.state_dir().join("tickets").join(key.as_str())
    }

    /// Where the files go that are discarded from the sandbox of `key`.
    pub(crate) fn trash_dir(&self, key: &TicketKey) -> PathBuf {
        self.ticket_dir(key).join("trash")
    }

    /// The team's settings. They come from the user's checkout, where no coder writes.
    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        Settings::read(&self.repo.checkout().root()?)
    }

    /// What the user has saved for this project.
    pub(crate) fn defaults(&self) -> Result<Defaults, Error> {
        self.home.defaults(self.path())
    }

    /// The name of the project's folder.
    pub(crate) fn name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The gateway to git, with each call recorded.
    pub(crate) fn git(&self) -> Git {
        let audit = self.audit.clone();
        Git::new(&self.repo).observed(move |call| audit.git(&call))
    }

    pub(crate) fn worktrees(&self) -> Worktrees {
        Worktrees::new(self.git())
    }

    pub(crate) fn branches(&self) -> Branches {
        Branches::new(self.git())
    }

    /// The key that the user has given. Inside a sandbox they can leave it out.
    pub(crate) fn key(&self, given: Option<&str>) -> Result<TicketKey, Error> {
        match given.filter(|key| !key.trim().is_empty()) {
            Some(key) => Ok(key.parse()?),
            None => self.repo.ticket().cloned().ok_or(Error::NoTicket),
        }
    }

    /// The sandbox of the ticket `key`. It is an error if there is none.
    pub(crate) fn sandbox(&self, key: &TicketKey) -> Result<Sandbox, Error> {
        self.worktrees().find(key)?.ok_or_else(|| Error::NoSandbox(key.clone()))
    }

    /// Finds the key and the sandbox of `ticket`. It also gives a workspace that records its events
    /// as that ticket's.
    pub(crate) fn in_sandbox(
        &self,
        ticket: Option<&str>,
    ) -> Result<(Self, TicketKey, Sandbox), Error> {
        let key = self.key(ticket)?;
        let sandbox = self.sandbox(&key)?;
        Ok((self.recording_for(&key), key, sandbox))
    }

    /// The same workspace, with each event recorded as one of the ticket `key`.
    pub(crate) fn recording_for(&self, key: &TicketKey) -> Self {
        let mut audit = self.audit.for_ticket(key);
        if let Some(server) = &self.server {
            let state = hook_state::file(&self.ticket_dir(key)).load().unwrap_or_default();
            audit.conversation = Some(server.conversation_in(state));
        }
        Self { audit, ..self.clone() }
    }

    /// The same workspace, for a call that must write nothing, not even to the audit log.
    pub(crate) fn unrecorded(&self) -> Self {
        Self { audit: AuditRecorder::default(), ..self.clone() }
    }

    /// Does `work`, which waits for the disk or for git, on a thread where it holds up no other call.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let workspace = self.clone();
        tokio::task::spawn_blocking(move || work(&workspace))
            .await
            .map_err(|_| Error::Interrupted)?
    }
}
