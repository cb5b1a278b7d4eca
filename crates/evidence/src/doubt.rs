//! What is suspicious about a change, without being certain.

use pitcrew_agent_core::{CriterionId, Finding, RepoPath};
use serde::{Deserialize, Serialize};

use crate::names::printable;
use crate::proof::Objection;

/// Something that a reviewer should look at. It blocks nothing, unless the rules are strict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The name by which the author answers it. The caller of a proof gives it one.
    #[serde(default)]
    pub id: String,
    /// Its kind, such as `expectation-changed`.
    pub rule: String,
    /// What was seen.
    pub message: String,
    /// The criterion whose evidence it weakens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub criterion: Option<CriterionId>,
    /// The test that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The file that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The line in that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Why the author thinks that it is no fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

/// A wrong version of a changed line that no linked test noticed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Untested {
    /// The line's file.
    pub path: String,
    /// Its number.
    pub line: usize,
    /// Its text.
    pub code: String,
    /// What was changed in it.
    pub edit: String,
}

impl Doubt {
    pub(crate) fn new(rule: &str, message: impl Into<String>) -> Self {
        Self { rule: rule.to_owned(), message: message.into(), ..Self::default() }
    }

    pub(crate) fn at(self, path: impl ToString, line: Option<usize>) -> Self {
        Self { path: Some(path.to_string()), line, ..self }
    }

    pub(crate) fn about_test(self, name: &str) -> Self {
        Self { test: Some(printable(name)), ..self }
    }

    /// The finding that it becomes where doubts block.
    #[doc(hidden)]
    pub fn to_finding(&self) -> Finding {
        let remedy = "`evidence.strict` lets no doubt pass. Remove its cause, or ask the user to waive this.";
        self.to_objection(remedy).finding
    }

    /// The same as something that blocks, with this `remedy`.
    #[doc(hidden)]
    pub fn to_objection(&self, remedy: &str) -> Objection {
        let about = self.criterion.map(|id| format!("{id}: ")).unwrap_or_default();
        let finding = Finding::new(&self.rule, format!("{about}{}", self.message), remedy);
        let finding = match self.path.as_ref().and_then(RepoPath::new) {
            Some(path) => finding.at(&path, self.line),
            None => finding,
        };
        Objection { finding, subject: String::new() }
    }
}

impl From<Finding> for Doubt {
    fn from(finding: Finding) -> Self {
        Self { path: finding.path, line: finding.line, ..Self::new(&finding.rule, finding.message) }
    }
}
