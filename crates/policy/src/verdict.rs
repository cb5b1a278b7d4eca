//! The policy's answer.

use std::fmt;

use serde::Serialize;

/// What to do with a command. They are ordered from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// Run it.
    Allow,
    /// Have a person decide.
    Ask,
    /// Refuse it.
    Deny,
}

/// A [`Decision`], and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// What to do.
    pub decision: Decision,
    /// The id of the rule that decided, such as `force-push`.
    pub rule: &'static str,
    /// The word that decided, in at most 200 characters. An allow has none.
    pub word: String,
    /// Why, as a sentence.
    pub reason: String,
    /// What to do instead. An allow has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alternative: Option<String>,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
