//! How far a ticket's criteria have come.

use pitcrew_agent_core::Criterion;
use serde::Serialize;

use crate::{BuildLoop, Error, Evidence};

/// The last check's evidence, as far as it is about the present criteria.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// In the order of the criteria.
    pub evidence: Vec<Evidence>,
    /// Whether files have changed since.
    pub is_stale: bool,
}

impl BuildLoop<'_> {
    /// Takes a ticket's criteria as they are now. Evidence for other words than these is stale.
    pub fn set_criteria(&mut self, criteria: Vec<Criterion>) {
        self.ledger.criteria = criteria;
    }

    /// How far the ticket has come.
    pub fn progress(&self) -> Result<Progress, Error> {
        let Some(verdict) = self.ledger.verdict.as_ref().filter(|it| !it.evidence.is_empty())
        else {
            return Ok(Progress::default());
        };
        let of = |criterion: &Criterion| {
            let known = verdict.evidence.iter().find(|it| it.is_for(criterion)).cloned();
            known.unwrap_or_else(|| Evidence::missing(criterion, &verdict.base, &verdict.tree))
        };
        let is_stale = verdict.tree != self.snapshot()? || verdict.base != self.base()?;
        Ok(Progress { evidence: self.ledger.criteria.iter().map(of).collect(), is_stale })
    }
}
