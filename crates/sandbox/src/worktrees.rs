//! Makes, finds and repairs each ticket's worktree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix::bstr::ByteSlice;
use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::Serialize;

use crate::base::{ChosenBase, Position};
use crate::refs::{Refs, Remotes, Tip};
use crate::registry::Registry;
use crate::sync::PendingSync;
use crate::{Error, Git, Layout, Sandbox, Snapshots, Tree, cleanup, exclude, include, tree};

/// The folder in which git-crypt keeps its keys. It looks for that in each worktree's own git folder.
pub(crate) const CRYPT_KEYS: &str = "git-crypt";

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
    /// Whether the sandbox is new, or how it was found.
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
    /// The sandbox is new, and so is its branch.
    Created,
    /// The sandbox is new, on a branch that existed already.
    Adopted,
    /// The sandbox existed already.
    Resumed,
    /// The sandbox's folder had been deleted, and was made again.
    Restored,
}

/// [`Sandboxes`] that are git worktrees.
#[derive(Clone, Debug)]
pub struct Worktrees {
    pub(crate) git: Git,
}

impl Sandboxes for Worktrees {
    fn open(&self, key: &TicketKey, layout: &Layout) -> Result<Opened, Error> {
        let repo = &self.git.repo;
        let locked = self.locked()?;
        let mut notes = Vec::new();
        let (mut sandbox, origin) = match self.recorded(key)? {
            Some(sandbox) if sandbox.exists() => {
                (self.resume(sandbox, &mut notes)?, Origin::Resumed)
            }
            lost => locked.create(key, layout, lost, &mut notes)?,
        };
        if origin == Origin::Resumed && layout.parent.is_some() {
            locked.change_base(&mut sandbox, layout, &mut notes)?;
        }
        self.record(key, &sandbox)?;
        if origin == Origin::Adopted {
            notes.extend(locked.take_up_abandoned(key, &sandbox)?);
        }
        let snapshots = Snapshots::new(locked.git.clone(), sandbox.tree())?;
        if let Err(error) = snapshots.fill_submodules(&sandbox, &[], &mut notes) {
            notes.push(format!("the submodules were not checked out: {error}"));
        }
        if let Some(name) = snapshots.interrupted(None)?.or(sandbox.sync.as_ref().map(|_| "sync")) {
            notes.push(format!("a {name} is in progress, which `pitcrew sync {key}` finishes"));
        }
        exclude::hide(repo, &sandbox)?;
        notes.extend(exclude::warning_if_not_ignored(&self.git, &sandbox, key)?);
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

    /// The same worktrees under a lock. While the result lives, nobody else can add or remove one.
    pub(crate) fn locked(&self) -> Result<Self, Error> {
        self.git.holding("worktrees.lock").map(Self::new)
    }

    pub(crate) fn record(&self, key: &TicketKey, sandbox: &Sandbox) -> Result<(), Error> {
        let insert =
            |all: &mut Registry| drop(all.sandboxes.insert(key.to_string(), sandbox.clone()));
        Ok(self.git.repo.registry().update(insert)?)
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
            let now = branch.as_deref().unwrap_or("no branch");
            let wanted = &sandbox.branch;
            notes.push(format!(
                "the sandbox is on {now}; `git switch {wanted}` there returns to the ticket's"
            ));
        }
        Ok(sandbox)
    }

