//! Finds another ticket's unmerged commits in a ticket's branch, where they would pass for its own.

use gix::ObjectId;
use pitcrew_agent_core::TicketKey;

use super::Position;
use crate::{Error, Sandbox, Snapshots, Worktrees};

impl Snapshots {
    /// The tickets whose commits the branch of `sandbox` has, though its base does not.
    #[doc(hidden)]
    pub fn other_tickets_in(&self, sandbox: &Sandbox) -> Result<Vec<TicketKey>, Error> {
        let worktrees = Worktrees::new(self.git.clone());
        let refs = self.refs();
        let position = Position::of(&refs, sandbox)?;
        if position.head == position.fork {
            return Ok(Vec::new());
        }
        let foreign = position.foreign_commits(&refs, sandbox);

        let mut held = Vec::new();
        for (key, other) in worktrees.all()? {
            let tip = refs.local(&other.branch).filter(|_| other.branch != sandbox.branch);
            let shared = tip.and_then(|tip| refs.merge_base(tip.commit, position.head));
            let is_in_base =
                |commit: &ObjectId| foreign.iter().any(|it| refs.reaches(*it, *commit));
            // The history does not show on which of the two branches a shared commit was made. The
            // reflogs do.
            if let Some(shared) = shared.filter(|commit| !is_in_base(commit))
                && self.git.reflog(&other.branch)?.has_made(shared)
                && !self.git.reflog(&sandbox.branch)?.has_made(shared)
                && !worktrees.is_merged(&refs, shared, position.fork)?
            {
                held.push(key);
            }
        }
        Ok(held)
    }
}
