//! Which tickets a conversation works on. The server never learns an editor's id for one, so the hook keeps this.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use pitcrew_agent_core::TicketKey;
use pitcrew_editors::Action;
use pitcrew_sandbox::{Repo, Sandboxes, real_path};
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use super::{Charge, intent};
use crate::{Crew, Error, Project};

const MAX_BONDS: usize = 100;

pub(super) struct Conversation<'a> {
    crew: &'a Crew,
    id: Option<&'a str>,
    store: Option<Store<Memory>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Memory {
    /// The newest first.
    bonds: Vec<Bond>,
    /// The snapshot that its coder was last sent back for.
    reminded_of: String,
}

/// A ticket that it has taken on.
#[derive(Debug, Serialize, Deserialize)]
struct Bond {
    checkout: PathBuf,
    ticket: String,
    since: Timestamp,
}

impl Format for Memory {
    const VERSION: u32 = 1;
}

impl Bond {
    fn is_with(&self, project: &Project, key: &TicketKey) -> bool {
        self.ticket == key.as_str() && self.checkout == project.path()
    }
}

impl<'a> Conversation<'a> {
    pub(super) fn of(crew: &'a Crew, id: Option<&'a str>) -> Self {
        let file = id.and_then(|id| crew.home.cache("conversations/with", id.as_ref()));
        Self { crew, id, store: file.map(|it| Store::at(it.with_added_extension("json"))) }
    }

    /// The ticket whose sandbox `action` takes place in, or else the newest that holds this conversation.
    /// `is_inside` is set as soon as there is one, so that a failure after that point can be told apart.
    pub(super) fn charge(
        &self,
        action: &Action,
        folder: &Path,
        is_inside: &mut bool,
    ) -> Result<Option<Charge>, Error> {
        // A call that names no ticket is refused by the server, with better words.
        if let Some((path, order)) = intent::order(action)
            && let Ok(project) =
                self.crew.open(Some(&folder.join(path))).or_else(|_| self.crew.open(None))
            && let Ok((key, _)) = project.named_by(&order)
        {
            self.take_on(&project, &key)?;
        }
        let bonds = self.store.as_ref().map(Store::load).transpose()?.unwrap_or_default().bonds;
        if let Some((project, key)) = self.sandbox_of(action, folder) {
            *is_inside = true;
            let custody = project.custody(&key).load()?;
            let is_bound =
                bonds.iter().any(|it| it.is_with(&project, &key) && custody.holds(it.since));
            if !is_bound && !custody.is_released {
                self.take_on(&project, &key)?;
            }
            if is_bound || !custody.is_released {
                return self.charge_of(&project, key);
            }
        }
        for bond in bonds.iter().filter(|bond| bond.checkout.is_dir()) {
            *is_inside = true;
            let (project, key) = (self.crew.open(Some(&bond.checkout))?, bond.ticket.parse()?);
            if project.custody(&key).load()?.holds(bond.since)
                && let Some(charge) = self.charge_of(&project, key)?
            {
                return Ok(Some(charge));
            }
        }
        Ok(None)
    }

    pub(super) fn is_first_reminder(&self, snapshot: String) -> Result<bool, Error> {
        let Some(store) = &self.store else { return Ok(true) };
        Ok(store.update(|it| std::mem::replace(&mut it.reminded_of, snapshot) != it.reminded_of)?)
    }

    fn take_on(&self, project: &Project, key: &TicketKey) -> Result<(), Error> {
        let (Some(store), Some(id)) = (&self.store, self.id) else { return Ok(()) };
        let (checkout, since) = (project.path().to_owned(), Timestamp::now());
        store.update(|Memory { bonds, .. }| {
            bonds.retain(|bond| !bond.is_with(project, key));
            bonds.insert(0, Bond { checkout, ticket: key.to_string(), since });
            bonds.truncate(MAX_BONDS);
        })?;
        Ok(project.custody(key).update(|custody| custody.pass_to(id, since))?)
    }

    /// A ticket that only has questions, or has been cleaned away, holds nobody.
    fn charge_of(&self, project: &Project, key: TicketKey) -> Result<Option<Charge>, Error> {
        let mut project = project.on(&key);
        project.trail.conversation = self.id.map(str::to_owned);
        Ok(project.sandboxes().find(&key)?.map(|sandbox| Charge { project, key, sandbox }))
    }

    fn sandbox_of(&self, action: &Action, folder: &Path) -> Option<(Project, TicketKey)> {
        let named = intent::places(action).into_iter().map(|it| real_path(&folder.join(it)));
        let places = Vec::from_iter([folder.to_owned()].into_iter().chain(named));
        // Only a linked worktree has a file for its `.git`, so ordinary work opens no repository.
        let mut worktrees =
            places.iter().flat_map(|it| it.ancestors()).filter(|it| it.join(".git").is_file());
        worktrees.find_map(|top| {
            let repo = Repo::discover(top).ok()?;
            let key = repo.ticket()?.clone();
            Some((self.crew.at(repo), key))
        })
    }
}
