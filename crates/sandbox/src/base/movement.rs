//! Says how far a ticket's base has moved, and whether it conflicts with the ticket's work.

use std::fmt;

use gix::ObjectId;
use pitcrew_agent_core::{TicketKey, text};
use serde::{Deserialize, Serialize};

use super::{Incoming, Position};
use crate::refs::Refs;
use crate::{Error, Git, Sandbox, Snapshots, Worktrees};

const MAX_COUNTED_COMMITS: usize = 10_000;
const MAX_NAMED_FILES: usize = 5;

/// What a ticket's base has that the ticket lacks, as of the last fetch. It displays as a warning.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BaseMovement {
    #[serde(skip)]
    ticket: String,
    /// The branch that a sync would bring in.
    pub base: String,
    /// How many commits it has that the ticket's branch lacks.
    pub commits: usize,
    /// The files that would conflict. There is no list if git is too old to say.
    pub conflicts: Option<Vec<String>>,
    /// The branch that the ticket is stacked on, if that has been merged into `base`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_parent: Option<String>,
}

impl Worktrees {
    /// How the base of `sandbox` has moved, if it has. Nothing is fetched, and nothing is stored.
    #[doc(hidden)]
    pub fn base_movement(
        &self,
        key: &TicketKey,
        sandbox: &Sandbox,
    ) -> Result<Option<BaseMovement>, Error> {
        let this = Self::new(self.git.storing_nothing()?);
        let refs = Refs::in_tree(&sandbox.tree())?;
        let moved = this.past_merged_parent(&refs, sandbox)?;
        let position = Position::of(&refs, moved.as_ref().unwrap_or(sandbox))?;
        let Some(incoming) = position.incoming(&refs) else { return Ok(None) };

        let walk = refs.repository.rev_walk([incoming.tip.commit]).with_hidden([position.head]);
        let commits = walk.all().map_err(Error::unreadable)?.take(MAX_COUNTED_COMMITS).count();
        Ok(Some(BaseMovement {
            ticket: key.to_string(),
            commits,
            conflicts: conflicts(&this.git, &refs, sandbox, position.head, &incoming).ok(),
            base: incoming.tip.name,
            merged_parent: moved.map(|_| sandbox.base.clone()),
        }))
    }
}

/// The files in which `incoming` conflicts with the sandbox's work, committed or not.
fn conflicts(
    git: &Git,
    refs: &Refs,
    sandbox: &Sandbox,
    head: ObjectId,
    Incoming { tip, replaced }: &Incoming,
) -> Result<Vec<String>, Error> {
    let tree = sandbox.tree();
    let work = Snapshots::new(git.clone(), tree.clone())?.take()?;
    let ours = git.private_commit(&tree, &work, &[head], "The ticket's work")?;
    let theirs = match replaced {
        None => tip.commit,
        Some(fork) => {
            let content = refs.tree_of(tip.commit)?;
            git.private_commit(&tree, &content, &[tip.commit, *fork], "The base")?
        }
    };
    Ok(git.merge_tree(&tree, ours, theirs)?.1)
}

impl fmt::Display for BaseMovement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticket, base, commits, .. } = self;
        match (&self.merged_parent, commits) {
            (Some(parent), _) => write!(f, "{parent} is merged, so the base has moved to {base}"),
            (None, 0) => write!(f, "{base} lacks the commits that {ticket} started from"),
            (None, 1) => write!(f, "{base} has moved by 1 commit"),
            (None, _) => write!(f, "{base} has moved by {commits} commits"),
        }?;
        match self.conflicts.as_deref() {
            None => {}
            Some([]) => write!(f, ", and merges cleanly")?,
            Some(files) => {
                let files = text::listed(files, MAX_NAMED_FILES);
                write!(f, ", and conflicts with the change in {files}")?;
            }
        }
        write!(f, ". `pitcrew sync {ticket}` brings it in")
    }
}
