//! The errors of this crate. Each message says what to do next.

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
    #[doc(hidden)]
    #[error("cannot read the refs of {0}, which are in the reftable format.")]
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
    #[error(
        "the base {0:?} is no branch or commit here. Name another with `--base`, or fetch it with `git fetch origin BRANCH:BRANCH`."
    )]
    NoSuchBase(String),
    #[error(
        "there is no base to compare with, since the default branch is not here. Name a base with `--base`, or fetch it, as with `git fetch origin main:main`."
    )]
    NoDefaultBranch,
    #[error(
        "the branch shares no commit with its base {base}{}",
        if *.is_shallow { " in this shallow clone. Run `git fetch --unshallow`." } else { ". Name the branch that it was made from with `--base`." }
    )]
    #[non_exhaustive]
    NoMergeBase { base: String, is_shallow: bool },
    #[error("`sandbox.{setting}` in .mcp-agent.json gives {value:?}, which {fault}.")]
    #[non_exhaustive]
    Layout { setting: &'static str, value: String, fault: &'static str },
    #[error(
        "{0} is in the way and is not this ticket's sandbox. Move it, or set `sandbox.dir` in .mcp-agent.json."
    )]
    InTheWay(PathBuf),
    #[error(
        "the branch {branch} is checked out in {path}, and git allows it in one place only. Nothing was changed. To move the work to a sandbox, {}run `git switch --detach` there, and `do` the ticket again. To keep working there instead, `pitcrew review` reviews the branch as it is.",
        if *.is_dirty { "commit what is in that folder (`git add --all && git commit`), " } else { "" }
    )]
    #[non_exhaustive]
    BranchInUse { branch: String, path: PathBuf, is_dirty: bool },
    #[error(
        "{0:?} is no ticket with a branch, and no branch or commit. Fetch it, or `do` that ticket first."
    )]
    UnknownParent(String),
    #[error("the ticket cannot be stacked on {0}, which is itself or is stacked on it.")]
    OwnParent(String),
    #[error(
        "the ticket has newer commits of the default branch than its base {0} has. Sync {0} first, and then this ticket. Or sync this ticket with `--rebase`."
    )]
    ParentBehind(String),
    #[error(
        "the base {base} is gone, and was not seen to be merged. Name another with `pitcrew do {ticket} --base REF`, and sync again."
    )]
    #[non_exhaustive]
    BaseGone { ticket: String, base: String },
    #[error(
        "nothing was pushed: {remote} lacks the commits of {base} that {ticket} is built on, so the pull request would show them as its own. {remedy}"
    )]
    #[non_exhaustive]
    BaseNotPublished { ticket: String, base: String, remote: String, remedy: String },
    #[error("the sandbox is not on its branch. Run `git switch {0}` there.")]
    OffBranch(String),
    #[error(
        "nothing was undone, since commits were made after the sync stopped. `pitcrew sync {0}` finishes it."
    )]
    CommittedDuringSync(String),
    #[error(
        "git still has a conflict in {0}, whose name pitcrew cannot spell. Resolve it, stage it with `git add`, and sync again."
    )]
    Unresolved(String),
    #[error("no sync, merge or rebase is in progress, so there is none to abort.")]
    NoSync,
    #[error("{0} is locked. `git worktree unlock` lets it be removed.")]
    LockedWorktree(PathBuf),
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
        "nothing was pushed: {branch} on {remote} has commits that the sandbox lacks. `pitcrew sync` merges them in. Then check, with their files in `widen`, and commit again. If the branch was rewritten on purpose, a person runs `git push --force-with-lease {remote} {branch}` in {path}."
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
    /// The error for a lock file, if git's message `said` complains of one.
    pub fn of_lock_in(said: &str) -> Option<Self> {
        let (before, _) = said.split_once(".lock': File exists")?;
        Some(Self::GitLocked(format!("{}.lock", before.split_once("nable to create '")?.1).into()))
    }

    pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::Unreadable(cause.to_string())
    }

    /// Keeps only the deepest cause, which is the system's reason, such as a full disk.
    pub(crate) fn unwritable(cause: impl std::error::Error) -> Self {
        let mut deepest: &dyn std::error::Error = &cause;
        while let Some(source) = deepest.source() {
            deepest = source;
        }
        Self::Unwritable(deepest.to_string())
    }
}
