//! Decides whether a ticket's newest commit may become a pull request.

use std::fmt;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template};
use pitcrew_evidence::Evidence;
use pitcrew_sandbox::{Sandbox, Snapshots};
use serde::Serialize;

use crate::error::Error;
use crate::ledger::Ledger;
use crate::location::LoopLocation;
use crate::publish::Published;
use crate::verdict::{Status, Verdict};
use crate::{change, history};

/// A commit that may become a pull request. It displays as the coder's summary and the evidence
/// for the pull request's text, in Markdown.
#[derive(Debug)]
#[non_exhaustive]
pub struct Proposal {
    /// The commit to push.
    pub git_commit: String,
    matrix_commit_id: String,
    verdict: Verdict,
    /// What the coder has said of each commit, the oldest first.
    summaries: Vec<String>,
}

impl Proposal {
    /// The reply to a publish, with the fields of `pull` among its own.
    pub fn published(self, dry_run: bool, message: String, pull: &impl Serialize) -> Published {
        Published::of_pull(self.matrix_commit_id, dry_run, message, pull)
    }
}

impl fmt::Display for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let context = context! { table => Evidence::markdown(&self.verdict.evidence), git_commit => &self.git_commit, summaries => &self.summaries, ..value(&self.verdict) };
        f.write_str(secret::redact(&render(template!("proposal.md"), context)).trim())
    }
}

pub(crate) fn of_newest_commit(
    location: &LoopLocation,
    ledger: &Ledger,
    wanted: Option<&str>,
) -> Result<Proposal, Error> {
    let sandbox = location.sandbox().ok_or(Error::NoTicket)?;
    let commit = ledger.commits.last().ok_or(Error::NoCommit)?;
    change::refuse_if_interrupted(location)?;
    let git_commit = location.snapshots.commit();
    let stale = |why| Err(Error::Stale(why));

    if wanted.map(str::trim).is_some_and(|id| !id.is_empty() && id != commit.manifest.commit_ref) {
        return stale("only the newest commit can become the pull request");
    }
    if !location.is_on_branch_of(sandbox)? {
        return stale("the sandbox is not on the ticket's branch");
    }
    if change::snapshot(location, ledger)? != commit.snapshot {
        return stale("files have changed since the last commit");
    }
    if !Evidence::is_about(&commit.record.evidence, &ledger.criteria) {
        return stale("the ticket's criteria have changed since the last commit");
    }
    let has_failed = |it: &Verdict| it.tree == commit.snapshot && it.status != Status::Passed;
    if ledger.verdict.as_ref().is_some_and(has_failed) {
        return stale("a later check of the same content has failed");
    }
    let Some(git_commit) = git_commit.filter(|_| location.is_committed(&commit.snapshot)) else {
        return stale("the branch is not at the last commit");
    };
    let verdict = commit.recorded_verdict(&location.store)?;
    // Once the branch has been merged, its base holds the commit itself.
    let base = change::base(location, ledger)?;
    if base != verdict.base && base != commit.snapshot {
        return stale("the base is not the one that was checked against");
    }
    if has_unwaived_secret_in_history(&location.snapshots, sandbox, &verdict)? {
        return stale("an earlier commit of the branch holds a credential");
    }
    let mut summaries = Vec::from_iter(ledger.commits.iter().filter_map(|it| it.summary.clone()));
    summaries.dedup();
    Ok(Proposal {
        git_commit,
        matrix_commit_id: commit.manifest.commit_ref.clone(),
        verdict,
        summaries,
    })
}

/// The check has looked for these too, but the same content may have been given other commits
/// since.
fn has_unwaived_secret_in_history(
    snapshots: &Snapshots,
    sandbox: &Sandbox,
    verdict: &Verdict,
) -> Result<bool, Error> {
    let waived = Vec::from_iter(verdict.waived.iter().map(|issue| issue.finding.clone()));
    Ok(history::secrets(snapshots, sandbox, &waived)?.iter().any(|it| !waived.contains(it)))
}
