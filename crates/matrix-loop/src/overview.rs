//! Says how far a change has come, without taking the lock or running a command.

use std::path::Path;

use pitcrew_agent_core::{Finding, TreeId};
use pitcrew_evidence::Evidence;
use serde::Serialize;

use crate::change;
use crate::error::Error;
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::verdict::Status;

/// A loop at one moment. Taking it waits for no check and runs no command.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// Where the present content stands.
    pub stage: Stage,
    /// That content's snapshot.
    #[serde(skip)]
    pub tree: String,
    /// What has stopped halfway in the working tree, such as `merge`.
    #[serde(skip)]
    #[doc(hidden)]
    pub interrupted: Option<&'static str>,
    /// The last check's evidence for each criterion.
    pub evidence: Vec<Evidence>,
    /// The findings that the last check left open.
    pub findings: Vec<Finding>,
}

/// How far the content of a working tree has come in the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Nothing has been changed yet.
    Planned,
    /// It is not what was last checked.
    Unchecked,
    /// The check has findings for the coder.
    NeedsRepair,
    /// It breaks the contract.
    Rejected,
    /// It may be committed.
    Passed,
    /// It has been committed.
    Committed,
}

impl Overview {
    /// The overview of the working tree at `location`. The host is not asked for anything.
    pub fn of(location: LoopLocation, _host: &dyn Host) -> Result<Self, Error> {
        let ledger = Ledger::load(&location.state)?;
        let tree = change::snapshot(&location, &ledger)?;
        let is_untouched = tree == change::base(&location, &ledger)?;
        let interrupted = location.snapshots.interrupted(location.sandbox())?;
        Ok(Self { interrupted, ..Self::new(ledger, tree, is_untouched) })
    }

    /// The overview of the last commit in the ledger at `state`, for a working tree that is gone.
    pub fn of_last_commit(state: &Path) -> Result<Option<Self>, Error> {
        let ledger = Ledger::load(state)?;
        let tree = ledger.commits.last().map(|commit| commit.snapshot.clone());
        Ok(tree.map(|tree| Self::new(ledger, tree, false)))
    }

    fn new(ledger: Ledger, tree: TreeId, is_untouched: bool) -> Self {
        let Ledger { verdict, commits, exceptions, .. } = ledger;
        let stage = match verdict.as_ref().filter(|it| it.tree == tree).map(|it| it.status) {
            // A branch that has been merged does not differ from its base either.
            _ if is_untouched && commits.is_empty() => Stage::Planned,
            Some(Status::NeedsRepair) if !is_untouched => Stage::NeedsRepair,
            Some(Status::Rejected) => Stage::Rejected,
            _ if is_untouched || commits.last().is_some_and(|it| it.snapshot == tree) => {
                Stage::Committed
            }
            Some(_) => Stage::Passed,
            None => Stage::Unchecked,
        };
        let (evidence, issues) = verdict.map(|it| (it.evidence, it.issues)).unwrap_or_default();
        let open = issues.into_iter().filter(|it| !exceptions.waives(it));
        let findings = open.map(|it| it.finding).collect();
        Self { stage, tree: tree.into(), interrupted: None, evidence, findings }
    }
}
