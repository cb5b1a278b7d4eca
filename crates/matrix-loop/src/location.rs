//! Where a loop works, and where it keeps what it knows.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::{TicketKey, TreeId};
use pitcrew_sandbox::{Sandbox, Snapshots, Trash};

use crate::error::Error;
use crate::file_names::SETTINGS;
use crate::ids;
use crate::store::Store;

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// The working tree that a loop works in, and the folders in which it keeps its records.
pub struct LoopLocation {
    pub(crate) snapshots: Snapshots,
    pub(crate) store: Store,
    /// The folder of the ledger, the lock, the stored runs and the trash.
    pub(crate) state: PathBuf,
    pub(crate) ticket: Option<TicketSandbox>,
}

/// A ticket's key, and the sandbox in which it is worked on.
#[derive(Clone, Debug)]
pub struct TicketSandbox {
    pub(crate) key: TicketKey,
    pub(crate) sandbox: Sandbox,
}

impl LoopLocation {
    /// The working tree of `snapshots`. `state` must be a folder that no confined command can
    /// write.
    ///
    /// With a ticket the store is in `state`. With none it is in the working tree, where Matrix
    /// Builder looks for it.
    pub fn new(snapshots: Snapshots, state: PathBuf, ticket: Option<TicketSandbox>) -> Self {
        let store = Store::at(if ticket.is_some() { &state } else { snapshots.tree().path() });
        Self { snapshots, store, state, ticket }
    }

    /// The top of the working tree.
    pub(crate) fn path(&self) -> &Path {
        self.snapshots.tree().path()
    }

    pub(crate) fn has_ticket(&self) -> bool {
        self.ticket.is_some()
    }

    pub(crate) fn key(&self) -> Option<String> {
        self.ticket.as_ref().map(|ticket| ticket.key.to_string())
    }

    /// The ticket's key and a space, or nothing, to stand before the arguments of a suggested
    /// command.
    pub(crate) fn key_argument(&self) -> String {
        self.key().map(|key| key + " ").unwrap_or_default()
    }

    pub(crate) fn sandbox(&self) -> Option<&Sandbox> {
        self.ticket.as_ref().map(|ticket| &ticket.sandbox)
    }

    /// Whether the commit that is checked out holds exactly `tree`.
    pub(crate) fn is_committed(&self, tree: &TreeId) -> bool {
        self.snapshots.head().as_deref() == Some(tree.as_str())
    }

    /// Whether the working tree has the branch of `sandbox` checked out.
    pub(crate) fn is_on_branch_of(&self, sandbox: &Sandbox) -> Result<bool, Error> {
        Ok(self.snapshots.tree().facts()?.branch.as_ref() == Some(&sandbox.branch))
    }

    /// The trash, which takes the files that the loop replaces.
    pub(crate) fn trash(&self) -> Result<Trash, Error> {
        Ok(Trash::new(self.snapshots.tree().root()?, self.state.join("trash")))
    }

    /// The digest of the settings file. A ticket has none, as its settings never come from its
    /// sandbox.
    pub(crate) fn settings_digest(&self) -> Option<String> {
        let root = self.snapshots.tree().root().ok().filter(|_| !self.has_ticket())?;
        root.read_text(SETTINGS, MAX_SETTINGS_BYTES).ok().map(ids::sha256)
    }
}

impl TicketSandbox {
    /// The ticket `key`, worked on in `sandbox`.
    pub fn new(key: TicketKey, sandbox: Sandbox) -> Self {
        Self { key, sandbox }
    }
}
