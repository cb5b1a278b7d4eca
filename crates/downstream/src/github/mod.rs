//! GitHub and GitHub Enterprise.

mod checks;
mod comments;
mod diff;
mod issues;
mod labels;
mod pulls;
mod threads;

use async_trait::async_trait;
use pitcrew_agent_core::TicketKey;
use url::Url;

use crate::forge::{Compose, Discussion, Draft, Label, Patch, Pull, RedCheck, Remark, Written};
use crate::rest::{Api, retry_if_answer_lost};
use crate::service::{PublicSite, Row};
use crate::{
    Accounts, Error, Forge, ForgeConnector, ForgeFacts, Service, ServiceAccess, Tracker,
    TrackerConnector,
};

pub(crate) const ROW: Row = Row {
    id: "github",
    name: "GitHub",
    url_variable: "GITHUB_API_URL",
    token_variables: &["GITHUB_TOKEN", "GH_TOKEN"],
    email_variable: None,
    public_site: Some(PublicSite { url: PUBLIC_API, exception: "only for Enterprise" }),
    shares_account: None,
    identity: ("user", "login"),
    forge: Some(&Connector),
    tracker: Some(&Connector),
};

const FACTS: ForgeFacts = ForgeFacts {
    pull_ref: "refs/pull/{number}/head",
    key_prefix: Some("GH-"),
    template_folders: &[".github", "", "docs"],
    template_name: "pull_request_template",
    ci_paths: &[".github/workflows/"],
    max_listed_files: 3000,
    not_configured: "GitHub is not configured for this project. Set GITHUB_TOKEN, with GITHUB_API_URL \
        for Enterprise, and GITHUB_REPOSITORY if the remote does not name the repository.",
};

pub(crate) const PUBLIC_API: &str = "https://api.github.com/";

const MAX_SEARCHED_PAGES: usize = 10;
const REPOSITORY_VARIABLE: &str = "GITHUB_REPOSITORY";

/// One repository on GitHub: a [`Forge`], and the [`Tracker`] of the keys `GH-1` and on.
#[derive(Clone)]
pub struct GitHub {
    api: Api,
    repository: Repository,
    /// The owner of the repository that branches are pushed to, which may be a fork.
    pusher: String,
}

#[derive(Clone)]
struct Repository {
    owner: String,
    name: String,
}

struct Connector;

impl ForgeConnector for Connector {
    fn facts(&self) -> &ForgeFacts {
        &FACTS
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error> {
        let github = GitHub::new(access.accounts, || access.remote_url())?;
        Ok(github.map(|github| Box::new(github.with_fork(access.fork_url().as_deref())) as _))
    }
}

impl TrackerConnector for Connector {
    fn may_have(&self, key: &TicketKey) -> bool {
        FACTS.issue_number(key).is_some()
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
        let github = GitHub::new(access.accounts, || access.remote_url())?;
        Ok(github.map(|github| Box::new(github) as _))
    }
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

    async fn edit(&self, pull: &Pull, fields: serde_json::Value) -> Result<(), Error> {
        let path = self.path(format!("pulls/{}", pull.number));
        self.api.patch::<serde_json::Value>(&path, &fields).await.map(drop)
    }

    /// Whether the person `login` may push. An app never counts, since others can often steer it.
    async fn may_push(&self, login: &str) -> Result<bool, Error> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if login.is_empty() || !login.chars().all(is_plain) {
            return Ok(false);
        }
        let path = self.path(format!("collaborators/{login}/permission"));
        let reply: serde_json::Value = self.api.get(&path, &[]).await?;
        Ok(matches!(reply["permission"].as_str(), Some("admin" | "maintain" | "write")))
    }

    async fn graphql(&self, request: &serde_json::Value) -> Result<serde_json::Value, Error> {
        let base = &self.api.account.url;
        let mut url = base.clone();
        url.set_path(&format!("{}graphql", base.path().trim_end_matches("v3/")));
        self.api.search(url, request).await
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

    /// The repository at the git address `remote`. With the public `api` it must be on github.com,
    /// since a user who has only set a token has said nothing about any other host.
    fn at(remote: &str, api: &Url) -> Option<Self> {
        let remote = gix_url::parse(remote).ok()?;
        let host = remote.host()?.to_lowercase();
        let is_alias =
            host.starts_with("github.com-") || host.starts_with("github") && !host.contains('.');
        let is_public = host == "github.com" || host.ends_with(".github.com") || is_alias;
        Self::named(&remote.path.to_string()).filter(|_| is_public || api.as_str() != PUBLIC_API)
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
            .get::<pulls::PullJson>(&self.path(format!("pulls/{number}")), &[])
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
        retry_if_answer_lost(|| self.add_remarks(pull, remarks)).await
    }

    async fn summarize(&self, pull: &Pull, compose: Compose<'_>) -> Result<Written, Error> {
        retry_if_answer_lost(|| self.set_summary(pull.number, compose)).await
    }

    async fn open(&self, draft: &Draft) -> Result<Pull, Error> {
        retry_if_answer_lost(|| self.open_draft(draft)).await
    }

    async fn describe(&self, pull: &Pull, body: &str) -> Result<(), Error> {
        self.edit(pull, serde_json::json!({"body": body})).await
    }

    async fn retarget(&self, pull: &Pull, base: &str) -> Result<(), Error> {
        self.edit(pull, serde_json::json!({"base": base})).await
    }

    async fn labels(&self, pull: u64) -> Result<Vec<Label>, Error> {
        self.labels_of(pull).await
    }

    async fn keep_comment(
        &self,
        pull: u64,
        marker: &str,
        markdown: &str,
    ) -> Result<Written, Error> {
        retry_if_answer_lost(|| self.set_own_comment(pull, marker, markdown)).await
    }
}
