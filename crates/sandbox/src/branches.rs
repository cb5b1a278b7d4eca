//! A ticket's branch, as far as a pull request has to do with it.

use std::time::Duration;

use pitcrew_agent_core::TicketKey;

use crate::refs::Refs;
use crate::{Error, Git, Layout, Sandbox};

/// A first push may carry large files.
const PUSH_DEADLINE: Duration = Duration::from_secs(300);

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

    /// The remote's address, as the repository's config spells it.
    pub fn remote_url(&self) -> Option<String> {
        let refs = Refs::read(&self.0.repo).ok()?;
        let url = refs
            .repository
            .config_snapshot()
            .string(format!("remote.{}.url", refs.remote.as_ref()?).as_str())?;
        Some(url.to_string())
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
        Ok(Refs::read(&self.0.repo)?.without_remote(base).unwrap_or(base).to_owned())
    }

    /// Gets the commits of a pull request and of its `base` branch. No ref moves, and nothing is checked out.
    pub fn fetch_pull(&self, number: u64, base: &str) -> Result<(), Error> {
        let (remote, refs) =
            (self.remote()?, [format!("refs/pull/{number}/head"), format!("refs/heads/{base}")]);
        // A colon would make the rest a place to write to.
        gix::refs::FullName::try_from(refs[1].as_str())
            .map_err(|_| Error::UnknownBase(base.to_owned()))?;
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

    /// Makes `commit` the tip of the sandbox's branch on the remote. It never forces, and never goes to a base.
    pub fn push(&self, sandbox: &Sandbox, commit: &str) -> Result<(), Error> {
        let (remote, branch) = (self.remote()?, &sandbox.branch);
        if *branch == self.on_remote(&sandbox.base)?
            || Refs::read(&self.0.repo)?.remote_default().as_ref() == Some(branch)
        {
            return Err(Error::PushToBase(branch.clone()));
        }
        let refspec = format!("{commit}:refs/heads/{branch}");
        let push = ["push", "--no-follow-tags", "--recurse-submodules=no", "--", &remote, &refspec];
        match self.0.run_for(PUSH_DEADLINE, &sandbox.tree(), &push) {
            Err(Error::Git { message, .. }) if message.contains("[rejected]") => {
                Err(Error::Diverged { remote, branch: branch.clone(), path: sandbox.path.clone() })
            }
            pushed => pushed.map(drop),
        }
    }

    fn remote(&self) -> Result<String, Error> {
        Refs::read(&self.0.repo)?.remote.ok_or(Error::NoRemote)
    }
}
