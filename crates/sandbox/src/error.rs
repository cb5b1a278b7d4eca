use std::path::PathBuf;

/// Why a repository or a sandbox could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{0} is not in a git repository. Name the project's folder, or run `git init` there.")]
    NotARepository(PathBuf),
    #[error("{0} is a repository with no working tree. Name one of its checkouts.")]
    Bare(PathBuf),
    #[error(
        "{0} keeps its refs in the reftable format, which pitcrew cannot read. Run `git refs migrate --ref-format=files` there."
    )]
    Reftable(PathBuf),
    #[error("cannot read the repository: {0}. See whether `git status` works there.")]
    Unreadable(String),
    #[error(
        "cannot write to the repository: {0}. See that .git can be written, and the disk has room."
    )]
    Unwritable(String),
    #[error("the repository has no commit to start from. Make a first commit.")]
    NoCommit,
    #[error(
        "the base {0:?} is no branch or commit. Fetch it, or correct `sandbox.base` in .mcp-agent.json."
    )]
    UnknownBase(String),
    #[error("`sandbox.{setting}` in .mcp-agent.json gives {value:?}, which {fault}.")]
    #[non_exhaustive]
    Layout { setting: &'static str, value: String, fault: &'static str },
    #[error(
        "{0} is in the way and is not this ticket's sandbox. Move it, or set `sandbox.dir` in .mcp-agent.json."
    )]
    InTheWay(PathBuf),
    #[error(
        "the branch {branch} is checked out in {path}, and git allows it in one place only. Commit what is there, run `git switch --detach` in it, and try again."
    )]
    #[non_exhaustive]
    BranchInUse { branch: String, path: PathBuf },
    #[error("{cause}. Remove the cause, or set `sandbox.{setting}` in .mcp-agent.json.")]
    #[non_exhaustive]
    Unusable { setting: &'static str, cause: Box<Error> },
    #[error("cannot start git: {0}. Install git and put it on the PATH.")]
    NoGit(std::io::Error),
    #[error("`{command}` failed: {message}")]
    #[non_exhaustive]
    Git { command: String, message: String },
    #[error(
        "git's lock is taken. If no git command is running, one was killed: delete {0} and try again."
    )]
    GitLocked(PathBuf),
    #[error(
        "{0} is a git repository inside the sandbox, and git would obey its config. Discard its .git, or have the user run this command."
    )]
    NestedRepository(PathBuf),
    #[error("cannot run the command: {0}. Check that the temp folder and .git can be written.")]
    Run(std::io::Error),
    #[error("cannot move {path}: {why}.")]
    #[non_exhaustive]
    Trash { path: PathBuf, why: String },
    #[error(
        "the change is past the limit of {files} files or {mebibytes} MiB. Add generated files to .gitignore, or split the work."
    )]
    #[non_exhaustive]
    ChangeTooLarge { files: usize, mebibytes: usize },
    #[error(
        "{path} has over {mebibytes} MiB, which git would have to store. Add it to .gitignore, or move it away."
    )]
    #[non_exhaustive]
    HugeFile { path: PathBuf, mebibytes: u64 },
    #[error(
        "the newest stash was made on another branch, and may be the user's own. Leave it there."
    )]
    ForeignStash,
    #[error(
        "the snapshot {0} is gone from the repository. A person can start from the present files with `pitcrew allow --baseline`."
    )]
    NoSnapshot(String),
    #[error(
        "git is set to run `{0}` unconfined, and that is a file of the sandbox. Have the user give it an absolute path in git's config."
    )]
    OwnDriver(String),
    #[error("the repository has no remote. Add one with `git remote add origin URL`.")]
    NoRemote,
    #[error(
        "nothing was pushed: {0} is a base branch. Set `sandbox.branch` in .mcp-agent.json to another name."
    )]
    PushToBase(String),
    #[error(
        "nothing was pushed: {branch} on {remote} has commits that the sandbox lacks. Merge them in, then check, with their files in `widen`, and commit again. After a rebase, a person runs `git push --force-with-lease {remote} {branch}` in {path}."
    )]
    #[non_exhaustive]
    Diverged { remote: String, branch: String, path: PathBuf },
    #[error(
        "{0:?} is not in this clone, or shares no history with its base there. Fetch it in full."
    )]
    UnknownCommit(String),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
}

impl Error {
    /// The error for the lock file that git has `said` is in its way, if it has.
    pub fn of_lock_in(said: &str) -> Option<Self> {
        let (before, _) = said.split_once(".lock': File exists")?;
        Some(Self::GitLocked(format!("{}.lock", before.split_once("nable to create '")?.1).into()))
    }

    pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::Unreadable(cause.to_string())
    }

    /// The system's reason, such as a full disk, is the last of the causes.
    pub(crate) fn unwritable(cause: impl std::error::Error) -> Self {
        let mut deepest: &dyn std::error::Error = &cause;
        while let Some(source) = deepest.source() {
            deepest = source;
        }
        Self::Unwritable(deepest.to_string())
    }
}
