//! The comments on issues and pull requests, in the terms that every forge shares.
//!
//! A forge implements [`Conversations`], which only reads and writes comments. The functions here
//! decide what to write, so that nothing is posted twice, and whose words a coder may be given.
//! Our own comments are known by a marker that each starts with.

mod issues;
mod people;
mod reviews;

use async_trait::async_trait;

pub(crate) use self::issues::{ask, background};
pub(crate) use self::people::{LabelEvent, labels};
pub(crate) use self::reviews::{FINDINGS, ReviewThread, change_requests, discussion, new_remarks};
use crate::Error;
use crate::forge::{Compose, Written};
use crate::rest::retry_if_answer_lost;

const MARKER: &str = "<!-- pitcrew:";
const SUMMARY: &str = "review";
/// GitHub takes 65,536 characters, and the others more. This leaves room for the marker and the notice.
const MAX_COMMENT_BYTES: usize = 65_000;
const CUT_NOTICE: &str =
    "This comment is cut at the forge's limit. The job's summary has the rest.";

/// The comments of one repository.
#[async_trait]
pub(crate) trait Conversations: Sync {
    /// The name under which the token writes, if the forge tells it.
    async fn me(&self) -> Result<Option<String>, Error>;

    /// Whether `author` may push to the repository.
    async fn may_push(&self, author: &Author) -> Result<bool, Error>;

    /// The comments on `topic`, the oldest first.
    async fn comments(&self, topic: Topic) -> Result<Vec<Comment>, Error>;

    /// Gives the comment with the id `old` the body `text`, or else posts a new one.
    async fn write(&self, topic: Topic, old: Option<u64>, text: &str) -> Result<(), Error>;
}

/// What a comment is on.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Issue(u64),
    Pull(u64),
}

#[derive(Clone, Default)]
pub(crate) struct Comment {
    pub(crate) id: u64,
    pub(crate) text: String,
    pub(crate) author: Author,
}

/// Who has written a comment or set a label. All is empty if their account is gone.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Author {
    pub(crate) name: String,
    pub(crate) id: i64,
    /// Whether it is an app that the repository's owners have installed.
    pub(crate) is_bot: bool,
    /// Whether the forge has said, unasked, that it is a member or a collaborator.
    pub(crate) is_member: bool,
}

impl Topic {
    pub(crate) fn number(self) -> u64 {
        let (Self::Issue(number) | Self::Pull(number)) = self;
        number
    }
}

impl Comment {
    /// What its marker says. Anyone can type one, so this alone does not make it ours.
    fn marker(&self) -> Option<&str> {
        Some(self.text.strip_prefix(MARKER)?.split_once(" -->")?.0)
    }

    fn is_by_person(&self) -> bool {
        self.marker().is_none() && !self.author.is_bot
    }
}

impl Author {
    /// The name, if it can stand in a path.
    pub(crate) fn plain_name(&self) -> Option<&str> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        Some(&*self.name).filter(|it| !it.trim_matches('.').is_empty() && it.chars().all(is_plain))
    }
}

/// Creates or replaces the token's summary of a review.
pub(crate) async fn summarize(
    forge: &impl Conversations,
    pull: u64,
    compose: Compose<'_>,
) -> Result<Written, Error> {
    retry_if_answer_lost(|| keep(forge, pull, SUMMARY, compose)).await
}

/// Creates or replaces the token's comment of the kind `marker`.
pub(crate) async fn keep_comment(
    forge: &impl Conversations,
    pull: u64,
    marker: &str,
    markdown: &str,
) -> Result<Written, Error> {
    let compose = |_: Option<&str>| fitted(markdown);
    retry_if_answer_lost(|| keep(forge, pull, marker, &compose)).await
}

/// Many tokens may edit anyone's comment, but a teammate's is theirs. And a person could edit theirs
/// afterwards to show another verdict.
async fn keep(
    forge: &impl Conversations,
    pull: u64,
    marker: &str,
    compose: Compose<'_>,
) -> Result<Written, Error> {
    let (me, comments) = tokio::try_join!(forge.me(), forge.comments(Topic::Pull(pull)))?;
    let is_mine = |it: &Author| me.as_ref().map_or(it.is_bot, |me| it.name == *me);
    let old = comments.iter().find(|it| it.marker() == Some(marker) && is_mine(&it.author));
    let text = marked(marker, compose(old.map(|it| &*it.text)).trim());
    if old.is_some_and(|old| old.text == text) {
        return Ok(Written::Unchanged);
    }
    forge.write(Topic::Pull(pull), old.map(|it| it.id), &text).await?;
    Ok(if old.is_some() { Written::Updated } else { Written::Created })
}

fn marked(marker: &str, text: &str) -> String {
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
