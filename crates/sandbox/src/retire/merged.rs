//! Tells whether a branch's work is in another branch.

use gix::ObjectId;

use crate::refs::Refs;
use crate::{Error, Sandbox, Worktrees};

/// How many of the base's commits are tried as the squash of a branch.
const MAX_CANDIDATES: usize = 50;
/// How many of the branch's files are used to find those commits.
const MAX_FILES: usize = 100;

impl Worktrees {
    /// Whether the ticket's branch, which is at `tip`, has had a commit of its own.
    pub(crate) fn has_begun(&self, sandbox: &Sandbox, tip: ObjectId) -> Result<bool, Error> {
        if tip == sandbox.base_commit {
            return Ok(false);
        }
        let is_here = Refs::read(&self.git.repo)?.local(&sandbox.branch).is_some();
        Ok(!is_here || !self.git.reflog(&sandbox.branch)?.has_only_followed())
    }

    /// Whether the work up to `tip` is in `base`, by a merge, a rebase or a squash.
    pub(crate) fn is_merged(
        &self,
        refs: &Refs,
        tip: ObjectId,
        base: ObjectId,
    ) -> Result<bool, Error> {
        Ok(refs.reaches(base, tip) || self.is_squashed(tip, base)?)
    }

    /// Whether `base` has a commit to which merging `tip` would add nothing.
    fn is_squashed(&self, tip: ObjectId, base: ObjectId) -> Result<bool, Error> {
        let git = self.git.storing_nothing()?;
        let checkout = self.git.repo.checkout();
        let own_changes = format!("{base}...{tip}");
        let files =
            git.run(checkout, &["diff", "--name-only", "-z", "--no-renames", &own_changes, "--"])?;
        let files = files.split_terminator('\0').take(MAX_FILES);
        let files = Vec::from_iter(files.map(|it| format!(":(literal){it}")));

        let range = format!("{tip}..{base}");
        let mut log = vec!["log", "--first-parent", "--reverse", "--format=%H %T"];
        log.extend(["--no-show-signature", "--no-follow", &range, "--"]);
        log.extend(files.iter().map(String::as_str));
        let commits = git.run(checkout, &log)?;
        let commits = Vec::from_iter(commits.lines().filter_map(|line| line.split_once(' ')));
        let mut candidates = commits.last().into_iter().chain(commits.iter().take(MAX_CANDIDATES));
        Ok(candidates.any(|(commit, content)| {
            let merged = commit.parse().ok().and_then(|it| git.merge_tree(checkout, it, tip).ok());
            merged.is_some_and(|(merged, conflicts)| conflicts.is_empty() && merged == *content)
        }))
    }
}
