//! A finding with the id by which a person can waive it.

use pitcrew_agent_core::Finding;
use pitcrew_evidence::Objection;
use serde::{Deserialize, Serialize};

use crate::ids;

/// The remedy for a change that should not have been made.
pub(crate) const RESTORE: &str = "Undo it, as `matrix_repair` with `restore` does.";

/// A finding with an id by which a person can waive it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Issue {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) finding: Finding,
    /// Why a person waived it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
}

impl Issue {
    /// `subject` is what is at fault, such as the text of a line. The id changes with it, and not
    /// with the line's number, so a waiver outlasts edits elsewhere in the file.
    pub(crate) fn new(finding: Finding, subject: &str) -> Self {
        let id = ids::short(&[
            &finding.rule,
            finding.path.as_deref().unwrap_or_default(),
            &finding.message,
            subject,
        ]);
        Self { id: format!("F-{}", &id[..8]), finding, reason: None }
    }
}

impl From<Objection> for Issue {
    fn from(objection: Objection) -> Self {
        Self::new(objection.finding, &objection.subject)
    }
}

impl From<Finding> for Issue {
    /// Makes the issue of a finding that its rule, path and message are enough to identify.
    fn from(finding: Finding) -> Self {
        Self::new(finding, "")
    }
}
