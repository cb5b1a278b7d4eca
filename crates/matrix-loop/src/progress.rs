//! Says how far a ticket's criteria have come.

use pitcrew_agent_core::Criterion;
use pitcrew_evidence::Evidence;
use serde::Serialize;

use crate::change;
use crate::error::Error;
use crate::ledger::Ledger;
use crate::location::LoopLocation;

/// The last check's evidence, as far as it is about the present criteria.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// One row for each criterion, in the order of the criteria.
    pub evidence: Vec<Evidence>,
    /// Whether files have changed since that check.
    pub is_stale: bool,
}

pub(crate) fn read(location: &LoopLocation, ledger: &Ledger) -> Result<Progress, Error> {
    let Some(verdict) = ledger.verdict.as_ref().filter(|it| !it.evidence.is_empty()) else {
        return Ok(Progress::default());
    };
    let of = |criterion: &Criterion| {
        let known = verdict.evidence.iter().find(|it| it.is_for(criterion)).cloned();
        known.unwrap_or_else(|| Evidence::missing(criterion, &verdict.base, &verdict.tree))
    };
    let is_stale = verdict.tree != change::snapshot(location, ledger)?
        || verdict.base != change::base(location, ledger)?;
    Ok(Progress { evidence: ledger.criteria.iter().map(of).collect(), is_stale })
}
