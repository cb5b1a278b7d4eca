//! A fault that a check has found in a change, and how bad it is.

use serde::{Deserialize, Serialize};

use crate::{RepoPath, secret, text};

const MAX_MESSAGE_CHARS: usize = 300;

/// Something wrong with a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// How the finding affects the verdict.
    pub severity: Severity,
    /// The id of the rule it breaks.
    pub rule: String,
    /// What is wrong, on one line and with no credential.
    pub message: String,
    /// The file, if it is about one.
    pub path: Option<String>,
    /// The line, from 1, if it is about one.
    pub line: Option<usize>,
    /// What to do about it.
    pub remediation: String,
}

/// How bad a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The change is rejected.
    Critical,
    /// It needs repair.
    High,
    /// A reviewer should look. It blocks nothing.
    Medium,
    /// It is worth a mention.
    Low,
}

impl Finding {
    /// A finding that needs repair, about the change as a whole.
    pub fn new(rule: &str, message: impl AsRef<str>, remediation: impl Into<String>) -> Self {
        let message = text::one_line(&secret::redact(message.as_ref()));
        let message = text::clip(&message, MAX_MESSAGE_CHARS).into_owned();
        Self {
            severity: Severity::High,
            rule: rule.to_owned(),
            message,
            path: None,
            line: None,
            remediation: remediation.into(),
        }
    }

    /// The same finding, about a place.
    pub fn at(self, path: &RepoPath, line: Option<usize>) -> Self {
        Self { path: Some(path.to_string()), line, ..self }
    }

    /// The same finding, with another severity.
    pub fn rated(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// The same finding, rejecting the change.
    pub fn critical(self) -> Self {
        Self { severity: Severity::Critical, ..self }
    }
}
