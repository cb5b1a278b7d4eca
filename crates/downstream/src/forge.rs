//! Pull requests, in the terms that every forge shares.

use async_trait::async_trait;
use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::Serialize;

use crate::Error;

/// A place that holds pull requests. Doing any of its writes again adds nothing.
#[async_trait]
pub trait Forge: Send + Sync {
    /// The open pull request of `branch`.
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error>;

    /// An open one, of the thousand newest, from a branch of the repository itself whose name has `key`.
    async fn pull_naming(&self, key: &TicketKey) -> Result<Option<Pull>, Error>;

    /// The one with this number.
    async fn pull(&self, number: u64) -> Result<Pull, Error>;

    /// What it changes.
    async fn diff(&self, pull: &Pull) -> Result<Vec<Patch>, Error>;

    /// What has been said on it.
    async fn discussion(&self, pull: &Pull) -> Result<Discussion, Error>;

    /// The checks that have failed on its head.
    async fn red_checks(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error>;

    /// Posts those of `remarks` that it has never had, as one review, and says how many those were.
    async fn remark(&self, pull: &Pull, remarks: &[Remark]) -> Result<usize, Error>;

    /// Sets our one summary on it.
    async fn summarize(&self, pull: &Pull, compose: Compose<'_>) -> Result<Written, Error>;

    /// Opens `draft` as a draft pull request, or gives the one that its branch has.
    async fn open(&self, draft: &Draft) -> Result<Pull, Error>;

    /// Makes `body` its description.
    async fn describe(&self, pull: &Pull, body: &str) -> Result<(), Error>;
}

/// Makes a text from the one that it replaces, if there is one.
pub type Compose<'a> = &'a (dyn Fn(Option<&str>) -> String + Sync);

/// A pull request.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pull {
    /// Its number.
    pub number: u64,
    /// Its page.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Its description.
    #[serde(skip)]
    pub body: String,
    /// The branch that it comes from.
    pub branch: String,
    /// The commit that this is at.
    pub head: String,
    /// The branch that it goes into.
    pub base: String,
    /// The commit of that which it is compared with.
    #[serde(skip)]
    pub base_commit: String,
    /// Whether its branch is in another repository, so that anyone may have written it.
    pub is_fork: bool,
}

/// One file's part of a diff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch {
    /// The file before, unless it is new.
    pub from: Option<RepoPath>,
    /// The file now, unless it is deleted.
    pub to: Option<RepoPath>,
    /// Its hunks in the unified format, unless the forge withholds them for their size.
    pub hunks: Option<String>,
}

/// The state of a pull request's reviews.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Discussion {
    /// What people with write access have asked for and is not resolved, in their words alone.
    pub open: Vec<Thread>,
    /// The ids of our remarks that somebody has resolved.
    pub resolved: Vec<String>,
    /// What could not be found out.
    pub gaps: Vec<String>,
}

/// Comments on one place, or a review that asks for changes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Thread {
    /// The file.
    pub path: Option<String>,
    /// The line, which may have moved since.
    pub line: Option<usize>,
    /// What stood there.
    pub code: Option<String>,
    /// Each comment, after its author's name.
    pub comments: Vec<String>,
}

/// A check run or a commit status that has failed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RedCheck {
    /// Its name.
    pub name: String,
    /// What it says.
    pub summary: String,
    /// Where its log is.
    pub url: Option<String>,
}

/// A comment for one added line.
#[derive(Clone, Debug)]
pub struct Remark {
    pub(crate) id: String,
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) text: String,
}

/// A pull request that is yet to be opened.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Draft {
    /// Its title.
    pub title: String,
    /// Its description.
    pub body: String,
    /// The branch that it comes from.
    pub branch: String,
    /// The branch that it goes into.
    pub base: String,
}

/// What a write came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Written {
    /// It is new.
    Created,
    /// It was there, with other words.
    Updated,
    /// It was there as it is.
    Unchanged,
}

impl Remark {
    /// `id` is a word that stays the same while the finding does, through rebases too.
    pub fn new(id: String, path: String, line: usize, text: String) -> Self {
        Self { id, path, line, text }
    }
}

impl Patch {
    /// The lines that the hunks show of the file before (`'-'`) or now (`'+'`): each one's number,
    /// whether it is changed, and its text.
    pub fn lines(&self, side: char) -> impl Iterator<Item = (usize, bool, &str)> {
        let mut next = 0_usize;
        self.hunks.as_deref().unwrap_or_default().lines().filter_map(move |line| {
            if let Some(header) = line.strip_prefix("@@ ") {
                let range = header.split(' ').find_map(|range| range.strip_prefix(side))?;
                next = range.split(',').next()?.parse().ok()?;
                return None;
            }
            let text = line.strip_prefix([side, ' ']).or(line.is_empty().then_some(""))?;
            next = next.saturating_add(1);
            Some((next - 1, line.starts_with(side), text))
        })
    }
}
