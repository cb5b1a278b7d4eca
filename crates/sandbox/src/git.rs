//! The one place that starts `git`.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pitcrew_agent_core::{secret, text};

use crate::{Error, Repo, Tree, process};

/// What a subcommand needs.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Local,
    /// May fetch large files through a filter, with the user's credentials.
    Checkout,
    Remote,
}

/// All that the gateway will run.
const SUBCOMMANDS: &[(&str, Reach)] = &[
    ("add", Reach::Local),
    ("branch", Reach::Local),
    ("check-ignore", Reach::Local),
    ("commit", Reach::Local),
    ("diff", Reach::Local),
    ("fetch", Reach::Remote),
    ("init", Reach::Local),
    ("ls-files", Reach::Local),
    ("merge-base", Reach::Local),
    ("status", Reach::Local),
    ("worktree", Reach::Checkout),
];

/// Short enough that a reply still reaches an editor when the network swallows the request.
const REMOTE_DEADLINE: Duration = Duration::from_secs(20);
const LOCAL_DEADLINE: Duration = Duration::from_secs(540);

/// Set when pitcrew is itself started by git, and then about another working tree.
const LOCATION_VARIABLES: &[&str] =
    &["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE"];

/// Runs git with an array of arguments and no shell, in a [`Tree`] of one repository. It runs no
/// hook, since hooks may be files that a coder can edit.
#[derive(Clone)]
pub struct Git {
    pub(crate) repo: Repo,
    observer: Arc<dyn Fn(GitCall<'_>) + Send + Sync>,
}

/// One run of git, for an observer.
#[derive(Debug)]
#[non_exhaustive]
pub struct GitCall<'a> {
    /// Such as `fetch`.
    pub subcommand: &'a str,
    /// The command as a person would type it.
    pub line: &'a str,
    /// What it printed, or why it failed.
    pub result: Result<&'a str, &'a Error>,
    /// How long it took.
    pub took: Duration,
}

impl Git {
    /// The gateway for `repo`.
    pub fn new(repo: &Repo) -> Self {
        Self { repo: repo.clone(), observer: Arc::new(|_| {}) }
    }

    /// The same gateway, telling `observer` of every run.
    pub fn observed(self, observer: impl Fn(GitCall<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self }
    }

    /// Makes a new repository of the files in `folder`, with one commit on `main`.
    pub fn init(folder: &Path) -> Result<Repo, Error> {
        let tree = Tree { path: folder.to_owned(), git_dir: folder.join(".git") };
        let identity =
            ["user.name=pitcrew", "user.email=pitcrew@localhost", "commit.gpgSign=false"];
        launch(&tree, &["init.defaultRefFormat=files"], &["init", "--initial-branch=main"], "")?;
        launch(&tree, &[], &["add", "--all"], "")?;
        launch(&tree, &identity, &["commit", "--message=Start the project"], "")?;
        Repo::discover(folder)
    }

    pub(crate) fn run(&self, tree: &Tree, arguments: &[&str]) -> Result<String, Error> {
        self.feed(tree, arguments, "")
    }

    pub(crate) fn feed(
        &self,
        tree: &Tree,
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        let started = Instant::now();
        let result = if tree.git_dir.starts_with(&self.repo.common_dir) {
            launch(tree, &[], arguments, input)
        } else {
            Err(failure(arguments, "that tree belongs to another repository"))
        };
        (self.observer)(GitCall {
            subcommand: arguments[0],
            line: &line(arguments),
            result: result.as_deref(),
            took: started.elapsed(),
        });
        result
    }
}

fn launch(tree: &Tree, config: &[&str], arguments: &[&str], input: &str) -> Result<String, Error> {
    let Some(&(subcommand, reach)) = SUBCOMMANDS.iter().find(|(name, _)| *name == arguments[0])
    else {
        return Err(failure(arguments, "pitcrew does not run that subcommand"));
    };
    let mut command = Command::new("git");
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| is_withheld(name, reach)) {
            command.env_remove(name);
        }
    }
    command.current_dir(&tree.path).env("GIT_DIR", &tree.git_dir).env("GIT_WORK_TREE", &tree.path);
    command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
    for setting in ["core.hooksPath=/dev/null", "core.fsmonitor=false"].iter().chain(config) {
        command.args(["-c", setting]);
    }
    let deadline = if reach == Reach::Remote { REMOTE_DEADLINE } else { LOCAL_DEADLINE };
    let output = process::output(command.args(arguments), input.into(), deadline)
        .map_err(Error::NoGit)?
        .ok_or_else(|| failure(arguments, &format!("no answer in {} s", deadline.as_secs())))?;
    let found_nothing = subcommand == "check-ignore" && output.status.code() == Some(1);
    if !output.status.success() && !found_nothing {
        return Err(failure(arguments, &String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A credential helper may read any variable, but has no use for those of pitcrew's own services.
fn is_withheld(name: &str, reach: Reach) -> bool {
    let is_for_service = ["JIRA_", "CONFLUENCE_", "SONAR_"].iter().any(|it| name.starts_with(it));
    LOCATION_VARIABLES.contains(&name)
        || secret::is_credential_name(name) && (reach == Reach::Local || is_for_service)
}

fn line(arguments: &[&str]) -> String {
    let plain = |word: &str| !word.is_empty() && !word.contains([' ', '\n', '\'', '"', '$', ';']);
    let quote = |word: &&str| match shlex::try_quote(word) {
        Ok(quoted) if !plain(word) => quoted.into_owned(),
        _ => (*word).to_owned(),
    };
    format!("git {}", arguments.iter().map(quote).collect::<Vec<_>>().join(" "))
}

fn failure(arguments: &[&str], message: &str) -> Error {
    let message = text::clip(&text::one_line(&secret::redact(message)), 400).into_owned();
    Error::Git { command: line(arguments), message }
}

impl fmt::Debug for Git {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Git").field("repo", &self.repo).finish_non_exhaustive()
    }
}
