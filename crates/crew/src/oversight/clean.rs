//! Removing the sandboxes whose work is in the base.

use std::path::PathBuf;

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::Event;
use pitcrew_sandbox::{Sandbox, Unfinished, remove_folder};
use serde::Serialize;

use crate::{Error, Project};

/// What a clean has removed and kept, or would.
#[derive(Debug, Serialize)]
pub struct Cleaned {
    dry_run: bool,
    sandboxes: Vec<Fate>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Fate {
    ticket: TicketKey,
    path: PathBuf,
    is_removed: bool,
    kept_as: Option<Unfinished>,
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

impl Project {
    /// Removes the finished sandboxes among `tickets`, or among all, with their caches. Branches and evidence stay.
    pub async fn clean(&self, tickets: Vec<String>, dry_run: bool) -> Result<Cleaned, Error> {
        let wanted: Vec<TicketKey> =
            tickets.iter().map(|key| key.parse()).collect::<Result<_, _>>()?;
        let clean = move |project: &Self| {
            let mut all = project.worktrees().all()?;
            if let Some(unknown) =
                wanted.iter().find(|key| all.iter().all(|(known, _)| known != *key))
            {
                return Err(Error::NoSandbox(unknown.clone()));
            }
            all.retain(|(key, _)| wanted.is_empty() || wanted.contains(key));
            let warnings =
                if all.is_empty() { Vec::new() } else { project.worktrees().refresh()? };
            let fate = |(ticket, sandbox): (TicketKey, Sandbox)| {
                let (kept_as, error) = match project.clean_one(&ticket, &sandbox, dry_run) {
                    Ok(kept_as) => (kept_as, None),
                    Err(error) => (None, Some(error.to_string())),
                };
                Fate {
                    ticket,
                    path: sandbox.path,
                    is_removed: kept_as.is_none() && error.is_none(),
                    kept_as,
                    error,
                }
            };
            Ok(Cleaned { dry_run, sandboxes: all.into_iter().map(fate).collect(), warnings })
        };
        if dry_run { self.unrecorded().blocking(clean).await } else { self.blocking(clean).await }
    }

    fn clean_one(
        &self,
        key: &TicketKey,
        sandbox: &Sandbox,
        dry_run: bool,
    ) -> Result<Option<Unfinished>, Error> {
        let unfinished = self.unrecorded().worktrees().unfinished(sandbox)?;
        if unfinished.is_none() && !dry_run {
            // The record goes last, so that a clean which is cut short finds the rest again.
            let home = self.home.cache(key.as_str(), &sandbox.tree().state_dir());
            let scratch = home.as_ref().map(|home| home.with_added_extension("scratch"));
            home.into_iter().chain(scratch).try_for_each(|folder| remove_folder(&folder))?;
            self.on(key).worktrees().retire(key, sandbox)?;
            self.let_go(key)?;
            self.on(key)
                .trail
                .record(Event::new("step", "clean", sandbox.path.to_string_lossy()), 0);
        }
        Ok(unfinished)
    }
}
