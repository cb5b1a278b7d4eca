//! Pull requests, in the terms that every forge shares.

use async_trait::async_trait;
use pitcrew_agent_core::{RepoPath, TicketKey};
use serde::Serialize;

use crate::{Error, ServiceAccess};

/// One kind of forge. It makes a [`Forge`] for a project that is hosted on that kind.
pub trait ForgeConnector: Send + Sync {
    /// What holds for this kind of forge, whether or not the user has an account there.
    fn facts(&self) -> &ForgeFacts;

    /// The project's forge, or `None` if the project is elsewhere or the user has not set it up.
    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error>;
}

impl<T: ForgeConnector + ?Sized> ForgeConnector for &T {
    fn facts(&self) -> &ForgeFacts {
        T::facts(self)
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error> {
        T::connect(self, access)
    }
}

/// The conventions of one kind of forge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ForgeFacts {
    /// The git ref that has a pull request's commits. `{number}` stands for its number.
    pub pull_ref: &'static str,
    /// How the ticket keys of its issues start, such as `GH-`.
    pub key_prefix: Option<&'static str>,
    /// The folders in which it looks for a pull request's template, in its order.
    pub template_folders: &'static [&'static str],
    /// The name of that template, without an extension and in any letter case.
    pub template_name: &'static str,
    /// The files and folders that define its CI, which no batch may change. A folder ends in `/`.
    pub ci_paths: &'static [&'static str],
    /// The most files that it lists of one pull request.
    pub max_listed_files: usize,
    /// What to tell a user who needs this forge and has not set it up.
    pub not_configured: &'static str,
}

impl ForgeFacts {
    /// The facts of a forge with no issues, templates or CI. Start from these to describe another.
    pub const PLAIN: Self = Self {
        pull_ref: "refs/pull/{number}/head",
        key_prefix: None,
        template_folders: &[],
        template_name: "pull_request_template",
        ci_paths: &[],
        max_listed_files: usize::MAX,
        not_configured: "No forge is configured for this project.",
    };

    /// The git ref that has the commits of pull request `number`.
    pub fn ref_of(&self, number: u64) -> String {
        self.pull_ref.replace("{number}", &number.to_string())
    }

    /// The number of the issue that `key` stands for, if it is one of this forge's. A key that was
    /// written as `#12` is that of whichever forge the project is on.
    pub fn issue_number(&self, key: &TicketKey) -> Option<u64> {
        let own = key.as_str().strip_prefix(self.key_prefix?).and_then(|it| it.parse().ok());
        own.or(key.issue_number())
    }

    pub(crate) fn issue_of(&self, key: &TicketKey) -> Result<u64, Error> {
        self.issue_number(key).ok_or_else(|| Error::not_found(key.clone()))
    }
}

/// A place that holds pull requests. Doing any of its writes again adds nothing.
#[async_trait]
pub trait Forge: Send + Sync {
    /// The open pull request of `branch`.
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error>;

    /// An open pull request whose branch has `key` in its name and is in no fork. Only the newest
    /// thousand are searched.
    async fn pull_naming(&self, key: &TicketKey) -> Result<Option<Pull>, Error>;

    /// The pull request with this number.
    async fn pull(&self, number: u64) -> Result<Pull, Error>;

    /// What `pull` changes, file by file.
    async fn diff(&self, pull: &Pull) -> Result<Vec<Patch>, Error>;

    /// What reviewers have said on `pull`.
    async fn discussion(&self, pull: &Pull) -> Result<Discussion, Error>;

    /// The checks that have failed on the head commit of `pull`.
    async fn red_checks(&self, pull: &Pull) -> Result<Vec<RedCheck>, Error>;

    /// The same, with what could not be found out.
    async fn checks(&self, pull: &Pull) -> Result<Checks, Error> {
        Ok(Checks { red: self.red_checks(pull).await?, gaps: Vec::new() })
    }

    /// Posts the `remarks` that `pull` has never had, as one review, and says how many those were.
    async fn remark(&self, pull: &Pull, remarks: &[Remark]) -> Result<usize, Error>;

