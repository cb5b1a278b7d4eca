//! A ticket's branch, as far as a pull request has to do with it.

use std::time::Duration;

use pitcrew_agent_core::TicketKey;

use crate::base::Position;
use crate::refs::{Refs, Remotes};
use crate::{Error, Git, Layout, Sandbox};

/// A first push may carry large files, and a whole history takes as long to fetch.
const TRANSFER_DEADLINE: Duration = Duration::from_secs(300);

/// The branches of the gateway's repository, here and on its remote.
#[derive(Clone, Debug)]
pub struct Branches(Git);

/// The branch that a ticket has, or would get.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// Its name.
    pub name: String,
    /// Its commit, if it exists here or was on the remote at the last fetch.
    pub tip: Option<String>,
}

impl Branches {
    /// Nothing is read yet.
    pub fn new(git: Git) -> Self {
        Self(git)
    }

    /// The address of the project's remote, as the repository's config spells it.
    pub fn remote_url(&self) -> Option<String> {
        self.url_of(&self.remotes().ok()?.project)
    }

    /// The address of the fork that branches are pushed to, if that is not the project itself.
    pub fn fork_url(&self) -> Option<String> {
        self.url_of(&self.remotes().ok().filter(Remotes::is_fork)?.push)
    }

    /// The one that `key` is worked on. Nothing is fetched.
    pub fn of(&self, key: &TicketKey, layout: &Layout) -> Result<Branch, Error> {
        let refs = Refs::read(&self.0.repo)?;
        let recorded = self.0.repo.registry().load()?.sandboxes.remove(key.as_str());
        let name = refs.branch_for(key, recorded.as_ref(), layout.branch(key)?, &mut Vec::new())?;
        Ok(Branch { tip: refs.anywhere(&name).map(|tip| tip.commit.to_string()), name })
    }

    /// What a new branch would start from, such as `origin/main`.
    pub fn base(&self, layout: &Layout) -> Result<String, Error> {
        Ok(Refs::read(&self.0.repo)?.base(layout.base.as_deref())?.name)
    }

    /// The name that the remote has for `base`.
    pub fn on_remote(&self, base: &str) -> Result<String, Error> {
        Ok(Refs::read(&self.0.repo)?.short_name(base).to_owned())
    }

    /// As [`fetch_with_base`](Self::fetch_with_base), for a forge that has pull requests below `refs/pull`.
    pub fn fetch_pull(&self, number: u64, base: &str) -> Result<(), Error> {
        self.fetch_with_base(&format!("refs/pull/{number}/head"), base)
    }

