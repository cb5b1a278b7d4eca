//! Keeps the results of whole runs in files of their own, as they are too large for the
//! ledger.

use std::path::Path;

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::runners::PROBE_VERSION;
use pitcrew_evidence::TrialRun;
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::ids;

/// The last run of one command on the base, or the last that passed on the change.
pub(super) struct StoredRun(Store<Entry>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    tree: TreeId,
    probe_version: u32,
    run: TrialRun,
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

    /// The run, if it was made on `tree` by this version of the probe, which decides how tests are
    /// named.
    pub(super) fn load(&self, tree: &TreeId) -> Option<TrialRun> {
        let entry = self.0.load().ok()?;
        (entry.tree == *tree && entry.probe_version == PROBE_VERSION).then_some(entry.run)
    }

    pub(super) fn save(&self, tree: &TreeId, run: &TrialRun) -> Result<(), Error> {
        let entry = Entry { tree: tree.clone(), probe_version: PROBE_VERSION, run: run.clone() };
        Ok(self.0.save(&entry)?)
    }
}
