//! What a run is given, and what it gives back.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use pitcrew_agent_core::secret::Secret;

use super::{LikelyCause, Transcript};
use crate::{Confinement, Git, Network, Reach, Sandbox};

/// Allows a coder's git command, given as a line and its folder, or says why it may not run.
pub type GitGuard<'a> = &'a (dyn Fn(&str, &Path) -> Result<(), String> + Sync);

/// Receives each line of a run's output.
pub type Listener<'a> = &'a (dyn Fn(&str) + Sync);

/// A command line, with where and how it is to run.
#[non_exhaustive]
pub struct Job<'a> {
    /// The bash command line.
    pub line: &'a str,
    /// The sandbox that the command runs in.
    pub sandbox: &'a Sandbox,
    /// The gateway of the sandbox's repository.
    pub git: &'a Git,
    /// The run's own home folder, which holds the tools' caches.
    pub home: &'a Path,
    /// The file that takes all of the command's output.
    pub log: &'a Path,
    /// How long the command may run. The default is ten minutes.
    pub deadline: Duration,
    /// The command is ended when this is set.
    pub cancelled: Option<&'a AtomicBool>,
    /// Judges the git commands in the line that write. They then go through the gateway. With no
    /// guard, they fail.
    pub git_guard: Option<GitGuard<'a>>,
    /// What the command may use besides the usual, and what is hidden from it.
    pub access: Access,
    /// Receives each line of output as it is printed.
    pub listener: Option<Listener<'a>>,
}

/// How the surroundings of a [`Job`] differ from the usual ones.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Access {
    /// Further folders that the run may write.
    pub writable: Vec<PathBuf>,
    /// Further folders that the run may not read, except for what is `readable` in them.
    pub hidden: Vec<PathBuf>,
    /// Folders that the run may read, even inside a hidden one.
    pub readable: Vec<PathBuf>,
    /// Shell lines that run before the command, such as those that set variables.
    pub prelude: String,
    /// Variables with credentials. They reach the command, and are never written to a file.
    pub secrets: Vec<(String, Secret)>,
    /// Whether the run may only read the folder that it runs in.
    pub is_read_only: bool,
    /// Variables that the team's settings give a value.
    #[doc(hidden)]
    pub variables: Vec<(String, String)>,
    /// Paths in the user's home that are linked into the run's home. They must also be readable or
    /// writable.
    #[doc(hidden)]
    pub linked_into_home: Vec<PathBuf>,
    /// The variables and paths that the settings ask for, and that no person has approved.
    #[doc(hidden)]
    pub awaiting_trust: Vec<String>,
    /// Whether the run's git writes to a folder that is thrown away afterwards. Installs and hooks
    /// need that.
    #[doc(hidden)]
    pub has_private_git: bool,
    /// Whether the line runs a git hook. It then has a private git folder too.
    #[doc(hidden)]
    pub is_hook: bool,
    /// A hook that has just been run, and that the line's own git therefore leaves out.
    #[doc(hidden)]
    pub skipped_hook: Option<&'static str>,
    /// How long the run may take, if that is less than the team's deadline.
    #[doc(hidden)]
    pub deadline: Option<Duration>,
    /// The name of the run's log and of its audit event, unless it is an ordinary run of a check.
    #[doc(hidden)]
    pub name: Option<&'static str>,
    /// What a person who waits is told that the run is, if not its line.
    #[doc(hidden)]
    pub label: Option<String>,
    /// The key of the ticket that the run is for.
    #[doc(hidden)]
    pub ticket: Option<String>,
    /// Whether the run is to have a network of its own.
    #[doc(hidden)]
    pub is_private: bool,
    /// What it may then reach.
    #[doc(hidden)]
    pub reach: Reach,
    /// Whether it installs dependencies.
    #[doc(hidden)]
    pub is_install: bool,
    /// Whether it must wait until the project's other runs have ended, and keep new ones waiting.
    #[doc(hidden)]
    pub is_alone: bool,
    /// A line that runs first, in the same shell. If it fails, nothing else does.
    #[doc(hidden)]
    pub before: Option<String>,
    /// A line that runs last, in a shell of its own, even if the command or pitcrew was killed.
    #[doc(hidden)]
    pub after: Option<String>,
    /// A path at which the run finds its home too, where the system allows that.
    #[doc(hidden)]
    pub common_home: Option<PathBuf>,
    /// How the run is kept apart from others in the same folder. It takes namespaces.
    #[doc(hidden)]
    pub isolation: Option<Isolation>,
}

/// Keeps a run from leaving anything behind, and from meeting any other.
///
/// It reaches no server, and what it writes to its folder or its home goes into layers of its own.
#[derive(Clone, Debug)]
pub struct Isolation {
    pub(crate) folder: PathBuf,
    pub(crate) usual_reports: PathBuf,
}

impl Isolation {
    /// The layers are made in `folder`. The run finds its [`reports`](Self::reports) at
    /// `usual_reports` too.
    pub fn new(folder: PathBuf, usual_reports: PathBuf) -> Self {
        Self { folder, usual_reports }
    }

    /// The layer over the folder that it runs in. The caller may put files there beforehand.
    pub fn changed_files(&self) -> PathBuf {
        self.folder.join("tree")
    }

    /// The folder for what the caller wants to read afterwards.
    pub fn reports(&self) -> PathBuf {
        self.folder.join("reports")
    }
}

/// The result of a [`Job`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOutput {
    /// The command's exit code, or `None` if the deadline or a cancellation ended it.
    pub exit_code: Option<i32>,
    /// How far the command was confined.
    pub confinement: Confinement,
    /// How long the command took.
    pub took: Duration,
    /// The part of the output that is worth reading.
    pub transcript: Transcript,
    /// What confinement kept from the command, if it failed and that is the likely reason.
    pub likely_cause: Option<LikelyCause>,
    /// The credentials that the command was given, in each form in which it may have written them
    /// to a file.
    #[doc(hidden)]
    pub secrets: Vec<Secret>,
    /// Whether the command could reach the network.
    #[doc(hidden)]
    pub network: Network,
    /// Whether the line before the command succeeded, if there was one.
    #[doc(hidden)]
    pub before_succeeded: Option<bool>,
    /// Whether a line after the command has failed.
    #[doc(hidden)]
    pub has_after_failed: bool,
    /// Whether another run of the project was under way meanwhile, if the caller knows that.
    #[doc(hidden)]
    pub has_overlapped: bool,
}

impl<'a> Job<'a> {
    /// A job with the usual deadline, which cannot be cancelled and cannot write to git.
    pub fn new(
        line: &'a str,
        sandbox: &'a Sandbox,
        git: &'a Git,
        home: &'a Path,
        log: &'a Path,
    ) -> Self {
        Self {
            line,
            sandbox,
            git,
            home,
            log,
            deadline: Duration::from_secs(600),
            cancelled: None,
            git_guard: None,
            access: Access::default(),
            listener: None,
        }
    }
}

impl RunOutput {
    /// The result of an unconfined run that printed `output` and took no time.
    ///
    /// This is for other implementations of [`Executor`](super::Executor). They can set the other fields afterwards.
    pub fn new(exit_code: Option<i32>, output: &str) -> Self {
        // Reading from memory and writing to a sink cannot fail.
        let transcript = Transcript::record(output.as_bytes(), io::sink()).unwrap_or_default();
        Self {
            exit_code,
            confinement: Confinement::Unconfined,
            took: Duration::ZERO,
            transcript,
            likely_cause: None,
            secrets: Vec::new(),
            network: Network::Open,
            before_succeeded: None,
            has_after_failed: false,
            has_overlapped: false,
        }
    }
}
