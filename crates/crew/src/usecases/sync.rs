//! `sync`: brings a ticket's base into its sandbox.

use std::path::PathBuf;

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_sandbox::{BaseMovement, SyncMode, SyncReport, SyncStatus, Trash};
use serde::Serialize;

use crate::error::Error;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::workspace::Workspace;

/// What [`Project::sync`](crate::Project::sync) is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SyncRequest {
    /// The ticket to bring up to date. Inside a sandbox you can leave it out.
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

/// Fetches, and brings the base into a ticket's branch. Uncommitted work stays uncommitted.
pub(crate) async fn sync(workspace: &Workspace, request: SyncRequest) -> Result<Synced, Error> {
    let mode = match request {
        SyncRequest { abort: true, .. } => SyncMode::Abort,
        SyncRequest { rebase: true, .. } => SyncMode::Rebase,
        _ => SyncMode::Merge,
    };
    workspace
        .blocking(move |workspace| {
            let (workspace, ticket, sandbox) = workspace.in_sandbox(request.ticket.as_deref())?;
            // The loop's lock keeps a check from reading the files while they change.
            let host = LoopHost::for_reading(&workspace, Some(&ticket))?;
            let _loop = host.open()?;

            let trash = Trash::new(sandbox.tree().root()?, workspace.trash_dir(&ticket));
            let sync = || workspace.worktrees().sync(&ticket, mode, &trash);
            let describe = |it: &SyncReport| (format!("{:?} with {}", it.status, it.base), 0);
            let report = workspace.audit.step("sync", sync, describe)?;
            Ok(Synced { ticket, path: sandbox.path, branch: sandbox.branch, report })
        })
        .await
}

/// How the base of a ticket has moved, as of the last fetch.
pub(crate) async fn base_movement(
    workspace: &Workspace,
    key: &TicketKey,
) -> Result<Option<BaseMovement>, Error> {
    let key = key.clone();
    let look = move |workspace: &Workspace| {
        Ok(workspace.worktrees().base_movement(&key, &workspace.sandbox(&key)?)?)
    };
    workspace.unrecorded().blocking(look).await
}
