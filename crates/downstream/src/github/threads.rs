//! Reviews, and their comments on lines.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::GitHub;
use super::comments::CommentJson;
use crate::Error;
use crate::conversation::{self, FINDINGS, ReviewThread};
use crate::forge::{Pull, Remark};

/// REST does not say which threads are resolved.
const RESOLVED: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) { \
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) { \
    pageInfo { hasNextPage endCursor } nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } } } } } }";
const MAX_PAGES: usize = 50;

impl GitHub {
    /// The threads, and what could not be found out about them.
    pub(super) async fn threads(
        &self,
        number: u64,
    ) -> Result<(Vec<ReviewThread>, Vec<String>), Error> {
        let [comments, reviews] =
            ["comments", "reviews"].map(|it| self.listed(format!("pulls/{number}/{it}")));
        let (comments, reviews, resolved) = tokio::join!(comments, reviews, self.resolved(number));
        let comments = comments?;
        let mut gaps = Vec::new();
        let resolved = resolved.unwrap_or_else(|error| {
            gaps.extend(
                (!comments.is_empty()).then(|| format!("every thread counts as open: {error}")),
            );
            BTreeSet::new()
        });
        let reviews = reviews.unwrap_or_else(|error| {
            gaps.push(format!("reviews that ask for changes are not listed: {error}"));
            Vec::new()
        });

        let mut threads = BTreeMap::new();
        for comment in &comments {
            let first = comment.in_reply_to_id.unwrap_or(comment.id);
            let thread = threads.entry(first).or_insert_with(|| ReviewThread {
                path: comment.path.clone(),
                line: comment.line.or(comment.original_line),
                hunk: comment.diff_hunk.clone(),
                is_resolved: resolved.contains(&first),
                comments: Vec::new(),
            });
            thread.comments.push(comment.to_comment());
        }
        let verdicts = reviews.iter().filter(|it| !matches!(&*it.state, "COMMENTED" | "PENDING"));
        let verdicts = verdicts.map(|it| (it.to_comment(), it.state == "CHANGES_REQUESTED"));
        let mut all = conversation::change_requests(verdicts);
        all.extend(threads.into_values());
        Ok((all, gaps))
    }

    pub(super) async fn add_remarks(
        &self,
        pull: &Pull,
        remarks: &[Remark],
    ) -> Result<usize, Error> {
        let earlier = async {
            let listed = self.listed(format!("pulls/{}/comments", pull.number)).await?;
            Ok(listed.iter().map(CommentJson::to_comment).collect())
        };
        let new = conversation::new_remarks(self, remarks, earlier).await?;
        if !new.is_empty() {
            let comments = new.iter().map(
                |it| json!({"path": it.path, "line": it.line, "side": "RIGHT", "body": it.text}),
            );
            let review = json!({"commit_id": pull.head, "event": "COMMENT", "body": FINDINGS, "comments": Vec::from_iter(comments)});
            self.api
                .post::<Value>(&self.path(format!("pulls/{}/reviews", pull.number)), &review)
                .await?;
        }
        Ok(new.len())
    }

    /// The first comments of the threads that are resolved.
    async fn resolved(&self, number: u64) -> Result<BTreeSet<u64>, Error> {
        let mut resolved = BTreeSet::new();
        let mut after = Value::Null;
        for _ in 0..MAX_PAGES {
            let (owner, name) = self.repositories.project.split_once('/').unwrap_or_default();
            let variables = json!({"owner": owner, "name": name, "number": number, "after": after});
            let reply = self.graphql(&json!({"query": RESOLVED, "variables": variables})).await?;
            let page = &reply["data"]["repository"]["pullRequest"]["reviewThreads"];
            let threads = page["nodes"].as_array().ok_or_else(|| Error::Malformed {
                origin: "GitHub's threads".to_owned(),
                cause: format!(
                    "it says {}. Let the token read pull requests.",
                    reply["errors"][0]["message"]
                ),
            })?;
            let threads = threads.iter().filter(|thread| thread["isResolved"] == true);
            // Ids have outgrown GraphQL's integers, so this one is a string.
            let ids =
                threads.filter_map(|it| it["comments"]["nodes"][0]["fullDatabaseId"].as_str());
            resolved.extend(ids.flat_map(str::parse::<u64>));
            if page["pageInfo"]["hasNextPage"] != true {
                break;
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
        Ok(resolved)
    }
}
