//! What the stand-ins for GitLab and Gitea hold, in the terms that both share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use super::{TOKEN, git, gitea, gitlab};
use crate::{Request, Response, Site};

/// The users, whose ids count from 1. The first has the token, and the first two may push.
pub(super) const USERS: [&str; 4] = ["developer", "maintainer", "reader", "stranger"];

/// A server with `acme/shop` on a real bare repository, and with one issue.
#[derive(Clone, Debug)]
pub struct Host {
    /// Its server.
    pub site: Site,
    /// The service's id.
    pub id: &'static str,
    /// The key of its issue.
    pub key: &'static str,
    project_variable: &'static str,
    state: Arc<Mutex<Hosted>>,
}

/// What a [`Host`] holds, for a test to read and to change.
#[derive(Debug, Default)]
pub struct Hosted {
    origin: PathBuf,
    /// The title and the description of issue 1.
    pub issue: [String; 2],
    /// The pull requests, whose numbers count from 1.
    pub pulls: Vec<Pull>,
    /// The comments on the issue and on all pull requests, whose ids count from 1.
    pub comments: Vec<Comment>,
    /// The log of the job `test`, if that has failed.
    pub failed_job: Option<String>,
}

/// A pull request from a branch of the origin.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "they are names")]
pub struct Pull {
    pub title: String,
    pub body: String,
    pub branch: String,
    pub base: String,
}

/// A comment, which starts a thread if it is on a line.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "they are names")]
pub struct Comment {
    pub author: &'static str,
    pub text: String,
    pub line: Option<(String, u64)>,
    pub is_resolved: bool,
}

impl Host {
    /// A self-managed GitLab.
    pub fn gitlab(origin: PathBuf) -> Self {
        Self::start(origin, ["gitlab", "GL-1", "GITLAB_PROJECT"], gitlab::answer)
    }

    /// A Gitea, to which the token's user is no administrator.
    pub fn gitea(origin: PathBuf) -> Self {
        Self::start(origin, ["gitea", "GT-1", "GITEA_REPOSITORY"], gitea::answer)
    }

    /// Those that lead to it.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let [url, token] = match self.id {
            "gitlab" => ["GITLAB_URL", "GITLAB_TOKEN"],
            _ => ["GITEA_URL", "GITEA_TOKEN"],
        };
        vec![
            (url, self.site.url.clone()),
            (token, format!("{}-{TOKEN}", self.id)),
            (self.project_variable, "acme/shop".to_owned()),
        ]
    }

    /// What it holds. It answers nothing while this is kept.
    pub fn state(&self) -> MutexGuard<'_, Hosted> {
        self.state.lock().unwrap()
    }

    fn start(
        origin: PathBuf,
        [id, key, project_variable]: [&'static str; 3],
        answer: fn(&mut Hosted, &Request) -> Response,
    ) -> Self {
        let state = Arc::new(Mutex::new(Hosted { origin, ..Hosted::default() }));
        let shared = Arc::clone(&state);
        let site = Site::serve(move |request| answer(&mut shared.lock().unwrap(), request));
        Self { site, id, key, project_variable, state }
    }
}

impl Hosted {
    /// Opens a pull request into `main`.
    pub fn open(&mut self, branch: &str) {
        self.pulls.push(Pull {
            branch: branch.to_owned(),
            base: "main".to_owned(),
            ..Pull::default()
        });
    }

    /// Adds a comment, and gives its id.
    pub fn comment(
        &mut self,
        author: &'static str,
        line: Option<(&str, u64)>,
        text: &str,
    ) -> usize {
        let line = line.map(|(path, number)| (path.to_owned(), number));
        self.comments.push(Comment { author, text: text.to_owned(), line, is_resolved: false });
        self.comments.len()
    }

    /// The comments that are on lines, or else those that are not, each with its id.
    pub(super) fn listed(&self, on_lines: bool) -> impl Iterator<Item = (usize, &Comment)> {
        (1..).zip(&self.comments).filter(move |(_, it)| it.line.is_some() == on_lines)
    }

    pub(super) fn commit_of(&self, branch: &str) -> Option<String> {
        Some(git(&self.origin, &["rev-parse", branch])?.trim().to_owned())
    }

    pub(super) fn diff(&self, Pull { base, branch, .. }: &Pull) -> Option<String> {
        git(&self.origin, &["diff", &format!("{base}...{branch}")])
    }
}

pub(super) fn user_id(name: &str) -> usize {
    1 + USERS.iter().position(|it| *it == name).unwrap()
}

/// The place in a list of what has the `number` from a request's path.
pub(super) fn position(number: &str) -> Option<usize> {
    number.parse::<usize>().ok()?.checked_sub(1)
}
