//! Removes a sandbox, after saving everything in it that cannot be made again.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::Serialize;

use super::Unfinished;
use crate::operation::Operation;
use crate::refs::{Refs, store};
use crate::{Error, Sandbox, Snapshots, Trash, Tree, Worktrees};

/// What removing a sandbox does to the files that no commit has.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Removal {
    /// Why the sandbox stays, if it does.
    pub kept_as: Option<Unfinished>,
    /// The uncommitted files. They keep the sandbox from being removed, unless it is abandoned and
    /// they are saved in git.
    pub uncommitted: Vec<String>,
    /// The files and folders that go to the trash.
    pub trashed: Vec<RepoPath>,
    /// Dependencies, caches and copies of the checkout's files, which are deleted.
    pub deleted: Vec<RepoPath>,
}

impl Worktrees {
    /// What removing `sandbox` would do. Nothing is changed.
    ///
    /// `content` is its snapshot without the files that commands were seen to leave, if that is known.
    #[doc(hidden)]
    pub fn removal(
        &self,
        sandbox: &Sandbox,
        content: Option<&str>,
        is_abandoned: bool,
    ) -> Result<Removal, Error> {
        let progress = || if is_abandoned { Ok(None) } else { self.progress(sandbox) };
        if !sandbox.exists() {
            return Ok(Removal { kept_as: progress()?, ..Removal::default() });
        }
        let snapshots = Snapshots::new(self.git.storing_nothing()?, sandbox.tree())?;
        let committed = snapshots.head().unwrap_or_default();
        let mut uncommitted = snapshots.changed_paths(&committed, &snapshots.take()?)?;
        let mut trashed = Vec::new();
        if content == Some(&committed) {
            trashed.extend(uncommitted.drain(..).filter_map(RepoPath::new));
        }
        for saved in sandbox.sync.iter().flat_map(|sync| &sync.set_aside) {
            let [before, after] = snapshots.span(&format!("{saved}^"), saved)?;
            uncommitted.extend(snapshots.changed_paths(&before, &after)?);
        }
        uncommitted.sort();
        uncommitted.dedup();
        // A repository inside the sandbox is no part of any commit, so it is moved whole.
        let is_repository = |path: &&String| {
            sandbox.path.join(path).join(".git").exists()
                && self.git.submodule(&sandbox.tree(), path).is_none()
        };
        trashed.extend(uncommitted.iter().filter(is_repository).filter_map(RepoPath::new));

        let is_busy =
            sandbox.sync.is_some() || Operation::in_progress(&sandbox.tree().open()?).is_some();
        let kept_as = match () {
            () if self.holds_worktree(sandbox)? => Some(Unfinished::HoldsWorktree),
            () if self.has_submodule_work(sandbox)? => Some(Unfinished::SubmoduleWork),
            () if is_abandoned => None,
            () if is_busy || !uncommitted.is_empty() || self.has_staged(sandbox)? => {
                Some(Unfinished::Dirty)
            }
            () => progress()?,
        };
        if kept_as.is_some() {
            return Ok(Removal { kept_as, uncommitted, ..Removal::default() });
        }

        let mut deleted = Vec::new();
        for entry in snapshots.local_entries()? {
            let is_copy = |file: &RepoPath| snapshots.is_as_in_checkout(file.as_ref());
            if entry.files.iter().all(is_copy) { &mut deleted } else { &mut trashed }
                .push(entry.path);
        }
        Ok(Removal { kept_as, uncommitted, trashed, deleted })
    }

    /// Moves what `removal` lists to the trash, and then removes the sandbox whatever it holds.
    #[doc(hidden)]
    pub fn remove(
        &self,
        key: &TicketKey,
        sandbox: &Sandbox,
        removal: &Removal,
        trash_folder: &Path,
    ) -> Result<(), Error> {
        if sandbox.git_dir.join("locked").exists() {
            return Err(Error::LockedWorktree(sandbox.path.clone()));
        }
        if sandbox.exists() {
            let paths = removal.trashed.iter().map(|path| PathBuf::from(path.as_str()));
            let trash = Trash::new(sandbox.tree().root()?, trash_folder.to_owned());
            trash.discard_any_number(&Vec::from_iter(paths))?;
        }
        self.locked()?.forget(key, sandbox, sandbox.exists())
    }

    fn has_staged(&self, sandbox: &Sandbox) -> Result<bool, Error> {
        Ok(!self.git.run(&sandbox.tree(), &["diff", "--cached", "--name-only"])?.is_empty())
    }

    fn holds_worktree(&self, sandbox: &Sandbox) -> Result<bool, Error> {
        let worktrees = Refs::read(&self.git.repo)?.worktrees()?;
        let mut others = worktrees.iter().filter(|it| it.path != sandbox.path && it.path.exists());
        Ok(others.any(|it| it.path.starts_with(&sandbox.path)))
    }

    /// Whether a submodule has edits, or commits that neither its remote nor the user's checkout has.
    fn has_submodule_work(&self, sandbox: &Sandbox) -> Result<bool, Error> {
        for submodule in self.git.submodules(&sandbox.tree())? {
            if submodule.is_dirty(&self.git)? || self.has_only_copy(sandbox, &submodule)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_only_copy(&self, sandbox: &Sandbox, submodule: &Tree) -> Result<bool, Error> {
        let inside = submodule.path.strip_prefix(&sandbox.path).map_err(Error::unreadable)?;
        let users = gix::open(sandbox.checkout.join(inside)).ok();
        let list = ["rev-list", "HEAD", "--branches", "--glob=refs/stas[h]", "--not", "--remotes"];
        let unpushed = self.git.run(submodule, &list)?;
        let is_with_user = |commit: &str| {
            users.as_ref().is_some_and(|users| store::commit(users, commit).is_some())
        };
        Ok(!unpushed.lines().all(is_with_user))
    }
}
