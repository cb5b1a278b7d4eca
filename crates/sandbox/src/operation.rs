//! The git commands that can stop halfway, and wait for conflicts to be resolved.

use gix::Repository;

use crate::refs::store;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Merge,
    Rebase,
    CherryPick,
    Revert,
    Am,
}

impl Operation {
    /// The operation that is in progress in the working tree of `repository`.
    pub(crate) fn in_progress(repository: &Repository) -> Option<Self> {
        let has_file = |name: &str| repository.git_dir().join(name).exists();
        let has_ref = |name: &str| store::commit(repository, name).is_some();
        Some(match () {
            () if has_file("rebase-apply/applying") => Self::Am,
            () if has_file("rebase-merge") || has_file("rebase-apply") => Self::Rebase,
            () if has_file("MERGE_HEAD") => Self::Merge,
            () if has_ref("CHERRY_PICK_HEAD") => Self::CherryPick,
            () if has_ref("REVERT_HEAD") => Self::Revert,
            () => return None,
        })
    }

    pub(crate) fn subcommand(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Am => "am",
        }
    }
}
