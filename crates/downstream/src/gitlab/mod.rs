//! GitLab, hosted and self-managed.

mod issues;
mod merge_requests;
mod notes;
mod pipelines;
mod quick_actions;

use async_trait::async_trait;
use pitcrew_agent_core::TicketKey;
use serde_json::json;

use crate::forge::{
    Checks, Compose, Discussion, Draft, Label, Patch, Pull, RedCheck, Remark, Written,
};
use crate::identity::Identity;
use crate::remote::Repositories;
use crate::rest::{Api, retry_if_answer_lost};
use crate::service::{PublicSite, Row};
use crate::{
    Error, Forge, ForgeConnector, ForgeFacts, Service, ServiceAccess, Tracker, TrackerConnector,
    conversation,
};

pub(crate) const ROW: Row = Row {
    id: "gitlab",
    name: "GitLab",
    url_variable: "GITLAB_URL",
    token_variables: &["GITLAB_TOKEN"],
    public_site: Some(PublicSite { url: "https://gitlab.com/", exception: "only if self-managed" }),
    api_path: "api/v4/",
    identity: Identity::At("api/v4/user", "username"),
    advice: |_, status| {
        (status == 403)
            .then_some("Give GITLAB_TOKEN the scope `api`, and its user the role Developer.")
    },
    forge: Some(&Connector),
    tracker: Some(&Connector),
    ..Row::USUAL
};

const FACTS: ForgeFacts = ForgeFacts {
    pull_ref: "refs/merge-requests/{number}/head",
    key_prefix: Some("GL-"),
    template_folders: &[".gitlab/merge_request_templates"],
    template_name: "default",
    ci_paths: &[".gitlab-ci.yml", ".gitlab/ci/"],
    max_listed_files: 1000,
    not_configured: "For GitLab, set GITLAB_TOKEN, with GITLAB_URL if it is self-managed, and \
        GITLAB_PROJECT if the remote does not name the project.",
};

/// One project on GitLab: a [`Forge`], and the [`Tracker`] of the keys `GL-1` and on.
struct GitLab {
    api: Api,
    repositories: Repositories,
}

struct Connector;

impl ForgeConnector for Connector {
    fn facts(&self) -> &ForgeFacts {
        &FACTS
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error> {
        Ok(GitLab::of(access)?.map(|it| Box::new(it) as _))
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
        Ok(GitLab::of(access)?.map(|it| Box::new(it) as _))
    }
}

impl GitLab {
    fn of(access: &ServiceAccess<'_>) -> Result<Option<Self>, Error> {
        let Some(account) = access.accounts.at(Service::GitLab)? else { return Ok(None) };
        let repositories = Repositories::on(&account, "GITLAB_PROJECT", access)?;
        repositories
            .map(|repositories| Ok(Self { api: Api::new(account)?, repositories }))
            .transpose()
    }

    fn path(&self, rest: impl std::fmt::Display) -> String {
        format!("{}/{rest}", project_path(&self.repositories.project))
    }

    async fn edit(&self, pull: &Pull, fields: serde_json::Value) -> Result<(), Error> {
        self.api.put(&self.path(format!("merge_requests/{}", pull.number)), &fields).await
    }
}

fn project_path(project: &str) -> String {
    format!("api/v4/projects/{}", project.replace('/', "%2F"))
}

#[async_trait]
impl Forge for GitLab {
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error> {
        self.merge_request_of(branch).await
    }

    async fn pull_naming(&self, key: &TicketKey) -> Result<Option<Pull>, Error> {
        self.merge_request_naming(key).await
    }

    async fn pull(&self, number: u64) -> Result<Pull, Error> {
        self.merge_request(number).await
    }

    async fn diff(&self, pull: &Pull) -> Result<Vec<Patch>, Error> {
        self.patches(pull.number).await
    }

    async fn discussion(&self, pull: &Pull) -> Result<Discussion, Error> {
        conversation::discussion(self, self.threads(pull.number).await?, Vec::new()).await
    }

    async fn red_checks(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error> {
        Ok(self.checks(pull).await?.red)
    }

    async fn checks(&self, pull: &Pull) -> Result<Checks, Error> {
        self.failures(pull).await
    }

    async fn remark(&self, pull: &Pull, remarks: &[Remark]) -> Result<usize, Error> {
        self.add_remarks(pull, remarks).await
    }

    async fn summarize(&self, pull: &Pull, compose: Compose<'_>) -> Result<Written, Error> {
        conversation::summarize(self, pull.number, compose).await
    }

    async fn open(&self, draft: &Draft) -> Result<Pull, Error> {
        retry_if_answer_lost(|| self.open_draft(draft)).await
    }

    async fn describe(&self, pull: &Pull, body: &str) -> Result<(), Error> {
        self.edit(pull, json!({"description": quick_actions::disarmed(body)})).await
    }

    async fn retarget(&self, pull: &Pull, base: &str) -> Result<(), Error> {
        self.edit(pull, json!({"target_branch": base})).await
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
