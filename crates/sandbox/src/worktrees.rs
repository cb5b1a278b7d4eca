use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::Serialize;

use crate::refs::{Refs, Tip};
use crate::{Error, Git, Layout, Sandbox, Tree, exclude, include, remains, tree};

/// Gives each ticket a place to work.
pub trait Sandboxes: Send + Sync {
    /// The ticket's sandbox, made if need be. One that exists keeps all its work.
    fn open(&self, key: &TicketKey, layout: &Layout) -> Result<Opened, Error>;

    /// The ticket's sandbox, if it has one. Nothing is changed.
    fn find(&self, key: &TicketKey) -> Result<Option<Sandbox>, Error>;
}

/// A sandbox that is ready for work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The sandbox.
    pub sandbox: Sandbox,
    /// How it came to be.
    pub origin: Origin,
    /// The ignored files that were copied into it just now.
    pub copied: Vec<RepoPath>,
    /// What the user may not expect.
    pub notes: Vec<String>,
}

/// How a sandbox came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// It is new, and so is its branch.
    Created,
    /// It is new, on a branch that was there.
    Adopted,
    /// It was there.
    Resumed,
    /// Its folder had been deleted.
    Restored,
}

/// [`Sandboxes`] that are git worktrees.
#[derive(Clone, Debug)]
pub struct Worktrees {
    pub(crate) git: Git,
}

impl Sandboxes for Worktrees {
    fn open(&self, key: &TicketKey, layout: &Layout) -> Result<Opened, Error> {
        let (repo, locked) = (&self.git.repo, self.locked()?);
        let mut notes = Vec::new();
        let (sandbox, origin) = match self.recorded(key)? {
            Some(sandbox) if sandbox.exists() => {
                (self.resume(sandbox, &mut notes)?, Origin::Resumed)
            }
            lost => locked.create(key, layout, lost, &mut notes)?,
        };
        repo.registry().update(|all| all.sandboxes.insert(key.to_string(), sandbox.clone()))?;
        exclude::hide(repo, &sandbox)?;
        notes.extend(exclude::exposure(&self.git, &sandbox, key)?);
        let copied =
            include::copy(&self.git, &sandbox.tree(), &mut notes).unwrap_or_else(|error| {
                notes.push(format!("the files in .worktreeinclude were not copied: {error}"));
                Vec::new()
            });
        Ok(Opened { sandbox, origin, copied, notes })
    }

    fn find(&self, key: &TicketKey) -> Result<Option<Sandbox>, Error> {
        Ok(self.recorded(key)?.filter(Sandbox::exists))
    }
}

impl Worktrees {
    /// The worktrees of the gateway's repository.
    pub fn new(git: Git) -> Self {
        Self { git }
    }

    /// The same, for as long as it lives the only one that may add or remove any.
    pub(crate) fn locked(&self) -> Result<Self, Error> {
        self.git.holding("worktrees.lock").map(Self::new)
    }

    /// The ticket's record, with the new place of a sandbox that `git worktree move` has moved.
    pub(crate) fn recorded(&self, key: &TicketKey) -> Result<Option<Sandbox>, Error> {
        let mut sandbox = self.git.repo.registry().load()?.sandboxes.remove(key.as_str());
        if let Some(lost) = sandbox.as_mut().filter(|sandbox| !sandbox.exists()) {
            let mut known = Refs::read(&self.git.repo)?.worktrees()?.into_iter();
            if let Some(moved) = known
                .find(|it| it.git_dir == lost.git_dir && it.branch.as_ref() == Some(&lost.branch))
            {
                lost.path = moved.path;
            }
        }
        // A copy of a repository carries the records of the original.
        Ok(sandbox.filter(|sandbox| sandbox.git_dir.starts_with(&self.git.repo.common_dir)))
    }

    fn resume(&self, sandbox: Sandbox, notes: &mut Vec<String>) -> Result<Sandbox, Error> {
        let worktrees = Refs::read(&self.git.repo)?.worktrees()?;
        let branch =
            worktrees.into_iter().find(|it| it.git_dir == sandbox.git_dir).and_then(|it| it.branch);
        if branch.as_ref() != Some(&sandbox.branch) {
            let (now, wanted) = (branch.as_deref().unwrap_or("no branch"), &sandbox.branch);
            notes.push(format!(
                "the sandbox is on {now}; `git switch {wanted}` there returns to the ticket's"
            ));
        }
        Ok(sandbox)
    }

