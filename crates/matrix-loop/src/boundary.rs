//! Says which paths a batch may change, to a check and to a hook that asks before a file is
//! written.

use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_checks::{is_lockfile, is_manifest};
use pitcrew_ecosystems::paths::is_test;

use crate::contract::Contract;
use crate::error::Error;
use crate::exceptions::Exceptions;
use crate::ledger::Ledger;
use crate::paths::PathSet;
use crate::store::Store;

/// A contract's paths, with the exceptions that have been made.
pub struct Boundary {
    forbidden: PathSet,
    lifted: PathSet,
    allowed: PathSet,
    widened: Vec<String>,
    is_bundle: bool,
    /// What may be changed, for a coder to read.
    places: String,
}

impl Boundary {
    /// The boundary of the newest batch in `store`, if one is planned. `state` is the folder of the
    /// ledger. No lock is taken.
    pub fn read(store: &Store, state: &Path) -> Result<Option<Self>, Error> {
        let ledger = Ledger::load(state)?;
        let contract =
            store.batches()?.pop().and_then(|batch| ledger.contracts.get(&batch.batch_id));
        contract.map(|contract| Self::new(contract, &ledger.exceptions)).transpose()
    }

    pub(crate) fn new(contract: &Contract, exceptions: &Exceptions) -> Result<Self, Error> {
        Ok(Self {
            forbidden: PathSet::in_any_case(&contract.forbidden)?,
            lifted: PathSet::new(&exceptions.lifted)?,
            allowed: PathSet::new(&contract.allowed)?,
            widened: exceptions.widened.iter().map(|it| it.path.clone()).collect(),
            is_bundle: contract.is_bundle,
            places: contract.allowed.join(", "),
        })
    }

    /// Whether only a person can open `path`.
    pub fn forbids(&self, path: &RepoPath) -> bool {
        self.forbidden.contains(path.as_str()) && !self.is_lifted(path)
    }

    /// Whether a check would accept a change to `path` without a further exception.
    pub fn allows(&self, path: &RepoPath) -> bool {
        let goes_with_any_work = || {
            is_test(path)
                || is_manifest(path)
                || is_lockfile(path)
                || is_change_note(path)
                || path.file_name() == ".gitignore"
        };
        let is_in_scope = self.allowed.contains(path.as_str())
            || !self.is_bundle && goes_with_any_work()
            || self.widened.iter().any(|it| it == path.as_str());
        self.is_lifted(path) || is_in_scope && !self.forbids(path)
    }

    /// The files and folders that are in scope, on one line.
    pub fn places(&self) -> &str {
        &self.places
    }

    pub(crate) fn is_lifted(&self, path: &RepoPath) -> bool {
        self.lifted.contains(path.as_str())
    }
}

fn is_change_note(path: &RepoPath) -> bool {
    let path = path.as_str().to_lowercase();
    path.split('/').any(|name| {
        ["changelog", "changes", ".changeset"]
            .iter()
            .any(|it| name.split('.').next() == Some(it) || name == *it)
    })
}
