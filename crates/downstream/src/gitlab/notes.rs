//! Notes, discussions and labels, and who has made them.

use std::slice;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{GitLab, ROW, quick_actions};
use crate::Error;
use crate::conversation::{self, Author, Comment, Conversations, LabelEvent, ReviewThread, Topic};
use crate::forge::{Patch, Pull, Remark};
use crate::rest::again_if_answer_lost;

/// The role Developer, which is the least that may push.
const LEAST_LEVEL: u64 = 30;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Note {
    id: u64,
    body: Option<String>,
    author: Value,
    /// GitLab itself has written it, as in "added 1 commit".
    system: bool,
    resolvable: bool,
    resolved: Option<bool>,
    position: Value,
}

#[derive(Deserialize)]
struct DiscussionJson {
    #[serde(default)]
    notes: Vec<Note>,
}

impl Note {
    fn to_comment(&self) -> Comment {
        let text = quick_actions::restored(self.body.as_deref().unwrap_or_default());
        Comment { id: self.id, text, author: author(&self.author) }
    }
}

#[async_trait]
impl Conversations for GitLab {
    async fn me(&self) -> Result<Option<String>, Error> {
        Ok(self.api.get::<Value>("api/v4/user", &[]).await?["username"].as_str().map(str::to_owned))
    }

    /// Only `members/all` has the roles that come from a group.
    async fn may_push(&self, author: &Author) -> Result<bool, Error> {
        let member: Value =
            self.api.get(&self.path(format!("members/all/{}", author.id)), &[]).await?;
        Ok(member["access_level"].as_u64() >= Some(LEAST_LEVEL))
    }

    async fn comments(&self, topic: Topic) -> Result<Vec<Comment>, Error> {
        let notes: Vec<Note> = self.api.list(&self.notes_path(topic), &[("sort", "asc")]).await?;
        Ok(notes.iter().filter(|it| !it.system).map(Note::to_comment).collect())
    }

    async fn write(&self, topic: Topic, old: Option<u64>, text: &str) -> Result<(), Error> {
        let body = json!({"body": quick_actions::disarmed(text)});
        match old {
            Some(id) => self.api.put(&format!("{}/{id}", self.notes_path(topic)), &body).await,
            None => self.api.post::<Value>(&self.notes_path(topic), &body).await.map(drop),
        }
    }
}

impl GitLab {
    /// The discussions that can be resolved. A plain comment cannot, and asks for nothing.
    pub(super) async fn threads(&self, number: u64) -> Result<Vec<ReviewThread>, Error> {
        let discussions: Vec<DiscussionJson> =
            self.api.list(&self.discussions_path(number), &[]).await?;
        let thread = |DiscussionJson { notes }| {
            let first = notes.first().filter(|it| it.resolvable && !it.system)?;
            let line = first.position["new_line"].as_u64().or(first.position["old_line"].as_u64());
            Some(ReviewThread {
                path: first.position["new_path"].as_str().map(str::to_owned),
                line: line.and_then(|it| it.try_into().ok()),
                hunk: String::new(),
                is_resolved: notes.iter().all(|it| !it.resolvable || it.resolved == Some(true)),
                comments: notes.iter().filter(|it| !it.system).map(Note::to_comment).collect(),
            })
        };
        Ok(discussions.into_iter().filter_map(thread).collect())
    }

    /// Each remark takes a request of its own, so each has its own second try.
    pub(super) async fn add_remarks(
        &self,
        pull: &Pull,
        remarks: &[Remark],
    ) -> Result<usize, Error> {
        let earlier = || async {
            Ok(self.threads(pull.number).await?.into_iter().flat_map(|it| it.comments).collect())
        };
        let new = conversation::new_remarks(self, remarks, earlier()).await?;
        if new.is_empty() {
            return Ok(0);
        }
        let (version, patches) =
            tokio::try_join!(self.version_of(pull), self.patches(pull.number))?;
        if version.is_null() {
            let cause = "it has no diff of the newest commit yet";
            return Err(Error::unanswered(ROW.name, "a review", cause, "Post the review again."));
        }
        let path = self.discussions_path(pull.number);
        for remark in &new {
            let position = position(remark, &version, &patches);
            let note = json!({"body": quick_actions::disarmed(&remark.text), "position": position});
            let post = || async { self.api.post::<Value>(&path, &note).await.map(drop) };
            let post_if_missing = || async {
                let missing =
                    conversation::new_remarks(self, slice::from_ref(remark), earlier()).await?;
                if missing.is_empty() { Ok(()) } else { post().await }
            };
            again_if_answer_lost(post().await, post_if_missing).await?;
        }
        Ok(new.len())
    }

    pub(super) async fn label_events(&self, number: u64) -> Result<Vec<LabelEvent>, Error> {
        let path = self.path(format!("merge_requests/{number}/resource_label_events"));
        let mut events: Vec<Value> = self.api.list(&path, &[]).await?;
        events.sort_by_key(|event| event["id"].as_u64());
        let about_label = |event: &Value| {
            let name = event["label"]["name"].as_str()?.to_owned();
            Some(LabelEvent {
                name,
                by: author(&event["user"]),
                is_added: event["action"] == "add",
            })
        };
        Ok(events.iter().filter_map(about_label).collect())
    }

    fn notes_path(&self, topic: Topic) -> String {
        match topic {
            Topic::Issue(number) => self.path(format!("issues/{number}/notes")),
            Topic::Pull(number) => self.path(format!("merge_requests/{number}/notes")),
        }
    }

    fn discussions_path(&self, number: u64) -> String {
        self.path(format!("merge_requests/{number}/discussions"))
    }
}

/// GitLab wants both names of the file, and both numbers of a line that is unchanged.
fn position(remark: &Remark, version: &Value, patches: &[Patch]) -> Value {
    let patch =
        patches.iter().find(|it| it.to.as_ref().is_some_and(|to| to.as_str() == remark.path));
    let old_path = patch.and_then(|it| it.from.as_ref()).map_or(&*remark.path, |it| it.as_str());
    let mut position = json!({
        "position_type": "text",
        "base_sha": version["base_commit_sha"],
        "start_sha": version["start_commit_sha"],
        "head_sha": version["head_commit_sha"],
        "old_path": old_path,
        "new_path": remark.path,
        "new_line": remark.line,
    });
    if let Some(old_line) = patch.and_then(|it| it.old_number_of(remark.line)) {
        position["old_line"] = old_line.into();
    }
    position
}

fn author(user: &Value) -> Author {
    let name = user["username"].as_str().unwrap_or_default().to_owned();
    Author { name, id: user["id"].as_i64().unwrap_or_default(), ..Author::default() }
}
