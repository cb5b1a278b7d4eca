//! Finding and opening pull requests.

use serde_json::json;

use super::Gitea;
use crate::forge::{Draft, Pull};
use crate::github::PullJson;
use crate::{Error, Forge};

impl Gitea {
    /// The newest open pull request whose branch is wanted, and is in one of `repositories`. Gitea has
    /// no filter for that.
    pub(super) async fn open_pull(
        &self,
        repositories: &[&str],
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Option<Pull>, Error> {
        let is_wanted = |it: &PullJson| {
            is_wanted(it.branch()) && repositories.iter().any(|name| it.is_from(name))
        };
        let found = self.api.find(&self.path("pulls"), &[("state", "open")], is_wanted).await?;
        Ok(found.map(PullJson::into_pull))
    }

    /// Only its title makes a pull request a draft.
    pub(super) async fn open_draft(
        &self,
        Draft { title, body, branch, base }: &Draft,
    ) -> Result<Pull, Error> {
        if let Some(pull) = self.pull_of(branch).await? {
            return Ok(pull);
        }
        let head = self.repositories.head_of(branch);
        let request =
            json!({"title": format!("WIP: {title}"), "body": body, "head": head, "base": base});
        let pull = self.api.post(&self.path("pulls"), &request).await.map(PullJson::into_pull)?;
        Ok(Pull { is_draft: true, ..pull })
    }
}
