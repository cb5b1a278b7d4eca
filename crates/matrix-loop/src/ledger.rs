//! `matrix.json`: all that a verdict rests on, kept where a confined command cannot write.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::{Criterion, CriterionId};
use pitcrew_evidence::{Claim, Controls, KnownStrength};
use pitcrew_storage::Format;
use serde::{Deserialize, Serialize};

use crate::check::CommandResult;
use crate::store::{Manifest, Record, Seals};
use crate::{Contract, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// With no ticket, the snapshot that a change is measured from.
    pub(crate) baseline: Option<String>,
    pub(crate) seals: Seals,
    /// By the batch's id.
    pub(crate) contracts: BTreeMap<String, Contract>,
    /// The ticket's.
    pub(crate) criteria: Vec<Criterion>,
    pub(crate) claims: BTreeMap<CriterionId, Claim>,
    pub(crate) control_results: Controls,
    pub(crate) strength: KnownStrength,
    /// The coder's answers to doubts, by their ids.
    pub(crate) answers: BTreeMap<String, String>,
    pub(crate) exceptions: Exceptions,
    /// The digests of the blocks that we have put in each helper file.
    pub(crate) blocks: BTreeMap<String, BTreeSet<String>>,
    /// Files that are no part of the change while they keep this content.
    pub(crate) by_products: BTreeMap<String, String>,
    /// The files that the commands were seen to make in a clean copy, with `#` for each word that varies.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) made_by_commands: BTreeSet<String>,
    /// The last check's.
    pub(crate) verdict: Option<Verdict>,
    /// Whether a repair has answered it.
    pub(crate) is_answered: bool,
    /// What each round of repair since the last pass was asked to fix.
    pub(crate) rounds: Vec<String>,
    /// The commands that passed, by the snapshot that they ran on.
    pub(crate) runs: BTreeMap<String, Vec<CommandResult>>,
    pub(crate) commits: Vec<Commit>,
}

/// What has been let through for the change in hand.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Exceptions {
    /// By the coder.
    pub(crate) widened: Vec<Widening>,
    /// Paths that a person has opened.
    pub(crate) lifted: BTreeSet<String>,
    /// Findings that a person has waived, by id, each with the reason given.
    pub(crate) waived: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Widening {
    pub(crate) path: String,
    pub(crate) reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub(crate) snapshot: String,
    pub(crate) manifest: Manifest,
    pub(crate) record: Record,
    /// Of the patch and the report, by their names in the store.
    pub(crate) digests: BTreeMap<String, String>,
}

impl Format for Ledger {
    const VERSION: u32 = 1;
}
