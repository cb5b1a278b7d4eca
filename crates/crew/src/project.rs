use std::path::{Path, PathBuf};
use std::sync::Arc;

use pitcrew_agent_core::TicketKey;
use pitcrew_audit::Log;
use pitcrew_distiller::{Distiller, TreeSitter};
use pitcrew_downstream::pool::Pool;
use pitcrew_downstream::{LocalTickets, Tracker};
use pitcrew_rules::Learned;
use pitcrew_sandbox::{Executor, Git, Repo, Sandbox, Sandboxes, Worktrees};

use crate::Error;
use crate::hooks::Session;
use crate::settings::Settings;
use crate::trail::Trail;
use crate::user_config::Home;

/// One repository, opened for one call. This file and `services.rs` pick what stands behind each trait for it.
#[derive(Clone)]
pub struct Project {
    pub(crate) repo: Repo,
    pub(crate) home: Home,
    pub(crate) trail: Trail,
    pub(crate) executor: Option<Arc<dyn Executor>>,
    pub(crate) pool: Pool,
    pub(crate) session: Option<Session>,
}

impl Project {
    /// The user's checkout.
    pub fn path(&self) -> &Path {
        self.repo.checkout().path()
    }

    /// Where a report goes unless told otherwise, out of git's sight.
    pub fn report_file(&self) -> PathBuf {
        self.repo.state_dir().join("report.html")
    }

    /// Whether `word` is the key of a ticket that has a sandbox.
    pub fn has_sandbox(&self, word: &str) -> bool {
        self.in_sandbox(Some(word)).is_ok()
    }

    /// This project recording for a ticket, with that ticket's key and sandbox.
    pub(crate) fn in_sandbox(
        &self,
        ticket: Option<&str>,
    ) -> Result<(Self, TicketKey, Sandbox), Error> {
        let key = self.key(ticket)?;
        let sandbox = self.sandboxes().find(&key)?.ok_or_else(|| Error::NoSandbox(key.clone()))?;
        Ok((self.on(&key), key, sandbox))
    }

    /// The same project, with all that is done recorded for `ticket`.
    pub(crate) fn on(&self, ticket: &TicketKey) -> Self {
        let mut trail = self.trail.on(ticket);
        if let Some(session) = &self.session {
            trail.conversation =
                Some(session.conversation_in(self.custody(ticket).load().unwrap_or_default()));
        }
        Self { trail, ..self.clone() }
    }

    /// The same project, for a call that must write nothing, not even to the audit log.
    pub(crate) fn unrecorded(&self) -> Self {
        Self { trail: Trail::default(), ..self.clone() }
    }

    /// Does `work`, which waits for the disk or for git, where it holds up no other call.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let project = self.clone();
        tokio::task::spawn_blocking(move || work(&project)).await.map_err(|_| Error::Interrupted)?
    }

    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        Settings::read(&self.repo.checkout().root()?)
    }

    pub(crate) fn git(&self) -> Git {
        let trail = self.trail.clone();
        Git::new(&self.repo).observed(move |call| trail.git(&call))
    }

    pub(crate) fn sandboxes(&self) -> impl Sandboxes + use<> {
        self.worktrees()
    }

    pub(crate) fn worktrees(&self) -> Worktrees {
        Worktrees::new(self.git())
    }

    pub(crate) fn local_tickets(&self) -> Result<impl Tracker + use<>, Error> {
        Ok(LocalTickets::new(self.repo.checkout().root()?))
    }

    pub(crate) fn learned(&self) -> Learned {
        Learned::at(self.repo.state_dir().join("learned-rules.json"))
    }
}

pub(crate) fn audit_log(repo: &Repo) -> Log {
    Log::at(repo.state_dir().join("audit.jsonl"))
}

pub(crate) fn distiller() -> impl Distiller {
    TreeSitter::default()
}
