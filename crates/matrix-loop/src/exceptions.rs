//! The exceptions to a contract that a coder or a person has made.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::issue::Issue;

/// The exceptions for the present change. They end with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Exceptions {
    /// Files that the coder has taken into scope.
    pub(crate) widened: Vec<Widening>,
    /// Paths that a person has opened.
    pub(crate) lifted: BTreeSet<String>,
    /// Findings that a person has waived, by id, each with the reason given.
    pub(crate) waived: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Widening {
    pub(crate) path: String,
    pub(crate) reason: String,
}

impl Exceptions {
    pub(crate) fn waives(&self, issue: &Issue) -> bool {
        self.waived.contains_key(&issue.id)
    }
}