    /// Creates or replaces pitcrew's one summary comment on `pull`.
    async fn summarize(&self, pull: &Pull, compose: Compose<'_>) -> Result<Written, Error>;

    /// Opens `draft` as a draft pull request, or as an ordinary one where drafts are not offered. If
    /// its branch has one, that is given.
    async fn open(&self, draft: &Draft) -> Result<Pull, Error>;

    /// Makes `body` the description of `pull`.
    async fn describe(&self, pull: &Pull, body: &str) -> Result<(), Error>;

    /// Has `pull` go into the branch `base`. A forge that cannot do this asks the user to.
    async fn retarget(&self, pull: &Pull, base: &str) -> Result<(), Error> {
        Err(Error::Setting {
            setting: format!("The base of {}", pull.url),
            fault: format!("must be {base}. Change it there, and publish again."),
        })
    }

    /// The labels that pull request `pull` has now. A forge that cannot say who set them gives none.
    async fn labels(&self, pull: u64) -> Result<Vec<Label>, Error> {
        let _ = pull;
        Ok(Vec::new())
    }

    /// Creates or replaces this token's one comment of the kind `marker` on pull request `pull`.
    /// `marker` is a plain word, such as `verify`. A text that is too long for the forge is cut.
    async fn keep_comment(
        &self,
        pull: u64,
        marker: &str,
        markdown: &str,
    ) -> Result<Written, Error> {
        let _ = markdown;
        Err(Error::Setting {
            setting: format!("The comment `{marker}` on pull request {pull}"),
            fault: "cannot be kept on this forge. Read the verdict in the job's log.".to_owned(),
        })
    }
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
    /// The commit that this branch is at.
    pub head: String,
    /// The branch that it goes into.
    pub base: String,
    /// The commit of the base branch that it is compared with.
    #[serde(skip)]
    pub base_commit: String,
    /// Whether its branch is in another repository, so that anyone may have written it.
    pub is_fork: bool,
    /// Whether it is marked as not ready for review.
    #[serde(skip)]
    pub is_draft: bool,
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
#[derive(Clone, Debug, Default, Serialize)]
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
    /// The end of that log, if the forge gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

/// The state of a pull request's checks.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Checks {
    /// Those that have failed.
    pub red: Vec<RedCheck>,
    /// What could not be found out.
    pub gaps: Vec<String>,
}

/// A label on a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Label {
    /// Its name.
    pub name: String,
    /// Who last set it. This is empty if their account is gone.
    pub by: String,
    /// Whether that is a person who may push to the repository.
    pub may_push: bool,
}

/// A comment for one added line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// A word that stays the same while the finding does, so that it is posted only once.
    pub id: String,
    /// The file.
    pub path: String,
    /// The line in the file as it is now.
    pub line: usize,
    /// The comment, as Markdown.
    pub text: String,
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

impl Pull {
    /// Pull request `number` of the branch `branch` into `base`. Set its other fields afterwards.
    pub fn new(number: u64, branch: impl Into<String>, base: impl Into<String>) -> Self {
        Self {
            number,
            url: String::new(),
            title: String::new(),
            body: String::new(),
            branch: branch.into(),
            head: String::new(),
            base: base.into(),
            base_commit: String::new(),
            is_fork: false,
            is_draft: true,
        }
    }
}

impl Checks {
    /// Joins two lists, each with its name. A token may be allowed to read only one of them.
    pub(crate) fn of_parts(
        parts: [(&str, Result<Vec<RedCheck>, Error>); 2],
    ) -> Result<Self, Error> {
        if let [(_, Err(error)), (_, Err(_))] = parts {
            return Err(error);
        }
        let mut checks = Self::default();
        for (name, part) in parts {
            match part {
                Ok(red) => checks.red.extend(red),
                Err(error) => checks.gaps.push(format!("{name} could not be read: {error}")),
            }
        }
        Ok(checks)
    }
}

impl RedCheck {
    /// The check `name`, which has failed and says `summary`.
    pub fn new(name: impl Into<String>, summary: impl Into<String>) -> Self {
        Self { name: name.into(), summary: summary.into(), url: None, log: None }
    }
}

impl Label {
    /// The label `name`, which the user `by` has set.
    pub fn new(name: impl Into<String>, by: impl Into<String>, may_push: bool) -> Self {
        Self { name: name.into(), by: by.into(), may_push }
    }
}

impl Remark {
    /// `id` is a word that stays the same while the finding does, through rebases too.
    pub fn new(id: String, path: String, line: usize, text: String) -> Self {
        Self { id, path, line, text }
    }
}

impl Patch {
    /// The change that makes the file `to` out of the file `from`.
    pub fn new(from: Option<RepoPath>, to: Option<RepoPath>, hunks: Option<String>) -> Self {
        Self { from, to, hunks }
    }

    /// The number that the line `now` had before, if the hunks show it as unchanged.
    pub(crate) fn old_number_of(&self, now: usize) -> Option<usize> {
        let unchanged =
            |side| self.lines(side).filter(|(_, is_changed, _)| !is_changed).map(|it| it.0);
        unchanged('+').zip(unchanged('-')).find(|(new, _)| *new == now).map(|(_, old)| old)
    }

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

/// The id of a commit that a forge has named, or nothing if it is unfit for a path or git's arguments.
pub(crate) fn commit_id(id: String) -> String {
    Some(id).filter(|it| it.chars().all(|c| c.is_ascii_alphanumeric())).unwrap_or_default()
}
