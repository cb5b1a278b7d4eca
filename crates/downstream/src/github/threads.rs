//! What reviewers still want. It ends up in a coder's plan, so only comments by people who may push count.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::GitHub;
use super::comments::Comment;
use crate::Error;
use crate::forge::{Discussion, Thread};

/// REST does not say which threads are resolved.
const RESOLVED: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) { \
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) { \
    pageInfo { hasNextPage endCursor } nodes { isResolved comments(first: 1) { nodes { databaseId } } } } } } }";
const MAX_PAGES: usize = 50;
const LOOK_UPS_AT_ONCE: usize = 16;

impl GitHub {
    pub(super) async fn threads(&self, number: u64) -> Result<Discussion, Error> {
        let [comments, reviews] =
            ["comments", "reviews"].map(|it| self.comments(format!("pulls/{number}/{it}")));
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

        let mut threads: BTreeMap<u64, Vec<&Comment>> = BTreeMap::new();
        for comment in &comments {
            threads.entry(comment.in_reply_to_id.unwrap_or(comment.id)).or_default().push(comment);
        }
        let (closed, open): (Vec<_>, Vec<_>) =
            threads.into_iter().partition(|(id, _)| resolved.contains(id));
        let open: Vec<_> = change_requests(&reviews)
            .map(|it| vec![it])
            .chain(open.into_iter().map(|(_, it)| it))
            .collect();

        let is_a_persons = |comment: &&&Comment| comment.marker().is_none() && !comment.is_by_bot();
        let writers =
            self.writers(open.iter().flatten().filter(is_a_persons).copied().collect()).await?;
        let thread = |comments: &Vec<&Comment>| {
            let trusted =
                comments.iter().filter(is_a_persons).filter(|it| writers.contains(it.author()));
            let trusted: Vec<_> =
                trusted.map(|it| format!("{}: {}", it.author(), it.text().trim())).collect();
            (!trusted.is_empty()).then(|| Thread {
                path: comments[0].path.clone(),
                line: comments[0].line.or(comments[0].original_line),
                code: comments[0]
                    .diff_hunk
                    .lines()
                    .next_back()
                    .and_then(|line| line.get(1..))
                    .map(|it| it.trim().to_owned()),
                comments: trusted,
            })
        };
        Ok(Discussion {
            open: open.iter().filter_map(thread).collect(),
            resolved: closed
                .iter()
                .map(|(_, comments)| comments[0])
                .filter(|it| it.is_by_team(None))
                .filter_map(|it| Some(it.remark_id()?.to_owned()))
                .collect(),
            gaps,
        })
    }

    /// The first comments of the threads that are resolved.
    async fn resolved(&self, number: u64) -> Result<BTreeSet<u64>, Error> {
        let mut resolved = BTreeSet::new();
        let mut after = Value::Null;
        for _ in 0..MAX_PAGES {
            let variables = json!({"owner": self.repository.owner, "name": self.repository.name, "number": number, "after": after});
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
            resolved.extend(
                threads.filter_map(|thread| thread["comments"]["nodes"][0]["databaseId"].as_u64()),
            );
            if page["pageInfo"]["hasNextPage"] != true {
                break;
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
        Ok(resolved)
    }

    /// The authors who may push. If the token cannot read permissions, pitcrew trusts members and collaborators.
    async fn writers(&self, comments: Vec<&Comment>) -> Result<BTreeSet<String>, Error> {
        let authors: BTreeMap<String, bool> =
            comments.iter().map(|it| (it.author().to_owned(), it.is_by_insider())).collect();
        let look_ups = authors.into_iter().map(|(author, is_insider)| async move {
            let may_push = match self.may_push(&author).await {
                Err(error) if matches!(error.status(), Some(403 | 404)) => is_insider,
                answer => answer?,
            };
            Ok::<_, Error>(may_push.then_some(author))
        });
        let writers: Vec<_> =
            stream::iter(look_ups).buffer_unordered(LOOK_UPS_AT_ONCE).try_collect().await?;
        Ok(writers.into_iter().flatten().collect())
    }
}

/// The reviews that ask for changes and are still their authors' last word.
fn change_requests(reviews: &[Comment]) -> impl Iterator<Item = &Comment> {
    let verdicts =
        reviews.iter().filter(|review| !matches!(&*review.state, "COMMENTED" | "PENDING"));
    let last: BTreeMap<_, _> = verdicts.map(|review| (review.author(), review)).collect();
    last.into_values()
        .filter(|review| review.state == "CHANGES_REQUESTED" && !review.text().trim().is_empty())
}
