//! GitHub and GitHub Enterprise.

mod checks;
mod comments;
mod diff;
mod issues;
mod pulls;
mod threads;

use async_trait::async_trait;
use pitcrew_agent_core::TicketKey;
use url::Url;

use crate::accounts::GITHUB_API;
use crate::forge::{Compose, Discussion, Draft, Patch, Pull, RedCheck, Remark, Written};
use crate::rest::{Api, with_second_look};
use crate::{Accounts, Error, Forge, Reach, Service, Tracker};

const MAX_SEARCHED_PAGES: usize = 10;
const REPOSITORY_VARIABLE: &str = "GITHUB_REPOSITORY";

/// One repository on GitHub: a [`Forge`], and the [`Tracker`] of the keys `GH-1` and on.
#[derive(Clone)]
pub struct GitHub {
    api: Api,
    repository: Repository,
    /// Whose copy of the repository the branches are pushed to.
    pusher: String,
}

#[derive(Clone)]
struct Repository {
    owner: String,
    name: String,
}

pub(crate) fn claim(key: &TicketKey, reach: &Reach<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
    if key.issue_number().is_none() {
        return Ok(None);
    }
    Ok(GitHub::new(reach.accounts, reach.remote)?.map(|github| Box::new(github) as _))
}

impl GitHub {
    /// The repository that `GITHUB_REPOSITORY` or else the git `remote` names, if there is a token for it.
    pub fn new(
        accounts: &Accounts,
        remote: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Self>, Error> {
        let Some(account) = accounts.at(Service::GitHub)? else { return Ok(None) };
        let pushed = remote().and_then(|remote| Repository::at(&remote, &account.url));
        let named = accounts.variable(REPOSITORY_VARIABLE).map(|name| {
            Repository::named(name).ok_or_else(|| Error::Setting {
                setting: REPOSITORY_VARIABLE.to_owned(),
                fault: "is no repository's name. Write it like owner/name.".to_owned(),
            })
        });
        let Some(repository) = named.transpose()?.or(pushed.clone()) else { return Ok(None) };
        let pusher = pushed.as_ref().unwrap_or(&repository).owner.clone();
        Ok(Some(Self { api: Api::new(account)?, repository, pusher }))
    }

    /// The same repository, with branches pushed to the fork at the git address `remote`, if there is one.
    #[must_use]
    pub fn with_fork(self, remote: Option<&str>) -> Self {
        let fork = remote.and_then(|remote| Repository::at(remote, &self.api.account.url));
        Self { pusher: fork.map_or(self.pusher, |fork| fork.owner), ..self }
    }

    /// Has `pull` go into the branch `base`.
    #[doc(hidden)]
    pub async fn retarget(&self, pull: &Pull, base: &str) -> Result<(), Error> {
        self.edit(pull, serde_json::json!({"base": base})).await
    }

    async fn edit(&self, pull: &Pull, fields: serde_json::Value) -> Result<(), Error> {
        let path = self.path(format!("pulls/{}", pull.number));
        self.api.patch::<serde_json::Value>(&path, &fields).await.map(drop)
    }

    fn path(&self, rest: impl std::fmt::Display) -> String {
        format!("repos/{}/{}/{rest}", self.repository.owner, self.repository.name)
    }
}

impl Repository {
    fn named(name: &str) -> Option<Self> {
        let is_word = |word: &str| {
            !word.trim_matches('.').is_empty()
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let (owner, name) = name.trim_matches('/').trim_end_matches(".git").split_once('/')?;
        (is_word(owner) && is_word(name))
            .then(|| Self { owner: owner.to_owned(), name: name.to_owned() })
    }

    /// A token alone means github.com, which knows nothing of a repository that is elsewhere.
    fn at(remote: &str, api: &Url) -> Option<Self> {
        let remote = match remote.contains("://") {
            true => Url::parse(remote),
            false => Url::parse(&format!("ssh://{}", remote.replacen(':', "/", 1))),
        };
        let remote = remote.ok()?;
        let host = remote.host_str()?.to_lowercase();
        let is_alias =
            host.starts_with("github.com-") || host.starts_with("github") && !host.contains('.');
        let is_public = host == "github.com" || host.ends_with(".github.com") || is_alias;
        Self::named(remote.path()).filter(|_| is_public || api.as_str() != GITHUB_API)
    }
}

#[async_trait]
impl Forge for GitHub {
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error> {
        let pulls = self.open_pulls(&[("head", &format!("{}:{branch}", self.pusher))]).await?;
        Ok(pulls.filter(|pull| pull.branch == branch).min_by_key(|pull| pull.is_fork))
    }

    async fn pull_naming(&self, key: &TicketKey) -> Result<Option<Pull>, Error> {
        for page in 1..=MAX_SEARCHED_PAGES {
            let mut pulls = self.open_pulls(&[("page", &page.to_string())]).await?;
            let is_last = pulls.len() < pulls::PAGE_SIZE;
            match pulls.find(|pull| !pull.is_fork && key.is_in_branch(&pull.branch)) {
                None if !is_last => {}
                found => return Ok(found),
            }
        }
        Ok(None)
    }

    async fn pull(&self, number: u64) -> Result<Pull, Error> {
        self.api
            .get::<pulls::Wire>(&self.path(format!("pulls/{number}")), &[])
            .await
            .map(Pull::from)
    }

    async fn diff(&self, pull: &Pull) -> Result<Vec<Patch>, Error> {
        self.patches(pull.number).await
    }

    async fn discussion(&self, pull: &Pull) -> Result<Discussion, Error> {
        self.threads(pull.number).await
    }

    async fn red_checks(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error> {
        self.failures(&pull.head).await
    }

    async fn remark(&self, pull: &Pull, remarks: &[Remark]) -> Result<usize, Error> {
        with_second_look(|| self.add_remarks(pull, remarks)).await
    }

    async fn summarize(&self, pull: &Pull, compose: Compose<'_>) -> Result<Written, Error> {
        with_second_look(|| self.set_summary(pull.number, compose)).await
    }

    async fn open(&self, draft: &Draft) -> Result<Pull, Error> {
        with_second_look(|| self.open_draft(draft)).await
    }

    async fn describe(&self, pull: &Pull, body: &str) -> Result<(), Error> {
        self.edit(pull, serde_json::json!({"body": body})).await
    }
}
