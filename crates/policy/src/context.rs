//! What the policy is told about the place where a command would run.

use std::path::PathBuf;

/// Where a command would run. The less it says, the less is allowed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The folder that commands may not leave.
    pub sandbox: PathBuf,
    /// Where the command starts.
    pub working_dir: PathBuf,
    /// A folder outside the sandbox that may be looked at, and never changed. With one, a command
    /// may also start outside and `cd` into the sandbox.
    pub in_sight: Option<PathBuf>,
    /// What `~` and `$HOME` stand for.
    pub home: Option<PathBuf>,
    /// The packages that the project declares, and any programs they bring under other names.
    pub dependencies: Vec<String>,
    /// The names of its package scripts.
    pub scripts: Vec<String>,
    /// What its repository says.
    pub git: GitContext,
}

/// The facts that decide where a push ends. Branches are short names, such as `main`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GitContext {
    /// The ticket's branch, which is the only one that may be pushed.
    pub branch: Option<String>,
    /// The branch that is checked out, if it is not the ticket's.
    pub head: Option<String>,
    /// Base branches besides `main` and `master`.
    pub bases: Vec<String>,
    /// The configured remotes.
    pub remotes: Vec<String>,
    /// The remote branch that the checked-out one tracks.
    pub upstream: Option<String>,
    /// The setting `push.default`.
    pub push_default: Option<String>,
    /// The settings `remote.*.push`, and `+refs/*:refs/*` for a mirror.
    pub push_refspecs: Vec<String>,
}

impl Context {
    /// At the top of `sandbox`, with this user's home, no dependency and no branch.
    pub fn new(sandbox: impl Into<PathBuf>) -> Self {
        let sandbox = sandbox.into();
        Self {
            working_dir: sandbox.clone(),
            sandbox,
            in_sight: None,
            home: std::env::home_dir(),
            dependencies: Vec::new(),
            scripts: Vec::new(),
            git: GitContext::default(),
        }
    }
}

impl GitContext {
    pub(crate) fn is_base(&self, branch: &str) -> bool {
        matches!(branch, "main" | "master") || self.bases.iter().any(|base| base == branch)
    }

    pub(crate) fn is_own(&self, branch: &str) -> bool {
        self.branch.as_deref() == Some(branch)
    }
}