    /// Records the base that `layout` names. The branch itself is moved by the next sync.
    fn change_base(
        &self,
        sandbox: &mut Sandbox,
        layout: &Layout,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let refs = self.fetch(None, notes)?;
        let ChosenBase { tip, later_bases } =
            self.choose_base(&refs, &sandbox.branch, layout, notes)?;
        if tip.name != sandbox.base {
            let refs = Refs::in_tree(&sandbox.tree())?;
            let position = Position::of(&refs, sandbox)?;
            sandbox.set_base(tip.name, later_bases, &position);
        }
        Ok(())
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
        cleanup::clear_half_made(&self.git.repo, &path)?;
        self.reconnect(&path)?;
        let refs = self.fetch(None, notes)?;
        let branch = refs.branch_for(key, lost.as_ref(), named, notes)?;
        let ChosenBase { tip: base, later_bases } =
            self.choose_base(&refs, &branch, layout, notes)?;
        let origin = match &lost {
            _ if refs.anywhere(&branch).is_none() => Origin::Created,
            Some(_) => Origin::Restored,
            None => Origin::Adopted,
        };
        let git_dir = self.add(&refs, &path, &branch, &base)?;

        notes.extend(left_behind(&refs, &base, &branch));
        notes.extend(refs.remotes.as_ref().filter(|it| it.is_fork()).map(about_fork));
        if checkout.is_dirty(&self.git).unwrap_or(false) {
            notes.push("your checkout has uncommitted changes, which the sandbox lacks".to_owned());
        }
        let checkout = checkout.path().to_owned();
        let sandbox = match lost.filter(|it| it.branch == branch && origin == Origin::Restored) {
            Some(lost) if layout.parent.is_none() => {
                let sync = lost.sync.clone().map(PendingSync::after_losing_files);
                Sandbox { path, checkout, git_dir, sync, ..lost }
            }
            _ => Sandbox {
                branch,
                base: base.name,
                base_commit: base.commit.to_string(),
                later_bases,
                ..Sandbox::with_no_branch(path, checkout, git_dir)
            },
        };
        Ok((sandbox, origin))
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

    /// The refs as the remotes have them now or, offline, as they had them last.
    pub(crate) fn fetch(
        &self,
        deadline: Option<Duration>,
        notes: &mut Vec<String>,
    ) -> Result<Refs, Error> {
        let git = &self.git;
        let checkout = self.git.repo.checkout();
        let refs = Refs::in_tree(checkout)?;
        for remote in refs.remotes.iter().flat_map(Remotes::in_use) {
            let config = self.refspecs_for_tickets(&refs, remote)?;
            let config = Vec::from_iter(config.iter().map(String::as_str));
            let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", remote];
            let fetched = match deadline {
                Some(deadline) => git.run_for(deadline, checkout, &config, &fetch),
                None => git.run_with(checkout, &config, &fetch),
            };
            if let Err(error) = fetched {
                notes.push(format!("could not fetch {remote}, so the base may be stale: {error}"));
            }
        }
        Refs::in_tree(checkout)
    }

    /// The settings that have a single-branch clone fetch the tickets' branches and bases too.
    fn refspecs_for_tickets(&self, refs: &Refs, remote: &str) -> Result<Vec<String>, Error> {
        let key = format!("remote.{remote}.fetch");
        let usual = refs.repository.config_snapshot().strings(key.as_str()).unwrap_or_default();
        if usual.iter().any(|refspec| refspec.contains_str("refs/heads/*")) {
            return Ok(Vec::new());
        }
        let sandboxes = self.git.repo.registry().load()?.sandboxes;
        let names = sandboxes.values().flat_map(|it| [&it.branch, refs.short_name(&it.base)]);
        // A pattern may match nothing, where a plain name that the remote lacks would fail the fetch.
        let refspec = |name| format!("{key}=+refs/heads/{name}*:refs/remotes/{remote}/{name}*");
        Ok(BTreeSet::from_iter(names).into_iter().map(refspec).collect())
    }

    /// Puts `branch` at `path`, and returns the worktree's git folder.
    fn add(&self, refs: &Refs, path: &Path, branch: &str, base: &Tip) -> Result<PathBuf, Error> {
        let checkout = self.git.repo.checkout();
        let mut stale = Vec::new();
        for worktree in refs.worktrees()? {
            let is_there = worktree.path == path;
            let is_on_branch = worktree.branch.as_deref() == Some(branch);
            let tree = Tree { path: worktree.path.clone(), git_dir: worktree.git_dir.clone() };
            match (tree.is_linked(), is_there, is_on_branch) {
                (true, true, true) if path != checkout.path() => return Ok(worktree.git_dir),
                (true, _, true) => {
                    let is_dirty = !self.git.run(&tree, &["status", "--porcelain"])?.is_empty();
                    Err(Error::BranchInUse { branch: branch.into(), path: tree.path, is_dirty })?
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
            let start = refs.anywhere(branch).map_or(base.commit, |tip| tip.commit).to_string();
            self.git
                .run(checkout, &["branch", "--no-track", "--", branch, &start])
                .map_err(unusable("branch"))?;
        }
        self.check_out(path, branch).map_err(|error| {
            if is_new {
                // If the branch cannot be deleted, the next call adopts it. The first error is the
                // one to report.
                let _ = self.git.run(checkout, &["branch", "--delete", "--force", "--", branch]);
            }
            unusable("dir")(error)
        })
    }

    fn check_out(&self, path: &Path, branch: &str) -> Result<PathBuf, Error> {
        let repo = &self.git.repo;
        let folder = path.to_string_lossy();
        let keys = repo.common_dir.join(CRYPT_KEYS);
        // No file can be decrypted before the keys are linked. Meanwhile the worktree is locked as
        // git locks one that it is making, so that one left by a kill is known and cleared.
        let waiting = ["--no-checkout", "--lock", "--reason=initializing"];
        let options = if keys.is_dir() { &waiting[..] } else { &[] };
        let add = [&["worktree", "add", "--quiet"], options, &["--", &folder, branch]].concat();
        self.git.run(repo.checkout(), &add)?;

        let made = Refs::read(repo)?.worktrees()?.into_iter().find(|it| it.path == path);
        let git_dir =
            made.ok_or_else(|| Error::unreadable("the new worktree is not listed"))?.git_dir;
        if keys.is_dir() {
            tree::link(&keys, &git_dir.join(CRYPT_KEYS)).map_err(Error::Run)?;
            let tree = Tree { path: path.to_owned(), git_dir: git_dir.clone() };
            self.git.run(&tree, &["read-tree", "--reset", "-u", "HEAD"])?;
            self.git.run(repo.checkout(), &["worktree", "unlock", "--", &folder])?;
        }
        Ok(git_dir)
    }
}

fn unusable(setting: &'static str) -> impl Fn(Error) -> Error {
    move |cause| match cause {
        Error::GitLocked(_) => cause,
        _ => Error::Unusable { setting, cause: Box::new(cause) },
    }
}

fn about_fork(Remotes { project, push, .. }: &Remotes) -> String {
    format!(
        "the base, the issues and the pull request are those of {project}, and the branch goes to {push}. If {push} is the project, run `git config pitcrew.remote {push}`"
    )
}

/// A note about commits that the user may expect in the sandbox, and that its branch lacks.
fn left_behind(refs: &Refs, base: &Tip, branch: &str) -> Option<String> {
    let start = refs.local(branch)?.commit;
    let local_base = refs.without_remote(&base.name).and_then(|name| refs.local(name));
    let mut tips = refs.pushed(branch).into_iter().chain(Some(base.clone())).chain(local_base);
    let ahead = tips.find(|tip| !refs.reaches(start, tip.commit))?;
    Some(format!("{} has commits that {branch} lacks", ahead.name))
}
