//! Reading and opening pull requests.

use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use crate::forge::{Draft, Pull, commit_id};
use crate::{Error, Forge};

/// A pull request, in the form that GitHub and Gitea share.
#[derive(Deserialize)]
pub(crate) struct PullJson {
    number: u64,
    #[serde(default)]
    html_url: String,
    #[serde(default)]
    title: String,
    body: Option<String>,
    draft: Option<bool>,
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

impl PullJson {
    pub(crate) fn branch(&self) -> &str {
        &self.head.r#ref
    }

    pub(crate) fn is_fork(&self) -> bool {
        self.head.repo["full_name"] != self.base.repo["full_name"]
    }

    /// Whether its branch is in the repository with this path.
    pub(crate) fn is_from(&self, repository: &str) -> bool {
        self.head.repo["full_name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(repository))
    }

    pub(crate) fn into_pull(self) -> Pull {
        Pull {
            is_fork: self.is_fork(),
            is_draft: self.draft == Some(true),
            number: self.number,
            url: self.html_url,
            title: self.title,
            body: self.body.unwrap_or_default(),
            branch: self.head.r#ref,
            head: commit_id(self.head.sha),
            base: self.base.r#ref,
            base_commit: commit_id(self.base.sha),
        }
    }
}

impl GitHub {
    pub(super) async fn open_draft(
        &self,
        Draft { title, body, branch, base }: &Draft,
    ) -> Result<Pull, Error> {
        if let Some(pull) = self.pull_of(branch).await? {
            return Ok(pull);
        }
        let head = self.repositories.head_of(branch);
        let mut request =
            json!({"title": title, "body": body, "head": head, "base": base, "draft": true});
        // The owner alone does not name a fork that is in the project's own organisation.
        if self.repositories.has_fork() {
            request["head_repo"] = self.repositories.pushed.clone().into();
        }
        let opened = match self.api.post(&self.path("pulls"), &request).await {
            // Some plans and servers offer no drafts.
            Err(Error::Refused { status: 422, said, .. })
                if said.contains("Draft pull requests") =>
            {
                request["draft"] = false.into();
                self.api.post(&self.path("pulls"), &request).await
            }
            opened => opened,
        };
        opened.map(PullJson::into_pull)
    }
}
