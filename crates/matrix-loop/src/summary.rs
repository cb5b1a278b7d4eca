//! Gives a reviewer the findings of the check on one snapshot.

use pitcrew_agent_core::{Finding, TreeId};
use pitcrew_evidence::{Doubt, Evidence};

use crate::change;
use crate::check::{self, CheckRequest};
use crate::error::Error;
use crate::host::Host;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::verdict::Verdict;

/// A check's findings on one snapshot.
#[derive(Debug)]
#[non_exhaustive]
pub struct CheckSummary {
    /// The evidence for each criterion.
    pub evidence: Vec<Evidence>,
    /// What is suspicious, each with the coder's answer if there is one.
    pub doubts: Vec<Doubt>,
    /// The findings that are open.
    pub findings: Vec<Finding>,
    /// The findings that a person has waived.
    pub waived: Vec<Finding>,
}

pub(crate) fn of_tree(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    tree: &TreeId,
    may_run: bool,
) -> Result<Option<CheckSummary>, Error> {
    let is_current = |verdict: &Verdict| {
        verdict.tree == *tree && Evidence::is_about(&verdict.evidence, &ledger.criteria)
    };
    let verdict = match ledger.verdict.clone().filter(is_current) {
        Some(verdict) => verdict,
        None if may_run
            && location.store.exists()
            && change::snapshot(location, ledger)? == *tree =>
        {
            check::run(location, ledger, host, &CheckRequest::default())?
        }
        None => return Ok(None),
    };
    let (waived, open): (Vec<_>, Vec<_>) = verdict
        .issues
        .into_iter()
        .chain(verdict.waived)
        .partition(|it| ledger.exceptions.waives(it));
    let [findings, waived] =
        [open, waived].map(|issues| issues.into_iter().map(|it| it.finding).collect());
    Ok(Some(CheckSummary { evidence: verdict.evidence, doubts: verdict.doubts, findings, waived }))
}
