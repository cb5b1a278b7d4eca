//! Comments and labels, and who has made them.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::Gitea;
use crate::Error;
use crate::conversation::{Author, Comment, Conversations, LabelEvent, Topic};

/// The id of the user that a workflow's token writes as.
const WORKFLOW_USER: i64 = -2;

#[async_trait]
impl Conversations for Gitea {
    async fn me(&self) -> Result<Option<String>, Error> {
        Ok(self.api.get::<Value>("api/v1/user", &[]).await?["login"].as_str().map(str::to_owned))
    }

    /// Only an administrator may ask for another user's permission. But everyone may list the users to
    /// whom an issue can be assigned, and those are the ones who may write.
    async fn may_push(&self, author: &Author) -> Result<bool, Error> {
        let Some(login) = author.plain_name() else { return Ok(false) };
        let [permission, assignees] =
            [&format!("collaborators/{login}/permission"), "assignees"].map(|it| self.path(it));
        match self.api.get::<Value>(&permission, &[]).await {
            Err(error) if error.status() == Some(403) => {
                let assignees: Vec<Value> = self.api.get(&assignees, &[]).await?;
                Ok(assignees.iter().any(|user| user["login"] == login))
            }
            reply => Ok(matches!(reply?["permission"].as_str(), Some("owner" | "admin" | "write"))),
        }
    }

    /// This list has no pages.
    async fn comments(&self, topic: Topic) -> Result<Vec<Comment>, Error> {
        let comments: Vec<Value> = self.api.get(&self.comments_path(topic), &[]).await?;
        Ok(comments.iter().map(comment).collect())
    }

    async fn write(&self, topic: Topic, old: Option<u64>, text: &str) -> Result<(), Error> {
        let body = json!({"body": text});
        let written: Result<Value, _> = match old {
            Some(id) => self.api.patch(&self.path(format!("issues/comments/{id}")), &body).await,
            None => self.api.post(&self.comments_path(topic), &body).await,
        };
        written.map(drop)
    }
}

impl Gitea {
    /// An event about a label has the body `1` if that was set. The timeline has no `Link` header in
    /// some versions, so it is asked for in one piece.
    pub(super) async fn label_events(&self, number: u64) -> Result<Vec<LabelEvent>, Error> {
        let path = self.path(format!("issues/{number}/timeline"));
        let events: Option<Vec<Value>> = self.api.get(&path, &[]).await?;
        let about_label = |event: &Value| {
            let name = event["label"]["name"].as_str()?.to_owned();
            Some(LabelEvent { name, by: comment(event).author, is_added: event["body"] == "1" })
        };
        Ok(events.iter().flatten().filter_map(about_label).collect())
    }

    fn comments_path(&self, topic: Topic) -> String {
        self.path(format!("issues/{}/comments", topic.number()))
    }
}

/// Reads a comment, a review or an event.
pub(super) fn comment(json: &Value) -> Comment {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let is_bot = json["user"]["id"] == WORKFLOW_USER;
    let author = Author { name: text(&json["user"]["login"]), is_bot, ..Author::default() };
    Comment { id: json["id"].as_u64().unwrap_or_default(), text: text(&json["body"]), author }
}
