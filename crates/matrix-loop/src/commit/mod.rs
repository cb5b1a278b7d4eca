//! The `commit` step, which records a change that has passed.
//!
//! 1. A snapshot is taken. If the last commit of this batch has exactly that content, it is given
//!    again, so a call can be repeated safely.
//! 2. The last verdict must be a pass of that very snapshot, for the present criteria and the
//!    present base, and the store must not have been edited since. No command is run for this:
//!    the ids of the trees are compared.
//! 3. With a ticket, the repository's pre-commit hook runs. Whatever it changes is checked again,
//!    so that nothing is committed that has not passed.
//! 4. With a ticket, the snapshot itself is staged, and the host commits it. A file that is saved
//!    meanwhile is therefore not in the commit. Named evidence goes into the message's trailers.
//! 5. The patch and the report are written, and the ledger takes the commit with their digests.
//!    With no ticket the snapshot becomes the baseline of the next change.
//! 6. The store's own files are written last, from the ledger. If a call is cut short there, the
//!    next one finds the commit in step 1, and finishes it.

mod pre_commit;
mod records;

use std::path::PathBuf;

use pitcrew_agent_core::{TreeId, displayed_by, secret, text};
use pitcrew_evidence::Evidence;
use serde::Serialize;

use self::records::Author;
use crate::contract::Contract;
use crate::error::Error;
use crate::exceptions::Exceptions;
use crate::host::Host;
use crate::ledger::{Ledger, LedgerCommit};
use crate::location::{LoopLocation, TicketSandbox};
use crate::store::Batch;
use crate::verdict::{Status, Verdict};
use crate::{change, helper_file, resume, tampering, trailers};

const MAX_MESSAGE_CHARS: usize = 10_000;
const MAX_SUMMARY_CHARS: usize = 2000;

/// What a commit records besides the change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CommitRequest {
    /// The batch's id or number, if not the newest.
    pub batch: Option<String>,
    /// The coding program.
    pub coder: Option<String>,
    /// The provider of the coder's model.
    pub provider: Option<String>,
    /// The name of the coder's model.
    pub model: Option<String>,
    /// The message of a ticket's git commit, in place of its key and title.
    pub message: Option<String>,
    /// What the coder has changed and why, for the pull request. Without it, `message` is taken.
    pub summary: Option<String>,
}

impl CommitRequest {
    fn summary(&self) -> Option<String> {
        let mut given = [&self.summary, &self.message].into_iter().flatten().map(|it| it.trim());
        Some(
            text::clip(&secret::redact(given.find(|it| !it.is_empty())?), MAX_SUMMARY_CHARS)
                .into_owned(),
        )
    }
}

/// A Matrix commit.
#[derive(Debug, Serialize)]
pub struct Committed {
    status: &'static str,
    matrix_commit_id: String,
    commit_path: PathBuf,
    files_changed: Vec<String>,
    batch_id: String,
    ticket: Option<String>,
    git_commit: Option<String>,
    /// Whether an earlier call made it.
    already_committed: bool,
    /// What the repository's hooks changed, and which of them did not run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    next_tool: &'static str,
}

displayed_by!(Committed, "committed.txt");

impl Committed {
    /// The id of the git commit, or else that of the Matrix commit.
    pub fn id(&self) -> &str {
        self.git_commit.as_ref().unwrap_or(&self.matrix_commit_id)
    }
}

pub(crate) fn run(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    request: &CommitRequest,
) -> Result<Committed, Error> {
    let (batch, contract) = resume::batch(location, ledger, host, request.batch.as_deref())?;
    change::refuse_if_interrupted(location)?;
    let now = change::snapshot(location, ledger)?;
    let mut earlier = same_commit(location, ledger, &batch, &now).cloned();
    // The same content is committed again only to record other evidence for it.
    let has_other_evidence = |commit: &LedgerCommit| {
        ledger.verdict.as_ref().is_some_and(|it| it.evidence != commit.record.evidence)
    };
    if earlier.as_ref().is_some_and(has_other_evidence)
        && !needed_trailers(location, ledger)?.is_empty()
    {
        earlier = None;
    }
    let already_committed = earlier.is_some();
    let (commit, warnings) = match earlier {
        Some(commit) => (commit, Vec::new()),
        None => make_commit(location, ledger, host, request, &batch, &contract, now)?,
    };

    if let Some((newest, summary)) = ledger.commits.last_mut().zip(request.summary()) {
        newest.summary = Some(summary);
    }

    records::write_to_store(&location.store, &commit, batch)?;
    ledger.save(location)?;
    let LedgerCommit { manifest, record, .. } = commit;
    Ok(Committed {
        status: "ok",
        commit_path: location.store.path(&manifest.companion("commits", "json")),
        matrix_commit_id: record.matrix_commit_id,
        files_changed: record.files_changed,
        batch_id: record.batch,
        ticket: location.key(),
        git_commit: record.git_commit,
        already_committed,
        warnings,
        next_tool: "matrix_publish",
    })
}

/// The last commit, if committing `now` for `batch` would only repeat it.
fn same_commit<'a>(
    location: &LoopLocation,
    ledger: &'a Ledger,
    batch: &Batch,
    now: &TreeId,
) -> Option<&'a LedgerCommit> {
    let commit = ledger.commits.last()?;
    let was_checked_on_other_base = || {
        let checked = ledger.verdict.as_ref().filter(|it| it.tree == *now);
        let recorded = commit.recorded_verdict(&location.store).ok();
        checked.zip(recorded).is_some_and(|(checked, recorded)| checked.base != recorded.base)
    };
    let is_same = commit.snapshot == *now
        && commit.record.batch == batch.batch_id
        && Evidence::is_about(&commit.record.evidence, &ledger.criteria)
        && (!location.has_ticket() || location.is_committed(now) && !was_checked_on_other_base());
    is_same.then_some(commit)
}