    fn create(
        &self,
        key: &TicketKey,
        layout: &Layout,
        lost: Option<Sandbox>,
        notes: &mut Vec<String>,
    ) -> Result<(Sandbox, Origin), Error> {
        let checkout = self.git.repo.checkout();
        let path = layout.folder(key, checkout.path())?;
        let named = layout.branch(key)?;
        remains::clear_half_made(&self.git.repo, &path)?;
        self.reconnect(&path)?;
        let refs = self.fetch(notes)?;
        let base = refs.base(layout.base.as_deref())?;

        let branch = refs.branch_for(key, lost.as_ref(), named, notes)?;
        let origin = match &lost {
            _ if refs.anywhere(&branch).is_none() => Origin::Created,
            Some(_) => Origin::Restored,
            None => Origin::Adopted,
        };
        let git_dir = self.add(&refs, &path, &branch, &base)?;

        notes.extend(left_behind(&refs, &base, &branch));
        if checkout.is_dirty(&self.git).unwrap_or(false) {
            notes.push("your checkout has uncommitted changes, which the sandbox lacks".to_owned());
        }
        let (base, base_commit) = (base.name, base.commit.to_string());
        let checkout = checkout.path().to_owned();
        Ok((Sandbox { path, branch, base, base_commit, checkout, git_dir }, origin))
    }

    /// Mends the links between a sandbox and a checkout that has been moved or renamed.
    fn reconnect(&self, path: &Path) -> Result<(), Error> {
        let repo = &self.git.repo;
        let lost = tree::pointer(path).filter(|target| !target.exists());
        if lost.is_some_and(|lost| {
            repo.common_dir.join("worktrees").join(lost.file_name().unwrap_or_default()).is_dir()
        }) {
            self.git
                .run(repo.checkout(), &["worktree", "repair", "--", &path.to_string_lossy()])?;
        }
        Ok(())
    }

    /// The refs as the remote has them now or, offline, as it had them last.
    pub(crate) fn fetch(&self, notes: &mut Vec<String>) -> Result<Refs, Error> {
        let repo = &self.git.repo;
        if let Some(remote) = Refs::read(repo)?.remote {
            let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", &remote];
            if let Err(error) = self.git.run(repo.checkout(), &fetch) {
                notes.push(format!("could not fetch {remote}, so the base may be stale: {error}"));
            }
        }
        Refs::read(repo)
    }

    /// Puts `branch` at `path`, and returns the worktree's git folder.
    fn add(&self, refs: &Refs, path: &Path, branch: &str, base: &Tip) -> Result<PathBuf, Error> {
        let checkout = self.git.repo.checkout();
        let mut stale = Vec::new();
        for worktree in refs.worktrees()? {
            let (is_there, is_on_branch) =
                (worktree.path == path, worktree.branch.as_deref() == Some(branch));
            let tree = Tree { path: worktree.path.clone(), git_dir: worktree.git_dir.clone() };
            match (tree.is_linked(), is_there, is_on_branch) {
                (true, true, true) if path != checkout.path() => return Ok(worktree.git_dir),
                (true, _, true) => {
                    Err(Error::BranchInUse { branch: branch.into(), path: worktree.path })?
                }
                (false, true, _) | (false, _, true) => stale.push(worktree.path),
                _ => {}
            }
        }
        let is_empty = path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if path.symlink_metadata().is_ok() && !(is_empty && std::fs::remove_dir(path).is_ok()) {
            return Err(Error::InTheWay(path.to_owned()));
        }
        // Not `prune`, which would also forget the user's worktrees on a disk that is unplugged.
        for stale in stale {
            self.git.run(checkout, &["worktree", "remove", "--", &stale.to_string_lossy()])?;
        }

        let is_new = refs.local(branch).is_none();
        if is_new {
            let start = refs.on_remote(branch).map_or(base.commit, |tip| tip.commit).to_string();
            self.git
                .run(checkout, &["branch", "--no-track", "--", branch, &start])
                .map_err(unusable("branch"))?;
        }
        let add = ["worktree", "add", "--quiet", "--", &path.to_string_lossy(), branch];
        if let Err(error) = self.git.run(checkout, &add) {
            if is_new {
                // One that stays is adopted by the next call, and the first error is the one to tell.
                let _ = self.git.run(checkout, &["branch", "--delete", "--force", "--", branch]);
            }
            return Err(unusable("dir")(error));
        }
        let made = Refs::read(&self.git.repo)?.worktrees()?.into_iter().find(|it| it.path == path);
        made.map(|it| it.git_dir).ok_or_else(|| Error::unreadable("the new worktree is not listed"))
    }
}

fn unusable(setting: &'static str) -> impl Fn(Error) -> Error {
    move |cause| match cause {
        Error::GitLocked(_) => cause,
        _ => Error::Unusable { setting, cause: Box::new(cause) },
    }
}

/// Commits that the user may take to be in the sandbox, and that are not.
fn left_behind(refs: &Refs, base: &Tip, branch: &str) -> Option<String> {
    let start = refs.local(branch)?.commit;
    let local_base = refs.without_remote(&base.name).and_then(|name| refs.local(name));
    let mut tips = refs
        .on_remote(branch)
        .into_iter()
        .chain(refs.base(Some(&base.name)).ok())
        .chain(local_base);
    let ahead = tips.find(|tip| !refs.reaches(start, tip.commit))?;
    Some(format!("{} has commits that {branch} lacks", ahead.name))
}
