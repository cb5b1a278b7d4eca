//! Finds branches, bases and worktrees, in the repository and on its remotes.

mod remotes;
pub(crate) mod store;

use std::path::PathBuf;

use gix::ObjectId;
use pitcrew_agent_core::TicketKey;

pub(crate) use self::remotes::Remotes;
use crate::{Error, Repo, Sandbox, Tree};

const USUAL_BASES: &[&str] = &["main", "master", "trunk", "develop"];

/// The refs as one working tree sees them.
pub(crate) struct Refs {
    pub(crate) repository: gix::Repository,
    pub(crate) remotes: Option<Remotes>,
}

/// A name and the commit that it points to.
#[derive(Clone)]
pub(crate) struct Tip {
    pub(crate) name: String,
    pub(crate) commit: ObjectId,
}

/// A working tree that git knows of, whether or not its folder is still there.
pub(crate) struct Worktree {
    pub(crate) path: PathBuf,
    pub(crate) git_dir: PathBuf,
    pub(crate) branch: Option<String>,
}

impl Refs {
    /// The refs as the user's checkout sees them.
    pub(crate) fn read(repo: &Repo) -> Result<Self, Error> {
        Self::in_tree(repo.checkout())
    }

    pub(crate) fn in_tree(tree: &Tree) -> Result<Self, Error> {
        tree.open().map(Self::of)
    }

    pub(crate) fn of(repository: gix::Repository) -> Self {
        Self { remotes: Remotes::of(&repository), repository }
    }

    /// The `wanted` base, or else the default branch. A remote's copy is preferred to the local
    /// one.
    pub(crate) fn base(&self, wanted: Option<&str>) -> Result<Tip, Error> {
        let branch = |name: &str| self.on_remote(name).or_else(|| self.local(name));
        if let Some(wanted) = wanted {
            let tip = branch(wanted).or_else(|| self.tip(wanted, wanted));
            return tip.ok_or_else(|| Error::UnknownBase(wanted.to_owned()));
        }
        let current = std::iter::once_with(|| store::branch(&self.repository)).flatten();
        let mut names = self.default_names().chain(current);
        let detached =
            || self.tip("HEAD", "HEAD").map(|tip| Tip { name: tip.commit.to_string(), ..tip });
        names.find_map(|name| branch(&name)).or_else(detached).ok_or(Error::NoCommit)
    }

    /// The names that the default branch may have, the likeliest first.
    pub(crate) fn default_names(&self) -> impl Iterator<Item = String> {
        self.remote_default().into_iter().chain(USUAL_BASES.iter().map(|&name| name.to_owned()))
    }

    /// The current tip of the recorded base `name`.
    pub(crate) fn newest(&self, name: &str) -> Option<Tip> {
        let tip = self.newer_copy(name).or_else(|| self.tip(name, name))?;
        Some(Tip { name: name.to_owned(), ..tip })
    }

    /// The remote's copy of `branch`, unless the local one has work that the remote never had.
    /// Others may have added to the remote's copy, or have rewritten it.
    pub(crate) fn newer_copy(&self, branch: &str) -> Option<Tip> {
        let has_had = |remote: &Tip, commit| {
            let name = format!("refs/remotes/{}", remote.name);
            self.reaches(remote.commit, commit)
                || store::has_stood_at(&self.repository, &name, commit)
        };
        match (self.local(branch), self.on_remote(branch)) {
            (Some(local), Some(remote)) if !has_had(&remote, local.commit) => Some(local),
            (local, remote) => remote.or(local),
        }
    }

    pub(crate) fn local(&self, branch: &str) -> Option<Tip> {
        self.tip(branch, &format!("refs/heads/{branch}"))
    }

    /// `branch` as the project's remote has it, or else as the fork has it.
    pub(crate) fn on_remote(&self, branch: &str) -> Option<Tip> {
        self.remotes.as_ref()?.in_use().find_map(|remote| self.on(remote, branch))
    }

    /// `branch` as the remote that it is pushed to has it.
    pub(crate) fn pushed(&self, branch: &str) -> Option<Tip> {
        self.on(&self.remotes.as_ref()?.push, branch)
    }

    pub(crate) fn on(&self, remote: &str, branch: &str) -> Option<Tip> {
        let name = format!("{remote}/{branch}");
        self.tip(&name, &format!("refs/remotes/{name}"))
    }

