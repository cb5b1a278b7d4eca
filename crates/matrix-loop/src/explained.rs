//! A verdict with the source that it speaks of, which is all that the evidence page shows.

use std::path::Path;

use pitcrew_evidence::{Explanation, Findings};
use pitcrew_sandbox::Snapshots;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Error;
use crate::ledger::Ledger;
use crate::trials::GitTrees;

/// The data of the evidence page for one change.
#[derive(Debug, Serialize)]
pub struct Explained {
    /// The verdict's JSON. A check and `verify` have the same names for all that they share.
    pub verdict: Value,
    #[serde(flatten)]
    explanation: Explanation,
}

impl Explained {
    pub(crate) fn new(verdict: &impl Serialize, findings: Findings<'_>, trees: &Snapshots) -> Self {
        Self { verdict: json!(verdict), explanation: Explanation::of(findings, &GitTrees(trees)) }
    }

    /// The last check in the ledger at `state`, if there is one. `trees` may be those of any working
    /// tree of the repository.
    pub fn last_check(state: &Path, trees: &Snapshots) -> Result<Option<Self>, Error> {
        let Ledger { verdict, details, exceptions, .. } = Ledger::load(state)?;
        let Some(mut verdict) = verdict else { return Ok(None) };
        for mut issue in verdict.issues.extract_if(.., |it| exceptions.waives(it)) {
            issue.reason.clone_from(&exceptions.waived[&issue.id]);
            verdict.waived.push(issue);
        }
        let findings = Findings {
            base: &verdict.base,
            head: &verdict.tree,
            table: &verdict.evidence,
            tests: &verdict.tests,
            details: &details,
            issues: &Vec::from_iter(verdict.issues.iter().map(|it| &it.finding)),
            doubts: &verdict.doubts,
            untested: &verdict.untested,
        };
        Ok(Some(Self::new(&verdict, findings, trees)))
    }
}
