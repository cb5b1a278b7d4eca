//! The ledger, `matrix.json`, which holds all that a verdict rests on and lies where no confined
//! command can write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pitcrew_agent_core::{Criterion, CriterionId, TreeId};
use pitcrew_evidence::{CriterionClaim, Details, KnownControls, KnownStrength};
use pitcrew_storage::Format;
use serde::{Deserialize, Serialize};

use crate::blocks::WrittenBlocks;
use crate::contract::Contract;
use crate::error::Error;
use crate::exceptions::Exceptions;
use crate::location::LoopLocation;
use crate::seals::Seals;
use crate::store::{CommitRecord, Manifest, Store};
use crate::verdict::{CommandResult, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// With no ticket, the snapshot that a change is measured from.
    pub(crate) baseline: Option<TreeId>,
    pub(crate) seals: Seals,
    /// The contract of each batch, by the batch's id.
    pub(crate) contracts: BTreeMap<String, Contract>,
    /// The ticket's criteria.
    pub(crate) criteria: Vec<Criterion>,
    /// The evidence that the coder has named for them.
    pub(crate) claims: BTreeMap<CriterionId, CriterionClaim>,
    pub(crate) control_results: KnownControls,
    pub(crate) strength: KnownStrength,
    /// The coder's answers to doubts, by the doubt's id.
    pub(crate) answers: BTreeMap<String, String>,
    pub(crate) exceptions: Exceptions,
    pub(crate) blocks: WrittenBlocks,
    /// Files that are no part of the change for as long as their content has this digest.
    pub(crate) by_products: BTreeMap<String, String>,
    /// The files that the commands were seen to make in a clean copy, with `#` for each word that
    /// varies.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) made_by_commands: BTreeSet<String>,
    /// The verdict of the last check.
    pub(crate) verdict: Option<Verdict>,
    /// What the evidence page shows beside that verdict.
    pub(crate) details: Details,
    /// Whether a round of repair has been counted for that verdict.
    pub(crate) is_answered: bool,
    /// For each round of repair since the last pass, a digest of the issues that it was to fix.
    pub(crate) rounds: Vec<String>,
    /// The commands that passed, by the snapshot that they ran on.
    pub(crate) runs: BTreeMap<TreeId, Vec<CommandResult>>,
    /// A digest of the settings under which those runs were made. It is empty if there were none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) surroundings: String,
    pub(crate) commits: Vec<LedgerCommit>,
}

/// The ledger's own copy of a Matrix commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LedgerCommit {
    pub(crate) snapshot: TreeId,
    pub(crate) manifest: Manifest,
    pub(crate) record: CommitRecord,
    /// The digests of its patch and its report, by their names in the store.
    pub(crate) digests: BTreeMap<String, String>,
    /// What the coder says that it has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) summary: Option<String>,
}

impl Format for Ledger {
    const VERSION: u32 = 1;
}

impl Ledger {
    /// Reads the ledger in the folder `state`. It is empty if there is none.
    pub(crate) fn load(state: &Path) -> Result<Self, Error> {
        Ok(file(state).load()?)
    }

    /// Forgets all runs unless they were made under these `settings`, and says whether it did.
    pub(crate) fn enter_surroundings(&mut self, settings: Option<String>) -> bool {
        let digest = settings.map(crate::ids::sha256).unwrap_or_default();
        let has_changed = self.surroundings != digest;
        if has_changed {
            self.surroundings = digest;
            self.runs.clear();
            self.control_results = KnownControls::default();
            self.strength = KnownStrength::default();
        }
        has_changed
    }

    /// Seals what is new in the store, and writes the ledger.
    pub(crate) fn save(&mut self, location: &LoopLocation) -> Result<(), Error> {
        self.seals.extend(Seals::of(&location.store)?);
        Ok(file(&location.state).save(self)?)
    }
}

impl LedgerCommit {
    /// The verdict that let this commit be made, from its report in `store`.
    pub(crate) fn recorded_verdict(&self, store: &Store) -> Result<Verdict, Error> {
        #[derive(Deserialize)]
        struct Report {
            check: Verdict,
        }
        let Report { check } = store.read(&self.manifest.companion("reports", "json"))?;
        Ok(check)
    }
}

fn file(state: &Path) -> pitcrew_storage::Store<Ledger> {
    pitcrew_storage::Store::at(state.join("matrix.json"))
}
