//! How far a change has come, for those who only look.

use std::path::Path;

use pitcrew_agent_core::Finding;
use serde::Serialize;

use crate::build_loop::ledger_file;
use crate::ledger::Ledger;
use crate::{BuildLoop, Error, Evidence, Host, Site, Status};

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
    /// The last check's, for each criterion.
    pub evidence: Vec<Evidence>,
    /// What it left open.
    pub findings: Vec<Finding>,
}

/// Where a content stands.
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
    /// It has been.
    Committed,
}

impl Overview {
    /// Of the working tree at `site`.
    pub fn of(site: Site, host: &dyn Host) -> Result<Self, Error> {
        let build_loop = BuildLoop::read(site, host, None)?;
        let tree = build_loop.snapshot()?;
        let is_untouched = tree == build_loop.base()?;
        let sandbox = build_loop.ticket.as_ref().map(|ticket| &ticket.sandbox);
        let interrupted = build_loop.snapshots.interrupted(sandbox)?;
        Ok(Self { interrupted, ..Self::new(build_loop.ledger, tree, is_untouched) })
    }

    /// Of the last commit in `state`, whose working tree is gone.
    pub fn of_last_commit(state: &Path) -> Result<Option<Self>, Error> {
        let ledger = ledger_file(state).load()?;
        let tree = ledger.commits.last().map(|commit| commit.snapshot.clone());
        Ok(tree.map(|tree| Self::new(ledger, tree, false)))
    }

    fn new(ledger: Ledger, tree: String, is_untouched: bool) -> Self {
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
        let open = issues.into_iter().filter(|it| !exceptions.waived.contains_key(&it.id));
        let findings = open.map(|it| it.finding).collect();
        Self { stage, tree, interrupted: None, evidence, findings }
    }
}
