//! What the loop knows of a ticket's change, for those who review it.

use std::fmt;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Finding, secret, template};
use serde::{Deserialize, Serialize};

use crate::ledger::Commit;
use crate::{BuildLoop, CheckRequest, Doubt, Error, Evidence, Published, Status, Verdict};

/// A check's findings on one content.
#[derive(Debug)]
#[non_exhaustive]
pub struct Standing {
    /// For each criterion.
    pub evidence: Vec<Evidence>,
    /// What is suspicious, each with the coder's answer if there is one.
    pub doubts: Vec<Doubt>,
    /// What is open.
    pub findings: Vec<Finding>,
    /// What a person has let through.
    pub waived: Vec<Finding>,
}

/// A commit that may become a pull request. It displays as what that says of the evidence, in Markdown.
#[derive(Debug)]
#[non_exhaustive]
pub struct Proposal {
    /// The commit to push.
    pub git_commit: String,
    matrix_commit_id: String,
    verdict: Verdict,
}

#[derive(Deserialize)]
struct Report {
    check: Verdict,
}

impl BuildLoop<'_> {
    /// The snapshots that the change lies between.
    pub fn span(&self) -> Result<[String; 2], Error> {
        self.require_one_change()?;
        Ok([self.base()?, self.snapshot()?])
    }

    /// The last check, if it was of `tree`. Else a new one, if that `may_run` and the sandbox holds `tree`.
    pub fn standing(&mut self, tree: &str, may_run: bool) -> Result<Option<Standing>, Error> {
        let is_about = |verdict: &Verdict| {
            verdict.tree == tree && Evidence::is_about(&verdict.evidence, &self.ledger.criteria)
        };
        let verdict = match self.ledger.verdict.clone().filter(is_about) {
            Some(verdict) => verdict,
            None if may_run && self.store.exists() && self.snapshot()? == tree => {
                self.check(&CheckRequest::default())?
            }
            None => return Ok(None),
        };
        let (waived, open): (Vec<_>, Vec<_>) =
            verdict.issues.into_iter().chain(verdict.waived).partition(|it| self.is_waived(it));
        let [findings, waived] =
            [open, waived].map(|issues| issues.into_iter().map(|it| it.finding).collect());
        Ok(Some(Standing { evidence: verdict.evidence, doubts: verdict.doubts, findings, waived }))
    }

    /// The newest commit, if the sandbox holds exactly that and its evidence is about the criteria as they are.
    pub fn proposal(&self, wanted: Option<&str>) -> Result<Proposal, Error> {
        let ticket = self.ticket.as_ref().ok_or(Error::NoTicket)?;
        let commit = self.ledger.commits.last().ok_or(Error::NoCommit)?;
        self.require_one_change()?;
        let has_failed_since =
            |it: &Verdict| it.tree == commit.snapshot && it.status != Status::Passed;
        Err(Error::Stale(match self.snapshots.commit() {
            _ if wanted.is_some_and(|id| {
                !id.trim().is_empty() && id.trim() != commit.manifest.commit_ref
            }) =>
            {
                "only the newest commit can become the pull request"
            }
            _ if self.snapshots.tree().facts()?.branch.as_ref() != Some(&ticket.sandbox.branch) => {
                "the sandbox is not on the ticket's branch"
            }
            _ if self.snapshot()? != commit.snapshot => "files have changed since the last commit",
            _ if !Evidence::is_about(&commit.record.evidence, &self.ledger.criteria) => {
                "the ticket's criteria have changed since the last commit"
            }
            _ if self.ledger.verdict.as_ref().is_some_and(has_failed_since) => {
                "a later check of the same content has failed"
            }
            Some(git_commit) if self.snapshots.head().as_ref() == Some(&commit.snapshot) => {
                let check = self.recorded_check(commit)?;
                if check.base != self.base()? && self.base()? != commit.snapshot {
                    return Err(Error::Stale("the base is not the one that was checked against"));
                }
                self.refuse_buried_secrets(&check)?;
                return Ok(Proposal {
                    git_commit,
                    matrix_commit_id: commit.manifest.commit_ref.clone(),
                    verdict: check,
                });
            }
            _ => "the branch is not at the last commit",
        }))
    }

    /// The check that `commit` rests on.
    pub(crate) fn recorded_check(&self, commit: &Commit) -> Result<Verdict, Error> {
        let Report { check } = self.store.read(&commit.manifest.companion("reports", "json"))?;
        Ok(check)
    }

    /// The same content may have been given another history since it was checked.
    fn refuse_buried_secrets(&self, check: &Verdict) -> Result<(), Error> {
        let known = Vec::from_iter(check.waived.iter().map(|issue| issue.finding.clone()));
        match self.buried(&known)?.iter().all(|finding| known.contains(finding)) {
            true => Ok(()),
            false => Err(Error::Stale("an earlier commit of the branch holds a credential")),
        }
    }
}

impl Proposal {
    /// The reply to a publish, with the fields of `pull` among its own.
    pub fn published(self, dry_run: bool, message: String, pull: &impl Serialize) -> Published {
        Published::of_pull(self.matrix_commit_id, dry_run, message, pull)
    }
}

impl fmt::Display for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let context = context! { table => Evidence::markdown(&self.verdict.evidence), git_commit => &self.git_commit, ..value(&self.verdict) };
        f.write_str(secret::redact(&render(template!("proposal.md"), context)).trim())
    }
}
