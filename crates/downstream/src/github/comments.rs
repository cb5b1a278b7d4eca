//! Comments and labels, and who has made them.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use crate::Error;
use crate::conversation::{Author, Comment, Conversations, LabelEvent, Topic};

const MEMBERS: &[&str] = &["OWNER", "MEMBER", "COLLABORATOR"];

/// A comment on an issue or on a line, or a review.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CommentJson {
    pub(super) id: u64,
    body: Option<String>,
    /// Null once the account is deleted.
    user: Value,
    author_association: Option<String>,
    pub(super) in_reply_to_id: Option<u64>,
    pub(super) path: Option<String>,
    pub(super) line: Option<usize>,
    pub(super) original_line: Option<usize>,
    pub(super) diff_hunk: String,
    pub(super) state: String,
}

impl CommentJson {
    pub(super) fn to_comment(&self) -> Comment {
        let is_member = self.author_association.as_deref().is_some_and(|it| MEMBERS.contains(&it));
        let author = Author { is_member, ..author(&self.user) };
        Comment { id: self.id, text: self.body.clone().unwrap_or_default(), author }
    }
}

#[async_trait]
impl Conversations for GitHub {
    /// A workflow's or an app's token belongs to no user, and only GraphQL tells the app's name.
    async fn me(&self) -> Result<Option<String>, Error> {
        match self.api.get::<Value>("user", &[]).await {
            Err(error) if matches!(error.status(), Some(403 | 404)) => {
                let reply = self.graphql(&json!({"query": "{ viewer { login } }"})).await;
                let app = reply.as_ref().ok().and_then(|it| it["data"]["viewer"]["login"].as_str());
                Ok(app.map(|it| format!("{}[bot]", it.trim_end_matches("[bot]"))))
            }
            user => Ok(user?["login"].as_str().map(str::to_owned)),
        }
    }

    async fn may_push(&self, author: &Author) -> Result<bool, Error> {
        let Some(login) = author.plain_name() else { return Ok(false) };
        let path = self.path(format!("collaborators/{login}/permission"));
        let reply: Value = self.api.get(&path, &[]).await?;
        Ok(matches!(reply["permission"].as_str(), Some("admin" | "maintain" | "write")))
    }

    async fn comments(&self, topic: Topic) -> Result<Vec<Comment>, Error> {
        let listed = self.listed(format!("issues/{}/comments", topic.number())).await?;
        Ok(listed.iter().map(CommentJson::to_comment).collect())
    }

    async fn write(&self, topic: Topic, old: Option<u64>, text: &str) -> Result<(), Error> {
        let body = json!({"body": text});
        let written: Result<Value, _> = match old {
            Some(id) => self.api.patch(&self.path(format!("issues/comments/{id}")), &body).await,
            None => {
                self.api
                    .post(&self.path(format!("issues/{}/comments", topic.number())), &body)
                    .await
            }
        };
        written.map(drop)
    }
}

impl GitHub {
    pub(super) async fn listed(&self, rest: String) -> Result<Vec<CommentJson>, Error> {
        self.api.list(&self.path(rest), &[]).await
    }

    pub(super) async fn label_events(&self, number: u64) -> Result<Vec<LabelEvent>, Error> {
        let events: Vec<Value> =
            self.api.list(&self.path(format!("issues/{number}/events")), &[]).await?;
        let about_label = |event: &Value| {
            let name = event["label"]["name"].as_str()?.to_owned();
            Some(LabelEvent {
                name,
                by: author(&event["actor"]),
                is_added: event["event"] == "labeled",
            })
        };
        Ok(events.iter().filter_map(about_label).collect())
    }
}

fn author(user: &Value) -> Author {
    let name = user["login"].as_str().unwrap_or_default().to_owned();
    Author { name, is_bot: user["type"] == "Bot", ..Author::default() }
}
