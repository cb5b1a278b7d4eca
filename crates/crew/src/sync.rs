//! `sync`: brings a ticket's base into its sandbox.

use std::path::PathBuf;

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_sandbox::{BaseMovement, SyncMode, SyncReport, SyncStatus, Trash};
use serde::Serialize;

use crate::matrix::Foreman;
use crate::runner::Cancelled;
use crate::{Error, Project};

/// What [`Project::sync`] is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SyncRequest {
    /// Whose sandbox. In a sandbox it may be left out.
    pub ticket: Option<String>,
    /// Whether to rebase onto the base, and not to merge it.
    pub rebase: bool,
    /// Whether to undo the sync that has stopped at conflicts.
    pub abort: bool,
}

/// What a sync has done, or the conflicts at which it has stopped.
#[derive(Debug, Serialize)]
pub struct Synced {
    ticket: TicketKey,
    path: PathBuf,
    branch: String,
    #[serde(flatten)]
    report: SyncReport,
}

displayed_by!(Synced, "synced.txt");

impl Synced {
    /// Whether it has stopped, and is to be called again once the conflicts are resolved.
    pub fn has_conflicts(&self) -> bool {
        self.report.status == SyncStatus::Conflicts
    }
}

impl Project {
    /// Fetches, and brings the base into a ticket's branch. Uncommitted work stays uncommitted.
    pub async fn sync(&self, request: SyncRequest) -> Result<Synced, Error> {
        let mode = match request {
            SyncRequest { abort: true, .. } => SyncMode::Abort,
            SyncRequest { rebase: true, .. } => SyncMode::Rebase,
            _ => SyncMode::Merge,
        };
        self.blocking(move |project| {
            let (project, ticket, sandbox) = project.in_sandbox(request.ticket.as_deref())?;
            // The loop's lock keeps a check from reading the files while they change.
            let foreman = Foreman::new(&project, Some(&ticket), Cancelled::default())?;
            let _loop = foreman.open()?;

            let trash = Trash::new(sandbox.tree().root()?, project.trash_folder(&ticket));
            let sync = || project.worktrees().sync(&ticket, mode, &trash);
            let describe = |it: &SyncReport| (format!("{:?} with {}", it.status, it.base), 0);
            let report = project.trail.step("sync", sync, describe)?;
            Ok(Synced { ticket, path: sandbox.path, branch: sandbox.branch, report })
        })
        .await
    }

    /// How a ticket's base has moved, as of the last fetch.
    pub(crate) async fn base_movement(
        &self,
        key: &TicketKey,
    ) -> Result<Option<BaseMovement>, Error> {
        let key = key.clone();
        let look = move |project: &Self| {
            let (_, _, sandbox) = project.in_sandbox(Some(key.as_str()))?;
            Ok(project.worktrees().base_movement(&key, &sandbox)?)
        };
        self.unrecorded().blocking(look).await
    }
}
