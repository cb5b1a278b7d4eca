//! `clean`: removes the sandboxes whose work is in the base, and gives up others on request.

use std::path::PathBuf;

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::Event;
use pitcrew_sandbox::{Removal, Sandbox, remove_folder};
use serde::Serialize;

use crate::error::Error;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::workspace::Workspace;
use crate::runtime::{hook_state, ticket_state};
use crate::usecases::work::plan;

/// What a clean has removed and kept, or would.
#[derive(Debug, Serialize)]
pub struct Cleaned {
    dry_run: bool,
    abandon: bool,
    sandboxes: Vec<CleanedSandbox>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct CleanedSandbox {
    ticket: TicketKey,
    path: PathBuf,
    is_removed: bool,
    #[serde(flatten)]
    removal: Removal,
    trash: PathBuf,
    /// The ref with an abandoned ticket's work.
    saved_as: Option<String>,
    error: Option<String>,
}

displayed_by!(Cleaned, "cleaned.txt");

impl Cleaned {
    /// The tickets whose sandboxes go.
    pub fn finished(&self) -> Vec<String> {
        self.sandboxes.iter().filter(|it| it.is_removed).map(|it| it.ticket.to_string()).collect()
    }

    /// Whether one could not be judged, or not be removed.
    pub fn has_failed(&self) -> bool {
        self.sandboxes.iter().any(|it| it.error.is_some())
    }
}

/// Removes the finished sandboxes among `tickets`, or among all, with their caches. Branches and
/// evidence stay, and ignored files that a person may have made go to each ticket's trash.
pub(crate) async fn clean(
    workspace: &Workspace,
    tickets: Vec<String>,
    dry_run: bool,
) -> Result<Cleaned, Error> {
    remove_sandboxes(workspace, tickets, dry_run, false).await
}

/// Removes the sandboxes of `tickets` though they are not finished. Their work is saved in git.
pub(crate) async fn abandon(
    workspace: &Workspace,
    tickets: Vec<String>,
    dry_run: bool,
) -> Result<Cleaned, Error> {
    if tickets.is_empty() {
        return Err(Error::NoTicket);
    }
    remove_sandboxes(workspace, tickets, dry_run, true).await
}

async fn remove_sandboxes(
    workspace: &Workspace,
    tickets: Vec<String>,
    dry_run: bool,
    abandon: bool,
) -> Result<Cleaned, Error> {
    let wanted: Vec<TicketKey> = tickets.iter().map(|key| key.parse()).collect::<Result<_, _>>()?;
    let clean = move |workspace: &Workspace| {
        let mut all = workspace.worktrees().all()?;
        if let Some(unknown) = wanted.iter().find(|key| all.iter().all(|(known, _)| known != *key))
        {
            return Err(Error::NoSandbox(unknown.clone()));
        }
        all.retain(|(key, _)| wanted.is_empty() || wanted.contains(key));
        let warnings =
            if all.is_empty() || abandon { Vec::new() } else { workspace.worktrees().refresh()? };
        let clean_ticket = |(ticket, sandbox): (TicketKey, Sandbox)| {
            let mut row = CleanedSandbox {
                trash: workspace.trash_dir(&ticket),
                ticket,
                path: sandbox.path.clone(),
                is_removed: false,
                removal: Removal::default(),
                saved_as: None,
                error: None,
            };
            let result = clean_one(workspace, &mut row, &sandbox, dry_run, abandon);
            row.is_removed = result.is_ok() && row.removal.kept_as.is_none();
            CleanedSandbox { error: result.err().map(|error| error.to_string()), ..row }
        };
        let sandboxes = all.into_iter().map(clean_ticket).collect();
        Ok(Cleaned { dry_run, abandon, sandboxes, warnings })
    };
    if dry_run {
        workspace.unrecorded().blocking(clean).await
    } else {
        workspace.blocking(clean).await
    }
}

fn clean_one(
    workspace: &Workspace,
    row: &mut CleanedSandbox,
    sandbox: &Sandbox,
    dry_run: bool,
    abandon: bool,
) -> Result<(), Error> {
    let key = &row.ticket;
    // The loop knows which files its commands have left. If it cannot be read, those count as
    // uncommitted work.
    let overview =
        LoopHost::for_reading(&workspace.unrecorded(), Some(key)).and_then(|host| host.overview());
    let content = overview.as_ref().ok().map(|it| it.tree.as_str());
    row.removal = workspace.unrecorded().worktrees().removal(sandbox, content, abandon)?;
    if row.removal.kept_as.is_some() {
        return Ok(());
    }
    row.removal.trashed.extend(plan::file_with_notes(sandbox, key));
    if dry_run {
        return Ok(());
    }

    let recording = workspace.recording_for(key);
    if abandon {
        row.saved_as = Some(recording.worktrees().save_abandoned(key, sandbox, &row.trash)?);
    }
    ticket_state::file(workspace, key).update(|state| state.is_abandoned = abandon)?;
    // The record goes last, so that a clean which is cut short finds the rest again.
    let home = workspace.home.cache(key.as_str(), &sandbox.tree().state_dir());
    let scratch = home.as_ref().map(|home| home.with_added_extension("scratch"));
    let copy = scratch.as_deref().filter(|it| it.exists());
    drop(copy.map(pitcrew_matrix_loop::lock_copy).transpose()?);
    home.into_iter().chain(scratch).try_for_each(|folder| remove_folder(&folder))?;
    recording.worktrees().remove(key, sandbox, &row.removal, &row.trash)?;
    hook_state::release(&workspace.ticket_dir(key))?;
    let step = if abandon { "abandon" } else { "clean" };
    recording.audit.record(Event::new("step", step, sandbox.path.to_string_lossy()), 0);
    Ok(())
}
