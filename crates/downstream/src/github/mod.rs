//! GitHub and GitHub Enterprise.

mod checks;
mod comments;
mod diff;
mod issues;
mod pulls;
mod threads;

use async_trait::async_trait;
use futures::FutureExt;
use pitcrew_agent_core::TicketKey;
use url::Url;

pub(crate) use self::pulls::PullJson;

use crate::forge::{
    Checks, Compose, Discussion, Draft, Label, Patch, Pull, RedCheck, Remark, Written,
};
use crate::identity::Identity;
use crate::remote::{Repositories, path_on, plain_path};
use crate::rest::{Api, retry_if_answer_lost};
use crate::service::{PublicSite, Row};
use crate::{
    Accounts, Error, Forge, ForgeConnector, ForgeFacts, Service, ServiceAccess, Tracker,
    TrackerConnector, conversation,
};

pub(crate) const ROW: Row = Row {
    id: "github",
    name: "GitHub",
    url_variable: "GITHUB_API_URL",
    token_variables: &["GITHUB_TOKEN", "GH_TOKEN"],
    public_site: Some(PublicSite { url: PUBLIC_API, exception: "only for Enterprise" }),
    identity: Identity::Asked(|api| identity(api).boxed()),
    forge: Some(&Connector),
    tracker: Some(&Connector),
    ..Row::USUAL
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

const REPOSITORY_VARIABLE: &str = "GITHUB_REPOSITORY";

/// One repository on GitHub: a [`Forge`], and the [`Tracker`] of the keys `GH-1` and on.
#[derive(Clone)]
pub struct GitHub {
    api: Api,
    repositories: Repositories,
}

struct Connector;

impl ForgeConnector for Connector {
    fn facts(&self) -> &ForgeFacts {
        &FACTS
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error> {
        Ok(GitHub::of(access)?.map(|it| Box::new(it) as _))
    }
}

impl TrackerConnector for Connector {
    fn id(&self) -> &'static str {
        ROW.id
    }

    fn may_have(&self, key: &TicketKey) -> bool {
        FACTS.issue_number(key).is_some()
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
        Ok(GitHub::of(access)?.map(|it| Box::new(it) as _))
    }
}

impl GitHub {
    /// The repository that `GITHUB_REPOSITORY` or else the git `remote` names, if there is a token for it.
    pub fn new(
        accounts: &Accounts,
        remote: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Self>, Error> {
        let Some(account) = accounts.at(Service::GitHub)? else { return Ok(None) };
        let remote = remote();
        let named = accounts.variable(REPOSITORY_VARIABLE).map(|name| {
            repository_named(name).ok_or_else(|| Error::Setting {
                setting: REPOSITORY_VARIABLE.to_owned(),
                fault: "is no repository's name. Write it like owner/name.".to_owned(),
            })
        });
        // Gitea's Actions set GitHub's variables too.
        let mut others =
            [Service::GitLab, Service::Gitea].into_iter().filter_map(|it| accounts.at(it).ok()?);
        if others.any(|other| remote.as_ref().is_some_and(|it| path_on(&other.url, it).is_some())) {
            return Ok(None);
        }
        let pushed = remote.and_then(|remote| repository_at(&remote, &account.url));
        let Some(project) = named.transpose()?.or(pushed.clone()) else { return Ok(None) };
        let repositories =
            Repositories { pushed: pushed.unwrap_or_else(|| project.clone()), project };
        Ok(Some(Self { api: Api::new(account)?, repositories }))
    }

    /// The same repository, with branches pushed to the fork at the git address `remote`, if there is one.
    #[must_use]
    pub fn with_fork(mut self, remote: Option<&str>) -> Self {
        if let Some(fork) = remote.and_then(|remote| repository_at(remote, &self.api.account.url)) {
            self.repositories.pushed = fork;
        }
        self
    }

    fn of(access: &ServiceAccess<'_>) -> Result<Option<Self>, Error> {
        let Some(account) = access.accounts.at(Service::GitHub)? else { return Ok(None) };
        let without_alias = |remote: String| {
            let if_known = |it: &str| repository_at(it, &account.url).map(|_| it.to_owned());
            access.find_in(remote.clone(), if_known).unwrap_or(remote)
        };
        let github = Self::new(access.accounts, || access.remote_url().map(without_alias))?;
        Ok(github.map(|it| it.with_fork(access.fork_url().map(without_alias).as_deref())))
    }

    async fn edit(&self, pull: &Pull, fields: serde_json::Value) -> Result<(), Error> {
        let path = self.path(format!("pulls/{}", pull.number));
        self.api.patch::<serde_json::Value>(&path, &fields).await.map(drop)
    }

    async fn graphql(&self, request: &serde_json::Value) -> Result<serde_json::Value, Error> {
        let base = &self.api.account.url;
        let mut url = base.clone();
        url.set_path(&format!("{}graphql", base.path().trim_end_matches("v3/")));
        self.api.search(url, request).await
    }

    fn path(&self, rest: impl std::fmt::Display) -> String {
        format!("repos/{}/{rest}", self.repositories.project)
    }
}

/// A workflow's or an app's token has no user, and works all the same.
async fn identity(api: Api) -> Result<Option<String>, Error> {
    match api.get::<serde_json::Value>("user", &[]).await {
        Err(Error::Refused { status: 403, said, .. }) if said.contains("by integration") => {
            Ok(Some("an app or a workflow".to_owned()))
        }
        user => Ok(user?["login"].as_str().map(str::to_owned)),
    }
}

fn repository_named(name: &str) -> Option<String> {
    plain_path(name).filter(|path| path.matches('/').count() == 1)
}

/// The repository at the git address `remote`. With the public `api` it must be on github.com, since a
/// user who has only set a token has said nothing about any other host.
fn repository_at(remote: &str, api: &Url) -> Option<String> {
    let remote = gix_url::parse(remote).ok()?;
    let host = remote.host()?.to_lowercase();
    let is_alias =
        host.starts_with("github.com-") || host.starts_with("github") && !host.contains('.');
    let is_public = host == "github.com" || host.ends_with(".github.com") || is_alias;
    repository_named(&remote.path.to_string()).filter(|_| is_public || api.as_str() != PUBLIC_API)
}

#[async_trait]
impl Forge for GitHub {
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error> {
        let head = format!("{}:{branch}", self.repositories.pusher());
        let query = [("state", "open"), ("head", &head), ("per_page", "100")];
        let pulls: Vec<PullJson> = self.api.get(&self.path("pulls"), &query).await?;
        let own = pulls.into_iter().filter(|pull| pull.branch() == branch).map(PullJson::into_pull);
        Ok(own.min_by_key(|pull| pull.is_fork))
    }

    async fn pull_naming(&self, key: &TicketKey) -> Result<Option<Pull>, Error> {
        let is_wanted = |pull: &PullJson| !pull.is_fork() && key.is_in_branch(pull.branch());
        let found = self.api.find(&self.path("pulls"), &[("state", "open")], is_wanted).await?;
        Ok(found.map(PullJson::into_pull))
    }

    async fn pull(&self, number: u64) -> Result<Pull, Error> {
        self.api.get(&self.path(format!("pulls/{number}")), &[]).await.map(PullJson::into_pull)
    }

    async fn diff(&self, pull: &Pull) -> Result<Vec<Patch>, Error> {
        self.patches(pull.number).await
    }

    async fn discussion(&self, pull: &Pull) -> Result<Discussion, Error> {
        let (threads, gaps) = self.threads(pull.number).await?;
        conversation::discussion(self, threads, gaps).await
    }

    async fn red_checks(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error> {
        Ok(self.checks(pull).await?.red)
    }

    async fn checks(&self, pull: &Pull) -> Result<Checks, Error> {
        self.failures(&pull.head).await
    }

    async fn remark(&self, pull: &Pull, remarks: &[Remark]) -> Result<usize, Error> {
        retry_if_answer_lost(|| self.add_remarks(pull, remarks)).await
    }

    async fn summarize(&self, pull: &Pull, compose: Compose<'_>) -> Result<Written, Error> {
        conversation::summarize(self, pull.number, compose).await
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
        conversation::labels(self, self.label_events(pull).await?).await
    }

    async fn keep_comment(
        &self,
        pull: u64,
        marker: &str,
        markdown: &str,
    ) -> Result<Written, Error> {
        conversation::keep_comment(self, pull, marker, markdown).await
    }
}
