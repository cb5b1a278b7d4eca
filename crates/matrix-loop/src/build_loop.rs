use std::path::{Path, PathBuf};

use pitcrew_agent_core::TicketKey;
use pitcrew_sandbox::{Sandbox, Snapshots};
use pitcrew_storage::Lock;

use crate::ledger::Ledger;
use crate::store::{Batch, Seals};
use crate::{Contract, Error, Host, Store};

/// Where a loop works, and where it keeps what it knows.
pub struct Site {
    snapshots: Snapshots,
    state: PathBuf,
    ticket: Option<Assignment>,
}

/// A ticket, as far as the loop knows one.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub(crate) key: TicketKey,
    pub(crate) sandbox: Sandbox,
}

/// One site's loop. It holds the site's lock, so that two servers take turns.
pub struct BuildLoop<'h> {
    pub(crate) host: &'h dyn Host,
    pub(crate) snapshots: Snapshots,
    pub(crate) store: Store,
    pub(crate) state: PathBuf,
    pub(crate) ticket: Option<Assignment>,
    pub(crate) ledger: Ledger,
    _lock: Option<Lock>,
}

impl Site {
    /// `state` is a folder that no confined command can write.
    /// A ticket's store is in `state`, and any other in the working tree.
    pub fn new(snapshots: Snapshots, state: PathBuf, ticket: Option<Assignment>) -> Self {
        Self { snapshots, state, ticket }
    }
}

impl Assignment {
    /// The ticket `key`, worked on in `sandbox`.
    pub fn new(key: TicketKey, sandbox: Sandbox) -> Self {
        Self { key, sandbox }
    }
}

impl<'h> BuildLoop<'h> {
    /// Waits for the site's lock, and reads its ledger.
    pub fn open(site: Site, host: &'h dyn Host) -> Result<Self, Error> {
        let lock = Lock::acquire(&site.state.join("matrix.lock"))?;
        Self::read(site, host, Some(lock))
    }

    /// Without the lock it is only to be looked at.
    pub(crate) fn read(
        Site { snapshots, state, ticket }: Site,
        host: &'h dyn Host,
        _lock: Option<Lock>,
    ) -> Result<Self, Error> {
        let store = Store::at(if ticket.is_some() { &state } else { snapshots.tree().path() });
        let ledger = ledger_file(&state).load()?;
        Ok(Self { host, snapshots, store, state, ticket, ledger, _lock })
    }

    /// The working tree.
    pub(crate) fn path(&self) -> &Path {
        self.snapshots.tree().path()
    }

    pub(crate) fn key(&self) -> Option<String> {
        self.ticket.as_ref().map(|ticket| ticket.key.to_string())
    }

    /// A batch of a store that is whole, and its contract. One that Matrix Builder planned gets it now.
    pub(crate) fn resume(&mut self, wanted: Option<&str>) -> Result<(Batch, Contract), Error> {
        self.store.project()?;
        self.ledger.seals.extend(Seals::of(&self.store)?);
        let batch = self.store.batch(wanted)?;
        let contract = match self.ledger.contracts.get(&batch.batch_id) {
            Some(contract) => contract.clone(),
            None => self.adopt(&batch)?,
        };
        Ok((batch, contract))
    }

    /// Seals what is new in the store, and writes the ledger.
    pub(crate) fn save(&mut self) -> Result<(), Error> {
        self.ledger.seals.extend(Seals::of(&self.store)?);
        Ok(ledger_file(&self.state).save(&self.ledger)?)
    }
}

pub(crate) fn ledger_file(state: &Path) -> pitcrew_storage::Store<Ledger> {
    pitcrew_storage::Store::at(state.join("matrix.json"))
}