/// Commits `now`, and gives the warnings about the repository's hooks too.
fn make_commit(
    location: &LoopLocation,
    ledger: &mut Ledger,
    host: &dyn Host,
    request: &CommitRequest,
    batch: &Batch,
    contract: &Contract,
    now: TreeId,
) -> Result<(LedgerCommit, Vec<String>), Error> {
    let mut verdict = require_pass(location, ledger, batch, contract, &now)?;
    let mut warnings = Vec::new();
    let mut git_commit = None;
    if let Some(TicketSandbox { key, sandbox }) = &location.ticket {
        if !location.is_on_branch_of(sandbox)? {
            return Err(Error::WrongBranch(sandbox.branch.clone()));
        }
        if !location.is_committed(&now) {
            let hooked = pre_commit::run(location, ledger, host, batch, now, &mut warnings)?;
            verdict = require_pass(location, ledger, batch, contract, &hooked)?;
        }
        let usual = format!("{key}: {}", batch.title);
        let given = request.message.as_deref().map(str::trim).filter(|it| !it.is_empty());
        let message = given.unwrap_or(&usual);
        let trailers = needed_trailers(location, ledger)?;
        git_commit =
            commit_to_git(location, host, &verdict.tree, message, &trailers, &mut warnings)?;
    }

    let author = Author::new(
        request.coder.as_deref(),
        request.provider.as_deref(),
        request.model.as_deref(),
    );
    let commit =
        records::create(location, &ledger.commits, batch, contract, &verdict, author, git_commit)?;
    ledger.commits.push(commit.clone());
    if !location.has_ticket() {
        change::move_baseline(&location.snapshots, ledger, verdict.tree)?;
        ledger.exceptions = Exceptions::default();
        ledger.verdict = None;
    }
    helper_file::remove_all(&location.snapshots, &ledger.blocks, &commit.snapshot)?;
    ledger.save(location)?;
    Ok((commit, warnings))
}

/// The verdict that lets `now` be committed. The error says why there is none.
fn require_pass(
    location: &LoopLocation,
    ledger: &Ledger,
    batch: &Batch,
    contract: &Contract,
    now: &TreeId,
) -> Result<Verdict, Error> {
    let verdict = ledger.verdict.as_ref().filter(|verdict| verdict.batch_id == batch.batch_id);
    Err(Error::NotPassed(match verdict {
        None => "no check is on record",
        Some(verdict) if verdict.status == Status::Rejected => "the last check rejected the change",
        Some(verdict) if verdict.status != Status::Passed => "the last check asked for repairs",
        Some(verdict) if verdict.tree != *now => {
            "the verdict is stale, as files have changed since the check"
        }
        Some(verdict) if !Evidence::is_about(&verdict.evidence, &ledger.criteria) => {
            "the evidence is stale, since the ticket's criteria have changed"
        }
        Some(verdict) if verdict.base != change::base(location, ledger)? => {
            "the base has moved since the check"
        }
        Some(_)
            if tampering::find(location, ledger, contract)?
                .iter()
                .any(|it| !ledger.exceptions.waives(it)) =>
        {
            "the store or the settings were edited"
        }
        Some(verdict) => return Ok(verdict.clone()),
    }))
}

/// The trailers that a ticket's branch lacks for `verify` to find the evidence that was named.
fn needed_trailers(location: &LoopLocation, ledger: &Ledger) -> Result<Vec<String>, Error> {
    let snapshots = &location.snapshots;
    let Some((TicketSandbox { key, sandbox }, head)) =
        location.ticket.as_ref().zip(snapshots.commit())
    else {
        return Ok(Vec::new());
    };
    let fork = snapshots.fork_commit(sandbox)?;
    Ok(trailers::needed(key, &ledger.criteria, &ledger.claims, &snapshots.messages(&fork, &head)?))
}

/// Has the host commit exactly `tree`, unless the branch holds it already and needs no `trailers`.
/// Gives the commit's id.
fn commit_to_git(
    location: &LoopLocation,
    host: &dyn Host,
    tree: &TreeId,
    message: &str,
    trailers: &[String],
    warnings: &mut Vec<String>,
) -> Result<Option<String>, Error> {
    location.snapshots.stage(tree)?;
    let message = trailers::appended(&text::clip(message, MAX_MESSAGE_CHARS), trailers);
    let message = secret::redact(&message);
    if location.is_committed(tree) && !trailers.is_empty() {
        warnings.extend(host.commit_empty(&message)?);
    }
    if !location.is_committed(tree) {
        match host.commit_and_warn(&message) {
            Ok(said) => warnings.extend(said),
            // An earlier call that was killed may have left a git running, which has made the
            // commit.
            Err(_) if location.is_committed(tree) => {}
            Err(refusal) => return Err(refusal.into()),
        }
        warnings.dedup();
    }
    if location.is_committed(tree) {
        Ok(location.snapshots.commit())
    } else {
        Err(Error::NotPassed(
            "another program staged files meanwhile, so git's commit is not the one that passed the check",
        ))
    }
}
