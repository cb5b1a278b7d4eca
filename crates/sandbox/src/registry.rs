use std::collections::BTreeMap;
use std::path::PathBuf;

use pitcrew_storage::Format;
use serde::{Deserialize, Serialize};

use crate::Tree;

/// A ticket's worktree, as it was recorded when it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sandbox {
    /// Its folder.
    pub path: PathBuf,
    /// The ticket's branch.
    pub branch: String,
    /// What the branch started from, such as `origin/main`.
    pub base: String,
    /// The commit that `base` stood at.
    pub base_commit: String,
    /// The user's checkout, which holds the settings and the tickets.
    pub checkout: PathBuf,
    /// Git's own folder for it. The `.git` file in a sandbox says the same, but a coder can edit that.
    pub git_dir: PathBuf,
}

impl Sandbox {
    /// Its files, for [`Git`](crate::Git).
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
