//! Telling which sandboxes are finished, and removing them.

use pitcrew_agent_core::TicketKey;
use serde::Serialize;

use crate::refs::{Refs, Tip};
use crate::{Error, Sandbox, Worktrees, remains};

/// How many of the base's commits are tried as the squash of a branch, and by how many of its files they are found.
const MAX_CANDIDATES: usize = 50;
const MAX_FILES: usize = 100;

/// Why a sandbox stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unfinished {
    /// It has changes or new files that are not committed.
    Dirty,
    /// It is not on the ticket's branch.
    OffBranch,
    /// Its branch has no commit yet.
    NotBegun,
    /// It has work that is neither in the base nor on the remote.
    Unpushed,
    /// Its work is on the remote, and not in the base.
    Unmerged,
}

impl Worktrees {
    /// Every sandbox that pitcrew has made here, even if its folder is gone.
    pub fn all(&self) -> Result<Vec<(TicketKey, Sandbox)>, Error> {
        let keys = self
            .git
            .repo
            .registry()
            .load()?
            .sandboxes
            .into_keys()
            .filter_map(|key| key.parse().ok());
        let recorded = |key: TicketKey| Ok(self.recorded(&key)?.map(|sandbox| (key, sandbox)));
        keys.map(recorded).filter_map(Result::transpose).collect()
    }

    /// Learns what the remote has merged, and says why not if it cannot.
    pub fn refresh(&self) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        self.fetch(&mut notes)?;
        Ok(notes)
    }

    /// What would be lost or interrupted with `sandbox`, if anything.
    pub fn unfinished(&self, sandbox: &Sandbox) -> Result<Option<Unfinished>, Error> {
        if sandbox.exists() {
            if self.is_dirty(sandbox)? {
                return Ok(Some(Unfinished::Dirty));
            }
            if sandbox.tree().facts()?.branch.as_ref() != Some(&sandbox.branch) {
                return Ok(Some(Unfinished::OffBranch));
            }
        }
        let refs = Refs::read(&self.git.repo)?;
        let Some(tip) = refs.local(&sandbox.branch) else { return Ok(None) };
        if sandbox.base_commit.parse().is_ok_and(|start: gix::ObjectId| start == tip.commit) {
            return Ok(sandbox.exists().then_some(Unfinished::NotBegun));
        }
        // One that has only followed its base is in that too.
        let moves = [
            "log",
            "--walk-reflogs",
            "--format=%gs",
            "--no-show-signature",
            &format!("refs/heads/{}", sandbox.branch),
            "--",
        ];
        let moves = self.git.run(self.git.repo.checkout(), &moves)?;
        let is_idle = moves.lines().count() > 1
            && !moves.lines().any(|it| {
                ["commit", "cherry-pick", "revert"].iter().any(|own| it.starts_with(own))
            });
        let local_base = refs.without_remote(&sandbox.base).and_then(|name| refs.local(name));
        for base in refs.base(Some(&sandbox.base)).ok().into_iter().chain(local_base) {
            if refs.reaches(base.commit, tip.commit) || self.is_squashed(&tip, &base)? {
                return Ok((is_idle && sandbox.exists()).then_some(Unfinished::NotBegun));
            }
        }
        let is_pushed =
            refs.on_remote(&sandbox.branch).is_some_and(|it| refs.reaches(it.commit, tip.commit));
        Ok(Some(if is_pushed { Unfinished::Unmerged } else { Unfinished::Unpushed }))
    }

    /// Removes a ticket's worktree and its record. Git refuses one that is dirty or locked. The branch stays.
    pub fn retire(&self, key: &TicketKey, sandbox: &Sandbox) -> Result<(), Error> {
        let Self { git } = self.locked()?;
        let is_plain = || {
            Ok::<_, Error>(
                !["locked", "modules"].iter().any(|it| sandbox.git_dir.join(it).exists())
                    && !self.is_dirty(sandbox)?,
            )
        };
        remains::remove_aside(&sandbox.path, sandbox.exists() && is_plain()?)?;
        // Anything else that lies there now is not ours.
        if sandbox.exists() || sandbox.git_dir.join("gitdir").exists() && !sandbox.path.exists() {
            git.run(
                git.repo.checkout(),
                &["worktree", "remove", "--", &sandbox.path.to_string_lossy()],
            )?;
        }
        Ok(git.repo.registry().update(|all| drop(all.sandboxes.remove(key.as_str())))?)
    }

    fn is_dirty(&self, sandbox: &Sandbox) -> Result<bool, Error> {
        let status =
            ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"];
        Ok(!self.git.run(&sandbox.tree(), &status)?.is_empty())
    }

    /// Whether `base` has a commit to which merging `tip` would add nothing, as after a squash or a rebase.
    fn is_squashed(&self, tip: &Tip, base: &Tip) -> Result<bool, Error> {
        let git = |arguments: &[&str]| self.git.run(self.git.repo.checkout(), arguments);
        let (tip, base) = (tip.commit.to_string(), base.commit.to_string());
        let files =
            git(&["diff", "--name-only", "-z", "--no-renames", &format!("{base}...{tip}"), "--"])?;
        let files = Vec::from_iter(
            files.split_terminator('\0').take(MAX_FILES).map(|it| format!(":(literal){it}")),
        );
        let range = format!("{tip}..{base}");
        let log = [
            "log",
            "--first-parent",
            "--reverse",
            "--format=%H %T",
            "--no-show-signature",
            "--no-follow",
            &range,
            "--",
        ];
        let commits =
            git(&Vec::from_iter(log.into_iter().chain(files.iter().map(String::as_str))))?;
        let commits = Vec::from_iter(commits.lines().filter_map(|line| line.split_once(' ')));
        let mut candidates = commits.last().into_iter().chain(commits.iter().take(MAX_CANDIDATES));
        // A conflict is an error.
        Ok(candidates.any(|(commit, tree)| {
            git(&["merge-tree", "--write-tree", commit, &tip]).is_ok_and(|it| it.trim() == *tree)
        }))
    }
}
