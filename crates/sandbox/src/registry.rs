//! The stored record of each ticket's sandbox.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pitcrew_storage::Format;
use serde::{Deserialize, Serialize};

use crate::Tree;
use crate::sync::PendingSync;

/// A ticket's worktree, as it is recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sandbox {
    /// The sandbox's folder.
    pub path: PathBuf,
    /// The ticket's branch.
    pub branch: String,
    /// What the branch is measured from and goes into, such as `origin/main`.
    pub base: String,
    /// The commit that the branch started from.
    pub base_commit: String,
    /// The user's checkout, which holds the settings and the tickets.
    pub checkout: PathBuf,
    /// Git's own folder for the worktree. The `.git` file in a sandbox says the same, but a coder
    /// can edit that.
    pub git_dir: PathBuf,
    /// The commit that was last taken from the base, if that is no longer `base_commit`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) synced_commit: Option<String>,
    /// For a stacked ticket, the branches that its base will be merged into, one after another. The
    /// last is the default branch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) later_bases: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) former_bases: Vec<FormerBase>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sync: Option<PendingSync>,
}

/// A base that a ticket had before its present one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FormerBase {
    pub(crate) name: String,
    /// The last commit that the ticket took from it.
    pub(crate) commit: String,
    /// Whether the ticket left it because it had been merged.
    #[serde(default)]
    pub(crate) is_merged: bool,
}

impl Sandbox {
    pub(crate) fn with_no_branch(path: PathBuf, checkout: PathBuf, git_dir: PathBuf) -> Self {
        Self {
            path,
            branch: String::new(),
            base: String::new(),
            base_commit: String::new(),
            checkout,
            git_dir,
            synced_commit: None,
            later_bases: Vec::new(),
            former_bases: Vec::new(),
            sync: None,
        }
    }

    /// The commit that was last taken from the base, when the sandbox was made or by a sync.
    #[doc(hidden)]
    pub fn last_base_commit(&self) -> &str {
        self.synced_commit.as_ref().unwrap_or(&self.base_commit)
    }

    /// The sandbox as a working tree, in which [`Git`](crate::Git) can run.
    pub fn tree(&self) -> Tree {
        Tree { path: self.path.clone(), git_dir: self.git_dir.clone() }
    }

    /// Whether its folder is still there and git still knows it.
    pub(crate) fn exists(&self) -> bool {
        self.tree().is_linked()
    }
}

/// Every sandbox of a repository, by ticket key.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Registry {
    pub(crate) sandboxes: BTreeMap<String, Sandbox>,
}

impl Format for Registry {
    const VERSION: u32 = 1;
}
