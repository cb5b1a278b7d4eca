//! Removing the sandboxes whose work is in the base, and giving up others.

use std::path::PathBuf;

use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::Event;
use pitcrew_sandbox::{Removal, Sandbox, remove_folder};
use serde::Serialize;

use crate::matrix::Foreman;
use crate::runner::Cancelled;
use crate::{Error, Project, plan};

/// What a clean has removed and kept, or would.
#[derive(Debug, Serialize)]
pub struct Cleaned {
    dry_run: bool,
    abandon: bool,
    sandboxes: Vec<Fate>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Fate {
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

impl Project {
    /// Removes the finished sandboxes among `tickets`, or among all, with their caches. Branches and
    /// evidence stay, and ignored files that a person may have made go to each ticket's trash.
    pub async fn clean(&self, tickets: Vec<String>, dry_run: bool) -> Result<Cleaned, Error> {
        self.remove_sandboxes(tickets, dry_run, false).await
    }

    /// Removes the sandboxes of `tickets` though they are not finished. Their work is saved in git.
    pub async fn abandon(&self, tickets: Vec<String>, dry_run: bool) -> Result<Cleaned, Error> {
        if tickets.is_empty() {
            return Err(Error::NoTicket);
        }
        self.remove_sandboxes(tickets, dry_run, true).await
    }

    async fn remove_sandboxes(
        &self,
        tickets: Vec<String>,
        dry_run: bool,
        abandon: bool,
    ) -> Result<Cleaned, Error> {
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
            let warnings = if all.is_empty() || abandon {
                Vec::new()
            } else {
                project.worktrees().refresh()?
            };
            let fate = |(ticket, sandbox): (TicketKey, Sandbox)| {
                let mut fate = Fate {
                    trash: project.trash_folder(&ticket),
                    ticket,
                    path: sandbox.path.clone(),
                    is_removed: false,
                    removal: Removal::default(),
                    saved_as: None,
                    error: None,
                };
                let result = project.clean_one(&mut fate, &sandbox, dry_run, abandon);
                fate.is_removed = result.is_ok() && fate.removal.kept_as.is_none();
                Fate { error: result.err().map(|error| error.to_string()), ..fate }
            };
            let sandboxes = all.into_iter().map(fate).collect();
            Ok(Cleaned { dry_run, abandon, sandboxes, warnings })
        };
        if dry_run { self.unrecorded().blocking(clean).await } else { self.blocking(clean).await }
    }

    fn clean_one(
        &self,
        fate: &mut Fate,
        sandbox: &Sandbox,
        dry_run: bool,
        abandon: bool,
    ) -> Result<(), Error> {
        let key = &fate.ticket;
        // Without the loop's view, what its commands have left counts as uncommitted work.
        let overview = Foreman::new(&self.unrecorded(), Some(key), Cancelled::default())
            .and_then(|foreman| foreman.overview());
        let content = overview.as_ref().ok().map(|it| it.tree.as_str());
        fate.removal = self.unrecorded().worktrees().removal(sandbox, content, abandon)?;
        if fate.removal.kept_as.is_some() {
            return Ok(());
        }
        fate.removal.trashed.extend(plan::with_notes(sandbox, key));
        if dry_run {
            return Ok(());
        }

        let project = self.on(key);
        if abandon {
            fate.saved_as = Some(project.worktrees().save_abandoned(key, sandbox, &fate.trash)?);
        }
        self.state(key).update(|state| state.is_abandoned = abandon)?;
        // The record goes last, so that a clean which is cut short finds the rest again.
        let home = self.home.cache(key.as_str(), &sandbox.tree().state_dir());
        let scratch = home.as_ref().map(|home| home.with_added_extension("scratch"));
        home.into_iter().chain(scratch).try_for_each(|folder| remove_folder(&folder))?;
        project.worktrees().remove(key, sandbox, &fate.removal, &fate.trash)?;
        self.let_go(key)?;
        let step = if abandon { "abandon" } else { "clean" };
        project.trail.record(Event::new("step", step, sandbox.path.to_string_lossy()), 0);
        Ok(())
    }
}
