//! Where any branch has left its base, with no ticket and no record of it.

use gix::ObjectId;

use super::{MAX_COMMITS, Snapshots};
use crate::Error;
use crate::refs::{Refs, Tip, store};

/// The commits that a branch's change lies between, each with its snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BranchSpan {
    /// The base as a person would name it, such as `origin/main`.
    pub base_name: String,
    /// The content of the base as it is now.
    pub base_tree: String,
    /// The newest commit that the base and the branch share.
    pub fork_commit: String,
    /// Its content, which the change is measured from.
    pub fork_tree: String,
    /// The branch's newest commit.
    pub head_commit: String,
    /// Its content.
    pub head_tree: String,
}

impl Snapshots {
    /// The span from `base`, or else from the default branch, to the commit `head`.
    #[doc(hidden)]
    pub fn branch_span(&self, base: Option<&str>, head: &str) -> Result<BranchSpan, Error> {
        let refs = self.refs();
        let head = store::commit(&self.repository, head).ok_or(Error::NoCommit)?;
        let tip = match base {
            Some(name) => {
                let tip = copy_to_compare_with(&refs, name).or_else(|| refs.tip(name, name));
                tip.ok_or_else(|| Error::NoSuchBase(name.to_owned()))?
            }
            None => default_base(&refs)?,
        };
        let Some(fork) = refs.merge_base(tip.commit, head) else {
            let is_shallow = self.is_shallow();
            return Err(Error::NoMergeBase { base: tip.name, is_shallow });
        };
        Ok(BranchSpan {
            base_name: tip.name,
            base_tree: refs.tree_of(tip.commit)?,
            fork_commit: fork.to_string(),
            fork_tree: refs.tree_of(fork)?,
            head_commit: head.to_string(),
            head_tree: refs.tree_of(head)?,
        })
    }

    /// Whether the clone lacks the older part of its history.
    #[doc(hidden)]
    pub fn is_shallow(&self) -> bool {
        self.git.repo.common_dir.join("shallow").exists()
    }

    /// Whether `revision` names a commit that the clone has.
    #[doc(hidden)]
    pub fn has_commit(&self, revision: &str) -> bool {
        let commit = store::commit(&self.repository, revision);
        commit.is_some_and(|commit| self.repository.has_object(commit))
    }

    /// The parents that the checked-out commit names, even if a shallow clone lacks them.
    #[doc(hidden)]
    pub fn parents(&self) -> Vec<String> {
        let head = store::commit(&self.repository, "HEAD");
        let head = head.and_then(|commit| self.repository.find_commit(commit).ok());
        head.iter().flat_map(gix::Commit::parent_ids).map(|id| id.to_string()).collect()
    }

    /// The branch's own commits, as [`commits`](Self::commits) gives those of a sandbox.
    #[doc(hidden)]
    pub fn commits_in(&self, span: &BranchSpan) -> Result<Vec<[String; 3]>, Error> {
        self.commits_after(id(&span.head_commit)?, vec![id(&span.fork_commit)?])
    }

    /// The messages of the commits from `fork` to `head`, the newest first.
    #[doc(hidden)]
    pub fn messages(&self, fork: &str, head: &str) -> Result<Vec<String>, Error> {
        let walk = self.repository.rev_walk([id(head)?]).with_hidden([id(fork)?]);
        let commits = walk.all().map_err(Error::unreadable)?.flatten().take(MAX_COMMITS);
        Ok(commits
            .filter_map(|it| Some(it.object().ok()?.message_raw_sloppy().to_string()))
            .collect())
    }
}

/// The default branch. In a repository that has a single branch and no remote, that is the one.
fn default_base(refs: &Refs) -> Result<Tip, Error> {
    let known = refs.default_names().find_map(|name| copy_to_compare_with(refs, &name));
    let all = store::names(&refs.repository)?;
    let mut branches = all.iter().filter_map(|name| name.strip_prefix("refs/heads/"));
    let only = branches.next().filter(|_| branches.next().is_none() && refs.remotes.is_none());
    known.or_else(|| copy_to_compare_with(refs, only?)).ok_or(Error::NoDefaultBranch)
}

/// The newer of a branch's two copies. On the branch itself it is the remote's, so that the commits
/// which are not pushed count as the change.
fn copy_to_compare_with(refs: &Refs, branch: &str) -> Option<Tip> {
    let is_checked_out = store::branch(&refs.repository).as_deref() == Some(branch);
    match () {
        // `HEAD~1` counts from the checkout, although the remote has a `HEAD` too.
        () if branch.split(['~', '^', '@']).next() == Some("HEAD") => None,
        () if is_checked_out => refs.on_remote(branch).or_else(|| refs.local(branch)),
        () => refs.newer_copy(branch),
    }
}

fn id(commit: &str) -> Result<ObjectId, Error> {
    commit.parse().map_err(Error::unreadable)
}
