//! Reviews, and their comments on lines.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::Gitea;
use super::comments::comment;
use crate::Error;
use crate::conversation::{self, FINDINGS, ReviewThread};
use crate::forge::{Pull, Remark};

const REVIEWS_AT_ONCE: usize = 16;

impl Gitea {
    /// A thread is the comments of one review on one line. A reply joins the review that it answers.
    pub(super) async fn threads(&self, number: u64) -> Result<Vec<ReviewThread>, Error> {
        let path = self.path(format!("pulls/{number}/reviews"));
        let mut reviews: Vec<Value> = self.api.list(&path, &[]).await?;
        reviews.retain(|review| review["state"] != "PENDING");
        let with_comments = reviews.iter().filter(|review| review["comments_count"] != 0);
        let ids = Vec::from_iter(with_comments.filter_map(|review| review["id"].as_u64()));
        let path = &path;
        let read = |id| async move {
            self.api.get::<Vec<Value>>(&format!("{path}/{id}/comments"), &[]).await
        };
        let mut comments =
            stream::iter(ids).map(read).buffered(REVIEWS_AT_ONCE).try_concat().await?;
        comments.sort_by_key(|it| it["id"].as_u64());

        let mut threads = BTreeMap::<_, ReviewThread>::new();
        for json in &comments {
            let lines = ["position", "original_position"]
                .map(|side| json[side].as_u64().unwrap_or_default());
            let thread = threads
                .entry((json["pull_request_review_id"].as_u64(), json["path"].as_str(), lines))
                .or_insert_with(|| ReviewThread {
                    path: json["path"].as_str().map(str::to_owned),
                    line: lines
                        .into_iter()
                        .find(|line| *line > 0)
                        .and_then(|it| it.try_into().ok()),
                    hunk: json["diff_hunk"].as_str().unwrap_or_default().to_owned(),
                    is_resolved: json["resolver"].is_object(),
                    comments: Vec::new(),
                });
            thread.comments.push(comment(json));
        }

        let verdicts = reviews
            .iter()
            .filter(|it| it["state"] == "APPROVED" || it["state"] == "REQUEST_CHANGES");
        let asks =
            |review: &Value| review["state"] == "REQUEST_CHANGES" && review["dismissed"] != true;
        let mut all = conversation::change_requests(verdicts.map(|it| (comment(it), asks(it))));
        all.extend(threads.into_values());
        Ok(all)
    }

    pub(super) async fn add_remarks(
        &self,
        pull: &Pull,
        remarks: &[Remark],
    ) -> Result<usize, Error> {
        let earlier = async {
            Ok(self.threads(pull.number).await?.into_iter().flat_map(|it| it.comments).collect())
        };
        let new = conversation::new_remarks(self, remarks, earlier).await?;
        if !new.is_empty() {
            let comments = new
                .iter()
                .map(|it| json!({"path": it.path, "new_position": it.line, "body": it.text}));
            let review = json!({"commit_id": pull.head, "event": "COMMENT", "body": FINDINGS, "comments": Vec::from_iter(comments)});
            self.api
                .post::<Value>(&self.path(format!("pulls/{}/reviews", pull.number)), &review)
                .await?;
        }
        Ok(new.len())
    }
}
