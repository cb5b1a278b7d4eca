//! The loop's errors.

use std::path::PathBuf;

/// A host's own error, whose message names the cause and the fix.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Why a step of the loop was not taken. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "no ticket is named, and no work is planned in {0}. Name a ticket that `do` has planned, or judge the branch with `verify`. To work from a goal with no ticket, plan it with `matrix_plan_batch` (`pitcrew matrix next GOAL`)."
    )]
    NoStore(PathBuf),
    #[error("no batch is planned. Plan one with `matrix_plan_batch` (`pitcrew matrix next GOAL`).")]
    NoBatch,
    #[error(
        "there is no batch {given:?}. The newest is {newest}; leave `batch_id` out for that one."
    )]
    #[non_exhaustive]
    UnknownBatch { given: String, newest: String },
    #[error(
        "{path} is damaged: {cause}. Restore it, or move .mb and .matrix away to start afresh."
    )]
    #[non_exhaustive]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "a goal takes from {least} to {most} characters, and this has {found}. Say what one batch is to achieve."
    )]
    #[non_exhaustive]
    Goal { least: usize, most: usize, found: usize },
    #[error(
        "the bundle cannot be used: {0}. Generate it again, or remove MATRIX_BLUEPRINT.yaml to work without one. If a batch is planned already, a person then runs `pitcrew allow --baseline`."
    )]
    Bundle(String),
    #[error(
        "{0} exists already. Go on with `pitcrew matrix next GOAL`, or start in another folder."
    )]
    Exists(PathBuf),
    #[error("{0:?} is no quality. Choose starter, standard, production or enterprise.")]
    Quality(String),
    #[error(
        "{pattern:?} in the contract is no path or glob: {cause}. Correct it, and plan the batch again."
    )]
    #[non_exhaustive]
    Pattern { pattern: String, cause: String },
    #[error(
        "{0} holds no list of files. Write {{\"changed_files\": [...]}} there, or leave `result_json_path` out."
    )]
    Claim(PathBuf),
    #[error(
        "a {operation} is in progress, so the files hold more than the change, and nothing was done. {remedy}"
    )]
    #[non_exhaustive]
    Interrupted { operation: &'static str, remedy: String },
    #[error("the scope was not widened: {0}.")]
    Widen(String),
    #[error("there is nothing to repair. Run the check first, or describe the fault in `issue`.")]
    NothingToRepair,
    #[error(
        "{0} was not restored: it is no file that the change touches. Name one from `files_checked`."
    )]
    NotChanged(String),
    #[error("nothing was committed: {0}. Run `matrix_check` (`pitcrew check`) until it passes.")]
    NotPassed(&'static str),
    #[error(
        "nothing was committed: the pre-commit hook changed {0}, and that does not pass the check. `matrix_repair` (`pitcrew repair`) lists the findings."
    )]
    HookBrokeCheck(String),
    #[error("nothing was committed: the sandbox is not on its branch. Run `git switch {0}` there.")]
    WrongBranch(String),
    #[error(
        "nothing is committed yet. Pass a check, then call `matrix_commit` (`pitcrew commit`)."
    )]
    NoCommit,
    #[error("nothing was published: {0}. Check and commit again.")]
    Stale(&'static str),
    #[error(
        "a pull request is made from a ticket's branch. Name the `ticket`, or use the target `bundle`."
    )]
    NoTicket,
    #[error("there is no commit {0:?}. `pitcrew matrix timeline` lists them.")]
    UnknownCommit(String),
    #[error(
        "{0} has no patch to publish: another program made it, or its files in .matrix were changed. Check and commit a batch with pitcrew."
    )]
    NoPatch(String),
    #[error(
        "nothing was published to {0:?}: pitcrew has no client or account for MatrixHub or any other registry. The target `pr` opens a pull request, and `bundle` writes an archive that you can upload."
    )]
    Target(String),
    #[error(
        "{0:?} is no open finding, rule of one, or path. It may be waived already. `pitcrew allow` alone lists what is open."
    )]
    UnknownFinding(String),
    #[error(
        "a ticket is compared with its merge base, which cannot be set. `pitcrew sync` brings the base in, and `pitcrew do KEY --base REF` names another."
    )]
    TicketBaseline,
    #[error("the evidence was not taken: {0}.")]
    Evidence(String),
    #[error("the last check has no doubt {0:?}. Answer one by its id, which starts with `D-`.")]
    UnknownDoubt(String),
    #[error(
        "there is no verdict, since the test report {path} cannot be read: {cause}. Have the runner write it whole, and check again."
    )]
    #[non_exhaustive]
    Report { path: PathBuf, cause: String },
    #[error(
        "the parts cannot be joined: {0}. Run every shard of this commit with `--shard N/COUNT --part FILE`, and give `--join` all their files."
    )]
    Parts(String),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Sandbox(#[from] pitcrew_sandbox::Error),
    #[error(transparent)]
    Storage(#[from] pitcrew_storage::Error),
}

impl Error {
    /// A proof hands back the errors of the loop's own trials in a box. This unpacks them.
    pub(crate) fn from_proof(error: pitcrew_evidence::Error) -> Self {
        error.downcast().map_or_else(Self::Host, |own| *own)
    }
}
