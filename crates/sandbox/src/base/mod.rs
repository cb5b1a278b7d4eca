//! Where a ticket's branch left its base, and what the base has gained since.
//!
//! The *fork* is the commit that the ticket's change is measured from. Usually it is the merge base.
//! But a base can be rewritten, as a parent ticket is by a rebase, or replaced, as it is by a
//! squash. Then the merge base falls back to an older commit, and the old base's work would count
//! as the ticket's. So the record keeps the commit that was last taken from the base, and the newer
//! of the two is the fork.

mod movement;
mod other_tickets;
mod parent;

use gix::ObjectId;

pub use self::movement::BaseMovement;
pub(crate) use self::parent::ChosenBase;
use crate::refs::{Refs, Tip, store};
use crate::{Error, Git, Sandbox};

/// Where a sandbox's checked-out commit is in relation to its base.
pub(crate) struct Position {
    pub(crate) head: ObjectId,
    pub(crate) fork: ObjectId,
    /// The base as it is now, unless it has been deleted.
    pub(crate) base: Option<Tip>,
    /// For a stacked ticket, the newest commit that it has of the branch at the bottom of the stack.
    bottom_fork: Option<ObjectId>,
}

/// A commit to bring into a ticket's branch.
pub(crate) struct Incoming {
    pub(crate) tip: Tip,
    /// The fork, if the branch has it from a base that has since been rewritten or replaced.
    pub(crate) replaced: Option<ObjectId>,
}

impl Position {
    /// The position of `sandbox`. `refs` must be those of its own working tree.
    pub(crate) fn of(refs: &Refs, sandbox: &Sandbox) -> Result<Self, Error> {
        let unknown = || Error::UnknownBase(sandbox.base.clone());
        let head = store::commit(&refs.repository, "HEAD").ok_or_else(unknown)?;
        let base = refs.newest(&sandbox.base);
        let shared = base.as_ref().and_then(|base| refs.merge_base(base.commit, head));
        let last_taken = store::commit(&refs.repository, sandbox.last_base_commit())
            .and_then(|commit| refs.merge_base(commit, head));
        let fork = match (shared, last_taken) {
            (Some(shared), Some(taken)) if refs.reaches(taken, shared) => taken,
            _ => shared.or(last_taken).ok_or_else(unknown)?,
        };
        let bottom = sandbox.later_bases.last().and_then(|name| refs.newest(name));
        let bottom_fork = bottom.and_then(|bottom| refs.merge_base(bottom.commit, head));
        Ok(Self { head, fork, base, bottom_fork })
    }

    /// The content that the change is measured from.
    ///
    /// A stacked ticket may have merged commits of the default branch that its parent lacks. Those
    /// are no part of its change either, so they are merged into that content.
    pub(crate) fn start(&self, refs: &Refs, git: &Git, sandbox: &Sandbox) -> Result<String, Error> {
        match self.bottom_fork.filter(|bottom| !refs.reaches(self.fork, *bottom)) {
            None => refs.tree_of(self.fork),
            Some(bottom) if refs.reaches(bottom, self.fork) => refs.tree_of(bottom),
            Some(bottom) => match git.merge_tree(&sandbox.tree(), self.fork, bottom)? {
                (tree, conflicts) if conflicts.is_empty() => Ok(tree),
                _ => Err(Error::ParentBehind(sandbox.base.clone())),
            },
        }
    }

    /// The commit of the base to bring in, or `None` if the branch is up to date.
    pub(crate) fn incoming(&self, refs: &Refs) -> Option<Incoming> {
        let tip = self.base.clone()?;
        let mut holders = [tip.commit].into_iter().chain(self.bottom_fork);
        let is_kept = holders.any(|holder| refs.reaches(holder, self.fork));
        let replaced = (!is_kept).then_some(self.fork);
        (replaced.is_some() || !refs.reaches(self.head, tip.commit))
            .then_some(Incoming { tip, replaced })
    }

    /// Whether the branch has commits of the bottom of its stack that `commit` lacks.
    pub(crate) fn is_ahead_of(&self, refs: &Refs, commit: ObjectId) -> bool {
        self.bottom_fork.is_some_and(|bottom| !refs.reaches(commit, bottom))
    }

    /// The commits that the branch took from its bases. Neither they nor their ancestors are the
    /// ticket's own.
    pub(crate) fn foreign_commits(&self, refs: &Refs, sandbox: &Sandbox) -> Vec<ObjectId> {
        let former = sandbox.former_bases.iter();
        let former = former.filter_map(|base| store::commit(&refs.repository, &base.commit));
        let mut commits: Vec<_> = former.chain([self.fork]).chain(self.bottom_fork).collect();
        commits.sort();
        commits.dedup();
        commits
    }
}
