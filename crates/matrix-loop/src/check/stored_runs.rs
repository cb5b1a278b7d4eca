//! The results of runs that passed. They are too many for the ledger, and can be had again.

use std::path::Path;

use pitcrew_ecosystems::runners::PROBE_VERSION;
use pitcrew_evidence::Run;
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use crate::{Error, ids};

/// The last passed run of one command, on the change or on the base.
pub(super) struct StoredRun(Store<Entry>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    tree: String,
    probe_version: u32,
    run: Run,
}

impl Format for Entry {
    const VERSION: u32 = 1;
}

impl StoredRun {
    pub(super) fn on_change(state: &Path, command: &str) -> Self {
        Self(Store::at(state.join(format!("results/{}.json", ids::short(&[command])))))
    }

    pub(super) fn on_base(state: &Path, command: &str) -> Self {
        Self(Store::at(state.join(format!("results/{}-base.json", ids::short(&[command])))))
    }

    /// The run, if it was made on `tree` and names tests as a run would today.
    pub(super) fn load(&self, tree: &str) -> Option<Run> {
        let entry = self.0.load().ok()?;
        (entry.tree == tree && entry.probe_version == PROBE_VERSION).then_some(entry.run)
    }

    pub(super) fn save(&self, tree: &str, run: &Run) -> Result<(), Error> {
        let entry = Entry { tree: tree.to_owned(), probe_version: PROBE_VERSION, run: run.clone() };
        Ok(self.0.save(&entry)?)
    }
}