    /// The branch that `name`, such as `origin/main`, is a remote's copy of.
    pub(crate) fn without_remote<'a>(&self, name: &'a str) -> Option<&'a str> {
        let mut remotes = self.remotes.as_ref()?.all.iter();
        remotes.find_map(|remote| name.strip_prefix(remote.as_str())?.strip_prefix('/'))
    }

    /// `name` without its remote, if it has one.
    pub(crate) fn short_name<'a>(&self, name: &'a str) -> &'a str {
        self.without_remote(name).unwrap_or(name)
    }

    pub(crate) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        self.repository.merge_base(one, other).ok().flatten().map(gix::Id::detach)
    }

    /// Whether `commit` is `tip` or lies behind it.
    pub(crate) fn reaches(&self, tip: ObjectId, commit: ObjectId) -> bool {
        self.merge_base(tip, commit) == Some(commit)
    }

    /// The content of `commit`.
    pub(crate) fn tree_of(&self, commit: ObjectId) -> Result<String, Error> {
        let found = self.repository.find_commit(commit).map_err(Error::unreadable)?;
        Ok(found.tree_id().map_err(Error::unreadable)?.to_string())
    }

    /// A ticket's branch: here, where it is pushed to, or on the project's remote.
    pub(crate) fn anywhere(&self, branch: &str) -> Option<Tip> {
        self.local(branch).or_else(|| self.pushed(branch)).or_else(|| self.on_remote(branch))
    }

    /// Chooses a ticket's branch. That is the first of these that exists: the `recorded` branch of
    /// its sandbox, the `named` one, and the only one with the key in its name. If none exists, it
    /// is the `named` one.
    pub(crate) fn branch_for(
        &self,
        key: &TicketKey,
        recorded: Option<&Sandbox>,
        named: String,
        notes: &mut Vec<String>,
    ) -> Result<String, Error> {
        let own = [recorded.map(|it| &it.branch), Some(&named)];
        if let Some(branch) =
            own.into_iter().flatten().find(|branch| self.anywhere(branch).is_some())
        {
            return Ok(branch.clone());
        }
        Ok(match &self.branches_for(key)?[..] {
            [] => named,
            [branch] => {
                notes.push(format!(
                    "the branch {branch} names {key}, so it is used in place of {named}"
                ));
                branch.clone()
            }
            several => {
                notes.push(format!("{} all name {key}, so none was adopted", several.join(", ")));
                named
            }
        })
    }

    /// The branches, here or on the remote, whose names hold `key` as a whole word.
    pub(crate) fn branches_for(&self, key: &TicketKey) -> Result<Vec<String>, Error> {
        let remotes = self.remotes.iter().flat_map(Remotes::in_use);
        let mut folders = Vec::from_iter(remotes.map(|remote| format!("refs/remotes/{remote}/")));
        folders.push("refs/heads/".to_owned());
        let branch = |name: String| {
            folders.iter().find_map(|folder| name.strip_prefix(folder)).map(str::to_owned)
        };
        let names = store::names(&self.repository)?.into_iter().filter_map(branch);
        let mut names: Vec<_> =
            names.filter(|it| !it.starts_with('-') && key.is_in_branch(it)).collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    pub(crate) fn worktrees(&self) -> Result<Vec<Worktree>, Error> {
        let linked = self.repository.worktrees().map_err(Error::unreadable)?.into_iter();
        let linked = linked.filter_map(|it| {
            Some((it.base().ok()?, it.into_repo_with_possibly_inaccessible_worktree().ok()?))
        });
        let main = self.repository.main_repo().ok();
        let main = main.and_then(|main| Some((main.workdir()?.to_owned(), main)));
        let real = |path: PathBuf| dunce::canonicalize(&path).unwrap_or(path);
        let describe = |(path, repository): (PathBuf, gix::Repository)| Worktree {
            path: real(path),
            git_dir: real(repository.git_dir().to_owned()),
            branch: store::branch(&repository),
        };
        Ok(linked.chain(main).map(describe).collect())
    }

    /// The default branch, if a remote has said which that is.
    pub(crate) fn remote_default(&self) -> Option<String> {
        self.remotes.as_ref()?.in_use().find_map(|remote| {
            let folder = format!("refs/remotes/{remote}/");
            let target = store::target(&self.repository, &format!("{folder}HEAD"))?;
            target.strip_prefix(&folder).map(str::to_owned)
        })
    }

    pub(crate) fn tip(&self, name: &str, revision: &str) -> Option<Tip> {
        Some(Tip { name: name.to_owned(), commit: store::commit(&self.repository, revision)? })
    }
}
