//! Telling which sandboxes are finished, and removing them.

mod abandoned;
mod merged;
mod removal;

use pitcrew_agent_core::TicketKey;
use serde::Serialize;

pub use self::removal::Removal;
use crate::refs::Refs;
use crate::{Error, Sandbox, Worktrees, cleanup};

/// Why a sandbox stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unfinished {
    /// The sandbox has changes or new files that are not committed.
    Dirty,
    /// It is not on the ticket's branch.
    OffBranch,
    /// Its branch has no commit yet.
    NotBegun,
    /// It has work that is neither in the base nor on the remote.
    Unpushed,
    /// Its work is on the remote, and not in the base.
    Unmerged,
    /// Another worktree lies inside it.
    HoldsWorktree,
    /// One of its submodules has edits, or commits that are nowhere else.
    SubmoduleWork,
}

impl Worktrees {
    /// Every sandbox that pitcrew has made here, even if its folder is gone.
    pub fn all(&self) -> Result<Vec<(TicketKey, Sandbox)>, Error> {
        let recorded = self.git.repo.registry().load()?.sandboxes;
        let keys = recorded.into_keys().filter_map(|key| key.parse().ok());
        let recorded = |key: TicketKey| Ok(self.recorded(&key)?.map(|sandbox| (key, sandbox)));
        keys.map(recorded).filter_map(Result::transpose).collect()
    }

    /// Fetches, in order to learn what the remote has merged. Returns a note for each fetch that
    /// failed.
    pub fn refresh(&self) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        self.fetch(None, &mut notes)?;
        Ok(notes)
    }

    /// Why `sandbox` must stay, if removing it would lose or interrupt any work.
    pub fn unfinished(&self, sandbox: &Sandbox) -> Result<Option<Unfinished>, Error> {
        Ok(self.removal(sandbox, None, false)?.kept_as)
    }

    /// Removes a ticket's worktree with its ignored files, and its record. Git refuses one that is
    /// dirty or locked. The branch stays.
    pub fn retire(&self, key: &TicketKey, sandbox: &Sandbox) -> Result<(), Error> {
        let locked = self.locked()?;
        let has = |name: &&str| sandbox.git_dir.join(name).exists();
        let is_plain = sandbox.exists()
            && !["locked", "modules"].iter().any(has)
            && !self.is_dirty(sandbox)?;
        locked.forget(key, sandbox, is_plain)
    }

    pub(crate) fn is_dirty(&self, sandbox: &Sandbox) -> Result<bool, Error> {
        let status =
            ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"];
        Ok(!self.git.run(&sandbox.tree(), &status)?.is_empty())
    }

    /// Why the sandbox's branch is not finished, whatever its files hold.
    fn progress(&self, sandbox: &Sandbox) -> Result<Option<Unfinished>, Error> {
        if sandbox.exists() && sandbox.tree().facts()?.branch.as_ref() != Some(&sandbox.branch) {
            return Ok(Some(Unfinished::OffBranch));
        }
        let refs = Refs::read(&self.git.repo)?;
        let Some(tip) = refs.local(&sandbox.branch) else { return Ok(None) };

        let names = [&sandbox.base].into_iter().chain(&sandbox.later_bases);
        let bases =
            names.flat_map(|name| [refs.base(Some(name)).ok(), refs.local(refs.short_name(name))]);
        let mut is_merged = tip.commit == sandbox.base_commit;
        for base in bases.flatten() {
            is_merged = is_merged || self.is_merged(&refs, tip.commit, base.commit)?;
        }
        if is_merged {
            // A branch that has only followed its base looks merged too.
            let is_idle = sandbox.exists() && !self.has_begun(sandbox, tip.commit)?;
            return Ok(is_idle.then_some(Unfinished::NotBegun));
        }
        let is_pushed =
            refs.pushed(&sandbox.branch).is_some_and(|it| refs.reaches(it.commit, tip.commit));
        Ok(Some(if is_pushed { Unfinished::Unmerged } else { Unfinished::Unpushed }))
    }

    /// Has git forget the worktree, and drops its record. If `may_go` is set, the folder is deleted
    /// first.
    fn forget(&self, key: &TicketKey, sandbox: &Sandbox, may_go: bool) -> Result<(), Error> {
        let git = &self.git;
        cleanup::remove_aside(&sandbox.path, may_go)?;
        // Anything else that lies there now is not ours.
        if sandbox.exists() || sandbox.git_dir.join("gitdir").exists() && !sandbox.path.exists() {
            let remove = ["worktree", "remove", "--", &sandbox.path.to_string_lossy()];
            git.run(git.repo.checkout(), &remove)?;
        }
        Ok(git.repo.registry().update(|all| drop(all.sandboxes.remove(key.as_str())))?)
    }
}
