//! Builds and runs one `git` process, with a fixed set of subcommands and a clean environment.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use pitcrew_agent_core::{secret, text};
use pitcrew_storage::Lock;

use crate::{Error, Tree, process};

/// What a subcommand needs, which decides its credentials and its deadline.
#[derive(Clone, Copy, PartialEq)]
enum SubcommandKind {
    Local,
    /// It may fetch large files through a filter, with the user's credentials.
    Checkout,
    Remote,
}

/// Every subcommand that the gateway will run.
const SUBCOMMANDS: &[(SubcommandKind, &[&str])] = &[
    (
        SubcommandKind::Local,
        &["add", "branch", "check-ignore", "commit", "diff", "init", "ls-files", "merge-base"],
    ),
    (SubcommandKind::Local, &["mv", "reset", "restore", "rm", "stash", "status"]),
    (
        SubcommandKind::Local,
        &["clean", "config", "diff-tree", "grep", "log", "update-index", "update-ref"],
    ),
    (
        SubcommandKind::Local,
        &["check-attr", "commit-tree", "hash-object", "merge-tree", "write-tree"],
    ),
    (SubcommandKind::Local, &["for-each-ref", "rev-list", "rev-parse", "symbolic-ref", "version"]),
    (
        SubcommandKind::Checkout,
        &["am", "checkout-index", "read-tree", "rebase", "sparse-checkout", "submodule"],
    ),
    (
        SubcommandKind::Checkout,
        &["checkout", "cherry-pick", "merge", "revert", "switch", "worktree"],
    ),
    (SubcommandKind::Remote, &["fetch", "lfs", "ls-remote", "pull", "push"]),
];

/// Short enough that a reply still reaches an editor when the network swallows the request.
const REMOTE_DEADLINE: Duration = Duration::from_secs(20);
pub(super) const LOCAL_DEADLINE: Duration = Duration::from_secs(540);

/// Settings for every run. A repository that is nested in a sandbox has its own config, which could
/// name a program for git to run.
const ALWAYS: &[&str] =
    &["core.hooksPath=/dev/null", "core.fsmonitor=false", "submodule.recurse=false"];

/// These are set when git has started pitcrew, and then they describe another working tree.
const LOCATION_VARIABLES: &[&str] =
    &["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE"];

/// One run of git.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub(super) tree: &'a Tree,
    pub(super) folder: &'a Path,
    pub(super) config: &'a [&'a str],
    pub(super) arguments: &'a [&'a str],
    pub(super) input: &'a str,
    /// An index file to use in place of the tree's own.
    pub(super) index: Option<&'a Path>,
    /// A folder that takes the new objects, so that the repository does not grow.
    pub(super) new_objects: Option<&'a Path>,
    /// Says when to end git, in place of the usual deadline.
    pub(super) must_stop: Option<&'a dyn Fn() -> bool>,
}

impl<'a> Invocation<'a> {
    pub(super) fn new(tree: &'a Tree, arguments: &'a [&'a str]) -> Self {
        Self {
            tree,
            folder: &tree.path,
            config: &[],
            arguments,
            input: "",
            index: None,
            new_objects: None,
            must_stop: None,
        }
    }

    /// Runs git and collects its output. If a `lock` is given, git holds that until it ends.
    pub(super) fn output(&self, lock: Option<&Lock>) -> Result<Output, Error> {
        let row = SUBCOMMANDS.iter().find(|(_, names)| names.contains(&self.arguments[0]));
        let &(kind, _) = row.ok_or_else(|| self.failure("pitcrew does not run that subcommand"))?;

        let mut command = Command::new("git");
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| is_withheld(name, kind)) {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.folder)
            .env("GIT_DIR", &self.tree.git_dir)
            .env("GIT_WORK_TREE", &self.tree.path);
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_EDITOR", ":"),
            // We parse git's messages, and put them into English sentences.
            ("LANGUAGE", "en"),
        ]);
        let lock = lock
            .filter(|_| self.input.is_empty())
            .map(Lock::share)
            .transpose()
            .map_err(Error::Run)?;
        command.stdin(lock.map_or_else(Stdio::piped, Stdio::from));
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        if let Some(folder) = self.new_objects {
            command.env("GIT_OBJECT_DIRECTORY", folder);
            command.arg("-c").arg(format!("lfs.storage={}", folder.join("lfs").display()));
        }
        command.args(ALWAYS.iter().chain(self.config).flat_map(|setting| ["-c", setting]));

        let started = Instant::now();
        let deadline =
            if kind == SubcommandKind::Remote { REMOTE_DEADLINE } else { LOCAL_DEADLINE };
        let is_late = || started.elapsed() > deadline;
        process::output(
            command.args(self.arguments),
            self.input.into(),
            self.must_stop.unwrap_or(&is_late),
        )
        .map_err(Error::NoGit)?
        .ok_or_else(|| self.failure(&format!("no answer in {} s", started.elapsed().as_secs())))
    }

    pub(super) fn printed(&self, output: &Output) -> Result<String, Error> {
        // For these subcommands, exit code 1 means that they found nothing, or found conflicts.
        let is_answer = matches!(self.arguments[0], "check-ignore" | "grep" | "merge-tree")
            && output.status.code() == Some(1);
        if !output.status.success() && !is_answer {
            let stderr = String::from_utf8_lossy(&output.stderr);
            #[cfg(unix)]
            let stderr = match super::diagnose::system_cause(&stderr, &self.tree.git_dir) {
                Some(cause) => format!("{cause}. Git said: {stderr}").into(),
                None => stderr,
            };
            return Err(Error::of_lock_in(&stderr).unwrap_or_else(|| self.failure(&stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub(super) fn line(&self) -> String {
        let plain =
            |word: &str| !word.is_empty() && !word.contains([' ', '\n', '\'', '"', '$', ';']);
        let quote = |word: &&str| match shlex::try_quote(word) {
            Ok(quoted) if !plain(word) => quoted.into_owned(),
            _ => (*word).to_owned(),
        };
        format!("git {}", self.arguments.iter().map(quote).collect::<Vec<_>>().join(" "))
    }

    pub(super) fn failure(&self, message: &str) -> Error {
        let message = text::clip(&text::one_line(&secret::redact(message)), 400).into_owned();
        Error::Git { command: self.line(), message }
    }
}

/// Whether git must not get the variable `name`.
///
/// A local subcommand gets no credential, except the SSH agent, which signs commits. The others get
/// all but those of pitcrew's own services, since a credential helper may read any variable.
fn is_withheld(name: &str, kind: SubcommandKind) -> bool {
    let is_for_service = ["JIRA_", "CONFLUENCE_", "SONAR_"].iter().any(|it| name.starts_with(it));
    let is_secret = secret::is_credential_name(name)
        && !["SSH_", "GIT_CONFIG_"].iter().any(|it| name.starts_with(it));
    LOCATION_VARIABLES.contains(&name)
        || is_secret && (kind == SubcommandKind::Local || is_for_service)
}
