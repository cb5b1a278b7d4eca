//! A finding with the id by which a person can waive it.

use std::collections::HashMap;

use pitcrew_agent_core::{FileChange, Finding, rule_id};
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

/// Makes an issue of each finding. The text of its line goes into the id, so that a waiver ends
/// when that line is edited.
pub(crate) fn with_ids(findings: Vec<Finding>, change: &[FileChange]) -> Vec<Issue> {
    let mut lines: HashMap<&str, Vec<&str>> = HashMap::new();
    let files: HashMap<&str, &FileChange> =
        change.iter().map(|file| (file.path.as_str(), file)).collect();
    let issue = |finding: Finding| {
        let file = finding.path.as_deref().and_then(|path| files.get(path)).filter(|_| {
            ![rule_id::TEST_DELETED, rule_id::TEST_REMOVED].contains(&finding.rule.as_str())
        });
        let subject = file.zip(finding.line).and_then(|(file, line)| {
            lines
                .entry(file.path.as_str())
                .or_insert_with(|| file.new_text().lines().collect())
                .get(line - 1)
                .copied()
        });
        Issue::new(finding, subject.unwrap_or_default().trim())
    };
    findings.into_iter().map(issue).collect()
}
