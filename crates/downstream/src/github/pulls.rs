//! Listing and opening pull requests.

use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use crate::forge::{Draft, Pull};
use crate::rest::Query;
use crate::{Error, Forge};

pub(super) const PAGE_SIZE: usize = 100;

#[derive(Deserialize)]
pub(super) struct PullJson {
    number: u64,
    #[serde(default)]
    html_url: String,
    #[serde(default)]
    title: String,
    body: Option<String>,
    #[serde(default)]
    head: BranchJson,
    #[serde(default)]
    base: BranchJson,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BranchJson {
    r#ref: String,
    sha: String,
    /// Null for a fork that has been deleted.
    repo: Value,
}

impl From<PullJson> for Pull {
    fn from(PullJson { number, html_url, title, body, head, base }: PullJson) -> Self {
        // It goes into paths and git's arguments.
        let commit = |sha: String| {
            Some(sha).filter(|it| it.chars().all(|c| c.is_ascii_alphanumeric())).unwrap_or_default()
        };
        Self {
            number,
            url: html_url,
            title,
            body: body.unwrap_or_default(),
            is_fork: head.repo["full_name"] != base.repo["full_name"],
            branch: head.r#ref,
            head: commit(head.sha),
            base: base.r#ref,
            base_commit: commit(base.sha),
        }
    }
}

impl GitHub {
    /// One page of them.
    pub(super) async fn open_pulls(
        &self,
        filter: Query<'_>,
    ) -> Result<impl ExactSizeIterator<Item = Pull> + use<>, Error> {
        let size = PAGE_SIZE.to_string();
        let query = [&[("state", "open"), ("per_page", &size)], filter].concat();
        Ok(self
            .api
            .get::<Vec<PullJson>>(&self.path("pulls"), &query)
            .await?
            .into_iter()
            .map(Pull::from))
    }

    pub(super) async fn open_draft(
        &self,
        Draft { title, body, branch, base }: &Draft,
    ) -> Result<Pull, Error> {
        if let Some(pull) = self.pull_of(branch).await? {
            return Ok(pull);
        }
        let head = match self.pusher == self.repository.owner {
            true => branch.clone(),
            false => format!("{}:{branch}", self.pusher),
        };
        let draft =
            json!({"title": title, "body": body, "head": head, "base": base, "draft": true});
        self.api.post::<PullJson>(&self.path("pulls"), &draft).await.map(Pull::from)
    }
}