    /// Gets the commits of the remote's ref `head` and of its branch `base`. No ref moves, and nothing is checked out.
    pub fn fetch_with_base(&self, head: &str, base: &str) -> Result<(), Error> {
        let remote = self.remotes()?.project;
        let refs = [head.to_owned(), format!("refs/heads/{base}")];
        // A colon would make the rest a place to write to.
        for (name, shown) in refs.iter().zip([head, base]) {
            gix::refs::FullName::try_from(name.as_str())
                .map_err(|_| Error::UnknownBase(shown.to_owned()))?;
        }
        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--refmap=",
            "--",
        ];
        self.0
            .run(self.0.repo.checkout(), &[&fetch[..], &[&remote, &refs[0], &refs[1]]].concat())
            .map(drop)
    }

    /// Gets `commits` and the remote's `branch`, with all the history that a shallow clone lacks.
    #[doc(hidden)]
    pub fn fetch_history(&self, commits: &[&str], branch: Option<&str>) -> Result<(), Error> {
        let remote = self.remotes()?.project;
        let mut wanted = Vec::new();
        for commit in commits {
            let id: gix::ObjectId =
                commit.parse().map_err(|_| Error::UnknownCommit((*commit).to_owned()))?;
            wanted.push(id.to_string());
        }
        if let Some(branch) = branch {
            let name = format!("refs/heads/{branch}");
            gix::refs::FullName::try_from(name.as_str())
                .map_err(|_| Error::NoSuchBase(branch.to_owned()))?;
            wanted.push(format!("+{name}:refs/remotes/{remote}/{branch}"));
        }
        let mut fetch = vec!["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        fetch.extend(self.0.repo.common_dir.join("shallow").exists().then_some("--unshallow"));
        fetch.extend(["--no-write-fetch-head", "--", &remote]);
        fetch.extend(wanted.iter().map(String::as_str));
        self.0.run_for(TRANSFER_DEADLINE, self.0.repo.checkout(), &[], &fetch).map(drop)
    }

    /// Whether `branch`, as the remote names it, was the sandbox's base before its present one.
    #[doc(hidden)]
    pub fn was_base_of(&self, sandbox: &Sandbox, branch: &str) -> Result<bool, Error> {
        let refs = Refs::read(&self.0.repo)?;
        let mut former = sandbox.former_bases.iter().map(|base| refs.short_name(&base.name));
        Ok(refs.short_name(&sandbox.base) != branch && former.any(|name| name == branch))
    }

    /// Refuses a ticket whose pull request would hold commits that it has from a parent.
    #[doc(hidden)]
    pub fn require_published_base(&self, key: &TicketKey, sandbox: &Sandbox) -> Result<(), Error> {
        let refs = Refs::in_tree(&sandbox.tree())?;
        let remotes = self.remotes()?;
        let position = Position::of(&refs, sandbox)?;
        let base = refs.short_name(&sandbox.base);
        let published = refs.on(&remotes.project, base);
        let is_published = published.is_some_and(|tip| refs.reaches(tip.commit, position.fork));
        let remedy = match position.incoming(&refs).and_then(|it| it.replaced) {
            Some(_) => format!("Run `pitcrew sync {key}`, then check and commit again."),
            None if is_published || sandbox.later_bases.is_empty() => return Ok(()),
            None if remotes.is_fork() => format!(
                "A pull request cannot go into a fork's branch. Once {base} is merged, run `pitcrew sync {key}`."
            ),
            None => {
                format!("Publish or push {base} first. If it is merged, run `pitcrew sync {key}`.")
            }
        };
        let ticket = key.to_string();
        let base = base.to_owned();
        let remote = remotes.project;
        Err(Error::BaseNotPublished { ticket, base, remote, remedy })
    }

    /// Makes `commit` the tip of the sandbox's branch on the remote, and never goes to a base.
    ///
    /// It replaces commits there only if the branch has been rebased from exactly those.
    pub fn push(&self, sandbox: &Sandbox, commit: &str) -> Result<(), Error> {
        let refs = Refs::read(&self.0.repo)?;
        let remote = self.remotes()?.push;
        let branch = &sandbox.branch;
        let mut bases = [&sandbox.base].into_iter().chain(&sandbox.later_bases);
        if bases.any(|base| refs.short_name(base) == branch)
            || refs.remote_default().as_ref() == Some(branch)
        {
            return Err(Error::PushToBase(branch.clone()));
        }
        self.push_large_files(&refs, &remote, commit)?;

        let refspec = format!("{commit}:refs/heads/{branch}");
        let is_accepted = |options: &[&str]| {
            let push = ["push", "--no-follow-tags", "--recurse-submodules=no"];
            let push = [&push[..], options, &["--", &remote, &refspec]].concat();
            match self.0.run_for(TRANSFER_DEADLINE, &sandbox.tree(), &[], &push) {
                Err(Error::Git { message, .. }) if message.contains("[rejected]") => Ok(false),
                pushed => pushed.map(|_| true),
            }
        };
        if is_accepted(&[])? {
            return Ok(());
        }
        match self.lease(&refs, &remote, branch)? {
            Some(lease) if is_accepted(&[&lease])? => Ok(()),
            _ => {
                Err(Error::Diverged { remote, branch: branch.clone(), path: sandbox.path.clone() })
            }
        }
    }

    /// The option that lets a push replace `branch` as `remote` has it now, if a rebase started from that.
    fn lease(&self, refs: &Refs, remote: &str, branch: &str) -> Result<Option<String>, Error> {
        let name = format!("refs/heads/{branch}");
        let listed = self.0.run(self.0.repo.checkout(), &["ls-remote", "--", remote, &name])?;
        let mut lines = listed.lines().filter_map(|line| line.split_once('\t'));
        let theirs = lines.find(|(_, listed)| *listed == name).and_then(|(it, _)| it.parse().ok());
        let reflog = self.0.reflog(branch)?;
        let replaced = theirs.filter(|theirs| reflog.has_rebased_away(refs, *theirs));
        Ok(replaced.map(|commit| format!("--force-with-lease={name}:{commit}")))
    }

    /// Git LFS uploads its files from a hook, and the gateway runs none. This runs in the user's
    /// checkout, since a `.lfsconfig` in the sandbox could name another server.
    fn push_large_files(&self, refs: &Refs, remote: &str, commit: &str) -> Result<(), Error> {
        if refs.repository.config_snapshot().string("filter.lfs.clean").is_some()
            && self.0.repo.common_dir.join("lfs/objects").is_dir()
        {
            let push = ["lfs", "push", "--", remote, commit];
            self.0.run_for(TRANSFER_DEADLINE, self.0.repo.checkout(), &[], &push)?;
        }
        Ok(())
    }

    fn remotes(&self) -> Result<Remotes, Error> {
        Refs::read(&self.0.repo)?.remotes.ok_or(Error::NoRemote)
    }

    fn url_of(&self, remote: &str) -> Option<String> {
        let repository = self.0.repo.checkout().open().ok()?;
        Some(
            repository
                .config_snapshot()
                .string(format!("remote.{remote}.url").as_str())?
                .to_string(),
        )
    }
}
