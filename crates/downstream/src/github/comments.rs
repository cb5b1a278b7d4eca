//! Our own comments, each known by a marker that it starts with.

use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use crate::Error;
use crate::forge::{Compose, Pull, Remark, Written};

const MARKER: &str = "<!-- pitcrew:";
const SUMMARY: &str = "review";
const REMARK: &str = "finding ";
/// More in one review are not read, and count against GitHub's limit on writes.
const MAX_REMARKS: usize = 50;
/// GitHub takes 65,536 characters. This leaves room for the marker and the notice.
const MAX_COMMENT_BYTES: usize = 65_000;
const CUT_NOTICE: &str = "This comment is cut at GitHub's limit. The job's summary has the rest.";
const INSIDERS: &[&str] = &["OWNER", "MEMBER", "COLLABORATOR"];

/// A comment on an issue or on a line, or a review.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Comment {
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

impl Comment {
    pub(super) fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    pub(super) fn author(&self) -> &str {
        self.user["login"].as_str().unwrap_or_default()
    }

    pub(super) fn is_by_bot(&self) -> bool {
        self.user["type"] == "Bot"
    }

    pub(super) fn is_by_insider(&self) -> bool {
        self.author_association.as_deref().is_some_and(|it| INSIDERS.contains(&it))
    }

    /// What its marker says. Anyone can type one, so this alone does not make it ours.
    pub(super) fn marker(&self) -> Option<&str> {
        Some(self.text().strip_prefix(MARKER)?.split_once(" -->")?.0)
    }

    pub(super) fn remark_id(&self) -> Option<&str> {
        self.marker()?.strip_prefix(REMARK)
    }

    /// Whether it may be by this pitcrew, or by that of a teammate or a workflow.
    pub(super) fn is_by_team(&self, me: Option<&str>) -> bool {
        me == Some(self.author()) || self.is_by_bot() || self.is_by_insider()
    }
}

pub(super) fn marked(marker: &str, text: &str) -> String {
    format!("{MARKER}{marker} -->\n{text}")
}

/// The lines of `markdown` that fit a comment. The notice of a cut goes first, because the cut may
/// fall inside a block of code.
fn fitted(markdown: &str) -> String {
    let markdown = markdown.trim();
    if markdown.len() <= MAX_COMMENT_BYTES {
        return markdown.to_owned();
    }
    let start = &markdown[..markdown.floor_char_boundary(MAX_COMMENT_BYTES)];
    let lines = start.rsplit_once('\n').map_or("", |(lines, _)| lines);
    format!("{CUT_NOTICE}\n\n{lines}").trim_end().to_owned()
}

impl GitHub {
    /// A workflow's or an app's token belongs to no user.
    pub(super) async fn me(&self) -> Result<Option<String>, Error> {
        match self.api.get::<Value>("user", &[]).await {
            Err(error) if matches!(error.status(), Some(403 | 404)) => Ok(None),
            user => Ok(user?["login"].as_str().map(str::to_owned)),
        }
    }

    pub(super) async fn comments(&self, rest: String) -> Result<Vec<Comment>, Error> {
        self.api.list(&self.path(rest), &[]).await
    }

    pub(super) async fn set_summary(
        &self,
        number: u64,
        compose: Compose<'_>,
    ) -> Result<Written, Error> {
        let list = format!("issues/{number}/comments");
        let (me, comments) = tokio::try_join!(self.me(), self.comments(list))?;
        let is_mine =
            |it: &Comment| me.as_ref().map_or_else(|| it.is_by_team(None), |me| it.author() == me);
        let old = comments.iter().find(|it| it.marker() == Some(SUMMARY) && is_mine(it));
        let text = marked(SUMMARY, compose(old.map(Comment::text)).trim());
        self.write_comment(number, old, &text).await
    }

    /// Unlike the review's summary, this is never a teammate's comment: a workflow's token may edit
    /// anyone's, and a person can edit theirs afterwards to show another verdict.
    pub(super) async fn set_own_comment(
        &self,
        number: u64,
        marker: &str,
        markdown: &str,
    ) -> Result<Written, Error> {
        let list = format!("issues/{number}/comments");
        let (me, mut comments) = tokio::try_join!(self.me(), self.comments(list))?;
        comments.retain(|it| it.marker() == Some(marker));
        match me {
            Some(me) => comments.retain(|it| it.author() == me),
            None => {
                comments.retain(Comment::is_by_bot);
                if !comments.is_empty()
                    && let Some(app) = self.app().await
                {
                    comments.retain(|it| it.author().trim_end_matches("[bot]") == app);
                }
            }
        }
        self.write_comment(number, comments.first(), &marked(marker, &fitted(markdown))).await
    }

    /// The name of the app that the token belongs to. Only GraphQL tells it.
    async fn app(&self) -> Option<String> {
        let reply = self.graphql(&json!({"query": "{ viewer { login } }"})).await.ok()?;
        Some(reply["data"]["viewer"]["login"].as_str()?.trim_end_matches("[bot]").to_owned())
    }

    /// Gives `old` the body `text`, or else posts a new comment.
    async fn write_comment(
        &self,
        number: u64,
        old: Option<&Comment>,
        text: &str,
    ) -> Result<Written, Error> {
        let body = json!({"body": text});
        match old {
            Some(old) if old.text() == text => Ok(Written::Unchanged),
            Some(old) => {
                let path = self.path(format!("issues/comments/{}", old.id));
                self.api.patch::<Value>(&path, &body).await.map(|_| Written::Updated)
            }
            None => {
                let path = self.path(format!("issues/{number}/comments"));
                self.api.post::<Value>(&path, &body).await.map(|_| Written::Created)
            }
        }
    }

    pub(super) async fn add_remarks(
        &self,
        pull: &Pull,
        remarks: &[Remark],
    ) -> Result<usize, Error> {
        let (me, comments) =
            tokio::try_join!(self.me(), self.comments(format!("pulls/{}/comments", pull.number)))?;
        let earlier: Vec<_> = comments
            .iter()
            .filter(|it| it.is_by_team(me.as_deref()))
            .filter_map(Comment::remark_id)
            .collect();
        let new = remarks
            .iter()
            .take(MAX_REMARKS)
            .filter(|remark| !earlier.contains(&remark.id.as_str()));
        let new = Vec::from_iter(new.map(|Remark { id, path, line, text }| {
            json!({"path": path, "line": line, "side": "RIGHT", "body": marked(&format!("{REMARK}{id}"), text)})
        }));
        if !new.is_empty() {
            let body = marked(
                "findings",
                "New findings on added lines. The summary comment lists them all.",
            );
            let review =
                json!({"commit_id": pull.head, "event": "COMMENT", "body": body, "comments": new});
            self.api
                .post::<Value>(&self.path(format!("pulls/{}/reviews", pull.number)), &review)
                .await?;
        }
        Ok(new.len())
    }
}
