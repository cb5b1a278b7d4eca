//! Reads a branch's reflog, which tells its own commits from those that it only took over.

use gix::ObjectId;

use crate::refs::Refs;
use crate::{Error, Git};

/// Each commit that a branch has pointed to, with git's description of the move. The newest is
/// first.
pub(crate) struct Reflog(Vec<(ObjectId, String)>);

impl Git {
    pub(crate) fn reflog(&self, branch: &str) -> Result<Reflog, Error> {
        let name = format!("refs/heads/{branch}");
        let log = ["log", "--walk-reflogs", "--format=%H %gs", "--no-show-signature", &name, "--"];
        let entry = |line: &str| {
            let (commit, how) = line.split_once(' ')?;
            Some((commit.parse().ok()?, how.to_owned()))
        };
        Ok(Reflog(self.run(self.repo.checkout(), &log)?.lines().filter_map(entry).collect()))
    }
}

impl Reflog {
    /// Whether the branch has moved, and only by following other branches.
    pub(crate) fn has_only_followed(&self) -> bool {
        self.0.len() > 1 && !self.0.iter().any(|(_, how)| is_new_commit(how))
    }

    /// Whether `commit` was made on this branch, or was its tip when the branch was made here.
    pub(crate) fn has_made(&self, commit: ObjectId) -> bool {
        let is_taken = |how: &str| how.ends_with(": Fast-forward") || how.starts_with("reset:");
        self.0.iter().any(|(at, how)| *at == commit && (is_new_commit(how) || !is_taken(how)))
    }

    /// Whether the branch has ever held `commit`.
    pub(crate) fn has_held(&self, refs: &Refs, commit: ObjectId) -> bool {
        self.0.iter().any(|(at, _)| refs.reaches(*at, commit))
    }

    /// Whether it was a rebase that last took `commit` out of the branch.
    pub(crate) fn has_rebased_away(&self, refs: &Refs, commit: ObjectId) -> bool {
        let last_holder = self.0.iter().position(|(at, _)| refs.reaches(*at, commit));
        let next_move = last_holder.and_then(|at| self.0.get(at.checked_sub(1)?));
        next_move.is_some_and(|(_, how)| how.split(':').next().is_some_and(is_rebase))
    }
}

fn is_new_commit(how: &str) -> bool {
    ["commit", "cherry-pick", "revert"].iter().any(|own| how.starts_with(own))
}

/// `git pull --rebase` ends with `pull --rebase (finish)`, and `git rebase` with `rebase (finish)`.
fn is_rebase(action: &str) -> bool {
    action.starts_with("rebase") || action.ends_with("(finish)")
}
