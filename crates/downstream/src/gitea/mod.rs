//! Gitea, and Forgejo, which has the same API in all that is used here.

mod checks;
mod comments;
mod issues;
mod pulls;
mod reviews;

use async_trait::async_trait;
use pitcrew_agent_core::TicketKey;
use serde_json::{Value, json};

use crate::forge::{Compose, Discussion, Draft, Label, Patch, Pull, RedCheck, Remark, Written};
use crate::github::PullJson;
use crate::identity::Identity;
use crate::remote::Repositories;
use crate::rest::{Api, retry_if_answer_lost};
use crate::service::Row;
use crate::{
    Error, Forge, ForgeConnector, ForgeFacts, Service, ServiceAccess, Tracker, TrackerConnector,
    conversation, unified_diff,
};

pub(crate) const ROW: Row = Row {
    id: "gitea",
    name: "Gitea",
    url_variable: "GITEA_URL",
    token_variables: &["GITEA_TOKEN"],
    api_path: "api/v1/",
    scheme: |_| "token ",
    page_size: ("limit", 50),
    identity: Identity::At("api/v1/user", "login"),
    advice: |_, status| {
        (status == 403)
            .then_some("Give GITEA_TOKEN the scopes write:repository, write:issue and read:user.")
    },
    forge: Some(&Connector),
    tracker: Some(&Connector),
    ..Row::USUAL
};

const FACTS: ForgeFacts = ForgeFacts {
    key_prefix: Some("GT-"),
    template_folders: &["", ".forgejo", ".gitea", ".github"],
    ci_paths: &[".forgejo/workflows/", ".gitea/workflows/"],
    not_configured: "For Gitea or Forgejo, set GITEA_URL and GITEA_TOKEN, and GITEA_REPOSITORY if the \
        remote does not name the repository.",
    ..ForgeFacts::PLAIN
};

/// One repository: a [`Forge`], and the [`Tracker`] of the keys `GT-1` and on.
struct Gitea {
    api: Api,
    repositories: Repositories,
}

struct Connector;

impl ForgeConnector for Connector {
    fn facts(&self) -> &ForgeFacts {
        &FACTS
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error> {
        Ok(Gitea::of(access)?.map(|it| Box::new(it) as _))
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
        Ok(Gitea::of(access)?.map(|it| Box::new(it) as _))
    }
}

impl Gitea {
    fn of(access: &ServiceAccess<'_>) -> Result<Option<Self>, Error> {
        let Some(account) = access.accounts.at(Service::Gitea)? else { return Ok(None) };
        let repositories = Repositories::on(&account, "GITEA_REPOSITORY", access)?;
        repositories
            .map(|repositories| Ok(Self { api: Api::new(account)?, repositories }))
            .transpose()
    }

    fn path(&self, rest: impl std::fmt::Display) -> String {
        format!("api/v1/repos/{}/{rest}", self.repositories.project)
    }

    async fn edit(&self, pull: &Pull, fields: Value) -> Result<(), Error> {
        self.api
            .patch::<Value>(&self.path(format!("pulls/{}", pull.number)), &fields)
            .await
            .map(drop)
    }
}

#[async_trait]
impl Forge for Gitea {
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error> {
        let Repositories { project, pushed } = &self.repositories;
        self.open_pull(&[pushed, project], &|it| it == branch).await
    }

    async fn pull_naming(&self, key: &TicketKey) -> Result<Option<Pull>, Error> {
        self.open_pull(&[&self.repositories.project], &|branch| key.is_in_branch(branch)).await
    }

    async fn pull(&self, number: u64) -> Result<Pull, Error> {
        self.api.get(&self.path(format!("pulls/{number}")), &[]).await.map(PullJson::into_pull)
    }

    async fn diff(&self, pull: &Pull) -> Result<Vec<Patch>, Error> {
        let path = self.path(format!("pulls/{}.diff", pull.number));
        Ok(unified_diff::patches(&self.api.text(&path, "text/plain").await?))
    }

    async fn discussion(&self, pull: &Pull) -> Result<Discussion, Error> {
        conversation::discussion(self, self.threads(pull.number).await?, Vec::new()).await
    }

    async fn red_checks(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error> {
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
        self.edit(pull, json!({"body": body})).await
    }

    async fn retarget(&self, pull: &Pull, base: &str) -> Result<(), Error> {
        self.edit(pull, json!({"base": base})).await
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
