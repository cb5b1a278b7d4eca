//! Which tickets a conversation works on. The server never learns an editor's id for one, so the hook keeps this.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use pitcrew_agent_core::{TicketKey, TreeId};
use pitcrew_editors::Action;
use pitcrew_sandbox::{Repo, Sandbox, Sandboxes, real_path};
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use super::intent;
use crate::error::Error;
use crate::runtime::hook_state;
use crate::runtime::locator::Locator;
use crate::runtime::workspace::Workspace;
use crate::usecases::work::routing;

const MAX_BINDINGS: usize = 100;

/// The ticket that an event belongs to.
pub(super) struct ActiveTicket {
    pub(super) workspace: Workspace,
    pub(super) key: TicketKey,
    pub(super) sandbox: Sandbox,
}

pub(super) struct Conversation<'a> {
    locator: &'a Locator,
    id: Option<&'a str>,
    store: Option<Store<ConversationState>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct ConversationState {
    /// The newest comes first.
    #[serde(rename = "bonds")]
    bindings: Vec<Binding>,
    /// The snapshot that its coder was last sent back for.
    reminded_of: TreeId,
}

/// A ticket that the conversation has taken on.
#[derive(Debug, Serialize, Deserialize)]
struct Binding {
    checkout: PathBuf,
    ticket: String,
    since: Timestamp,
}

impl Format for ConversationState {
    const VERSION: u32 = 1;
}

impl Binding {
    fn is_with(&self, workspace: &Workspace, key: &TicketKey) -> bool {
        self.ticket == key.as_str() && self.checkout == workspace.path()
    }
}

impl<'a> Conversation<'a> {
    pub(super) fn of(locator: &'a Locator, id: Option<&'a str>) -> Self {
        let file = id.and_then(|id| locator.home.cache("conversations/with", id.as_ref()));
        Self { locator, id, store: file.map(|it| Store::at(it.with_added_extension("json"))) }
    }

    /// The ticket whose sandbox `action` takes place in, or else the newest that this conversation is bound to.
    /// `is_inside` is set as soon as there is one, so that a failure after that point can be told apart.
    pub(super) fn active_ticket(
        &self,
        action: &Action,
        folder: &Path,
        is_inside: &mut bool,
    ) -> Result<Option<ActiveTicket>, Error> {
        // A call that names no ticket is refused by the server, with better words.
        if let Some((path, request)) = intent::work_request(action)
            && let Ok(workspace) =
                self.locator.open(Some(&folder.join(path))).or_else(|_| self.locator.open(None))
            && let Ok((key, _)) = routing::named_by(&workspace, &request)
        {
            self.take_on(&workspace, &key)?;
        }
        let bindings =
            self.store.as_ref().map(Store::load).transpose()?.unwrap_or_default().bindings;
        if let Some((workspace, key)) = self.sandbox_of(action, folder) {
            *is_inside = true;
            let state = hook_state::file(&workspace.ticket_dir(&key)).load()?;
            let is_bound =
                bindings.iter().any(|it| it.is_with(&workspace, &key) && state.binds(it.since));
            if !is_bound && !state.is_released {
                self.take_on(&workspace, &key)?;
            }
            if is_bound || !state.is_released {
                return self.activate(&workspace, key);
            }
        }
        for binding in bindings.iter().filter(|binding| binding.checkout.is_dir()) {
            *is_inside = true;
            let workspace = self.locator.open(Some(&binding.checkout))?;
            let key = binding.ticket.parse()?;
            if hook_state::file(&workspace.ticket_dir(&key)).load()?.binds(binding.since)
                && let Some(active) = self.activate(&workspace, key)?
            {
                return Ok(Some(active));
            }
        }
        Ok(None)
    }

    pub(super) fn is_first_reminder(&self, snapshot: TreeId) -> Result<bool, Error> {
        let Some(store) = &self.store else { return Ok(true) };
        Ok(store.update(|it| std::mem::replace(&mut it.reminded_of, snapshot) != it.reminded_of)?)
    }

    fn take_on(&self, workspace: &Workspace, key: &TicketKey) -> Result<(), Error> {
        let (Some(store), Some(id)) = (&self.store, self.id) else { return Ok(()) };
        let checkout = workspace.path().to_owned();
        let since = Timestamp::now();
        store.update(|ConversationState { bindings, .. }| {
            bindings.retain(|binding| !binding.is_with(workspace, key));
            bindings.insert(0, Binding { checkout, ticket: key.to_string(), since });
            bindings.truncate(MAX_BINDINGS);
        })?;
        Ok(hook_state::file(&workspace.ticket_dir(key)).update(|state| state.pass_to(id, since))?)
    }

    /// Gives `None` for a ticket with no sandbox, such as one that only has questions or has been cleaned.
    fn activate(
        &self,
        workspace: &Workspace,
        key: TicketKey,
    ) -> Result<Option<ActiveTicket>, Error> {
        let mut workspace = workspace.recording_for(&key);
        workspace.audit.conversation = self.id.map(str::to_owned);
        Ok(workspace.worktrees().find(&key)?.map(|sandbox| ActiveTicket {
            workspace,
            key,
            sandbox,
        }))
    }

    fn sandbox_of(&self, action: &Action, folder: &Path) -> Option<(Workspace, TicketKey)> {
        let named = intent::places(action).into_iter().map(|it| real_path(&folder.join(it)));
        let places = Vec::from_iter([folder.to_owned()].into_iter().chain(named));
        // Only a linked worktree has a file for its `.git`, so ordinary work opens no repository.
        let mut worktrees =
            places.iter().flat_map(|it| it.ancestors()).filter(|it| it.join(".git").is_file());
        worktrees.find_map(|top| {
            let repo = Repo::discover(top).ok()?;
            let key = repo.ticket()?.clone();
            Some((self.locator.workspace(repo), key))
        })
    }
}
