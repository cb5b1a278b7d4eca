//! What the branches of a repository say about where to start.

use std::path::PathBuf;

use gix::ObjectId;
use pitcrew_agent_core::TicketKey;

use crate::{Error, Repo, Sandbox};

const USUAL_BASES: &[&str] = &["main", "master", "trunk", "develop"];

pub(crate) struct Refs {
    pub(crate) repository: gix::Repository,
    /// `origin`, or else the first remote.
    pub(crate) remote: Option<String>,
}

/// A name and the commit it stands at.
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
    pub(crate) fn read(repo: &Repo) -> Result<Self, Error> {
        Ok(Self::of(repo.read()?))
    }

    pub(crate) fn of(repository: gix::Repository) -> Self {
        let names = repository.remote_names().into_iter().map(|name| name.to_string());
        let remote = names.min_by_key(|name| name != "origin");
        Self { repository, remote }
    }

    /// The `wanted` base or else the default branch, as the remote has it if it does.
    pub(crate) fn base(&self, wanted: Option<&str>) -> Result<Tip, Error> {
        let branch = |name: &str| self.on_remote(name).or_else(|| self.local(name));
        if let Some(wanted) = wanted {
            let tip = branch(wanted).or_else(|| self.tip(wanted, wanted));
            return tip.ok_or_else(|| Error::UnknownBase(wanted.to_owned()));
        }
        let current = self.repository.head_name().ok().flatten().map(|it| it.shorten().to_string());
        let usual = USUAL_BASES.iter().map(|&name| name.to_owned());
        let mut names = self.remote_default().into_iter().chain(usual).chain(current);
        let detached =
            || self.tip("HEAD", "HEAD").map(|tip| Tip { name: tip.commit.to_string(), ..tip });
        names.find_map(|name| branch(&name)).or_else(detached).ok_or(Error::NoCommit)
    }

    pub(crate) fn local(&self, branch: &str) -> Option<Tip> {
        self.tip(branch, &format!("refs/heads/{branch}"))
    }

    pub(crate) fn on_remote(&self, branch: &str) -> Option<Tip> {
        let name = format!("{}/{branch}", self.remote.as_ref()?);
        self.tip(&name, &format!("refs/remotes/{name}"))
    }

    /// The branch that `name`, such as `origin/main`, is the remote's copy of.
    pub(crate) fn without_remote<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(self.remote.as_ref()?)?.strip_prefix('/')
    }

    /// Whether `commit` is `tip` or lies behind it.
    pub(crate) fn reaches(&self, tip: ObjectId, commit: ObjectId) -> bool {
        self.repository
            .merge_base(tip, commit)
            .is_ok_and(|base| base.is_some_and(|it| it == commit))
    }

    pub(crate) fn anywhere(&self, branch: &str) -> Option<Tip> {
        self.local(branch).or_else(|| self.on_remote(branch))
    }

    /// The first that exists of a sandbox's `recorded` branch, the `named` one, and the only one
    /// that has the key. Else the `named` one.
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
    fn branches_for(&self, key: &TicketKey) -> Result<Vec<String>, Error> {
        let references = self.repository.references().map_err(Error::unreadable)?;
        let names =
            references.all().map_err(Error::unreadable)?.flatten().filter_map(|reference| {
                let name = reference.name().as_bstr().to_string();
                let on_remote = || self.without_remote(name.strip_prefix("refs/remotes/")?);
                name.strip_prefix("refs/heads/").or_else(on_remote).map(str::to_owned)
            });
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
            branch: repository.head_name().ok().flatten().map(|name| name.shorten().to_string()),
        };
        Ok(linked.chain(main).map(describe).collect())
    }

    pub(crate) fn remote_default(&self) -> Option<String> {
        let head = format!("refs/remotes/{}/HEAD", self.remote.as_ref()?);
        let head = self.repository.find_reference(head.as_str()).ok()?;
        let target = head.target().try_name()?.shorten().to_string();
        self.without_remote(&target).map(str::to_owned)
    }

    fn tip(&self, name: &str, revision: &str) -> Option<Tip> {
        let commit =
            self.repository.rev_parse_single(format!("{revision}^{{commit}}").as_str()).ok()?;
        Some(Tip { name: name.to_owned(), commit: commit.detach() })
    }
}
