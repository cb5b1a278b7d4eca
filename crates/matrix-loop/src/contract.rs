//! What a batch may touch and must pass, and the settings that this is drawn up from.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use serde::{Deserialize, Serialize};

use crate::paths::EVERYTHING;

/// The team's settings and the files that a goal names, from which a contract is drawn up.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ContractSettings {
    /// The check commands, in place of those that the manifests suggest.
    pub commands: Option<Vec<String>>,
    /// Files, folders and globs that every batch may touch.
    pub allowed: Vec<String>,
    /// Files, folders and globs that no batch may touch.
    pub forbidden: Vec<String>,
    /// Packages that may be added.
    pub dependencies: Vec<String>,
    /// How many rounds of repair there are.
    pub max_repairs: Option<usize>,
    /// Whether a criterion whose tests pass on the base too blocks a pass.
    pub requires_failure: bool,
    /// Whether a criterion that no test can show needs a person's approval.
    pub approves_manual: bool,
    /// Whether a test that also fails on the base blocks a pass.
    pub is_strict: bool,
    /// The files and folders that the goal is about.
    pub named: Vec<RepoPath>,
    /// Whether the public API of those files, and every test that passes, must stay as they are.
    pub is_refactoring: bool,
}

/// A batch's bounds, pinned when it is planned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Contract {
    pub(crate) is_bundle: bool,
    pub(crate) allowed: Vec<String>,
    pub(crate) forbidden: Vec<String>,
    pub(crate) required: Vec<String>,
    /// The packages that may be added to those that the project has.
    pub(crate) dependencies: Vec<String>,
    pub(crate) commands: Vec<String>,
    /// Whether the team chose the commands.
    pub(crate) is_configured: bool,
    pub(crate) max_repairs: usize,
    pub(crate) requires_failure: bool,
    pub(crate) approves_manual: bool,
    /// It is left out when false, so that other contracts are stored as they always were.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_strict: bool,
    /// The usual extension of the code in question.
    pub(crate) language: String,
    /// The digest of the settings file. It is kept only with no ticket, when a coder can edit that
    /// file.
    pub(crate) settings: Option<String>,
    /// If the batch is a refactoring, the files whose public API must stay exactly as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) refactored: Option<Vec<String>>,
}

impl Contract {
    /// Adds `more` to what is allowed, and drops each entry that another one covers.
    pub(crate) fn allow(&mut self, more: impl IntoIterator<Item = String>) {
        let all: BTreeSet<String> = self.allowed.drain(..).chain(more).collect();
        let covers = |outer: &String, inner: &String| {
            outer != inner
                && (outer == EVERYTHING || outer.ends_with('/') && inner.starts_with(outer))
        };
        self.allowed = all
            .iter()
            .filter(|inner| !all.iter().any(|outer| covers(outer, inner)))
            .cloned()
            .collect();
    }
}
