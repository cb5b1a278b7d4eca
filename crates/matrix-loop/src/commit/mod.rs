//! Recording a change that has passed.

use std::path::PathBuf;

use pitcrew_agent_core::{displayed_by, secret, text};
use serde::Serialize;
use serde_json::json;

use crate::coder::Coder;
use crate::ledger::{Commit, Exceptions};
use crate::store::{self, Batch, BatchStatus, Manifest, Record};
use crate::{BuildLoop, Contract, Error, Evidence, Status, Verdict, ids};

const MAX_NAME_CHARS: usize = 200;
const MAX_MESSAGE_CHARS: usize = 10_000;

/// What [`BuildLoop::commit`] records besides the change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CommitRequest {
    /// The batch's id or number, if not the newest.
    pub batch: Option<String>,
    /// The coding program.
    pub coder: Option<String>,
    /// Who served its model.
    pub provider: Option<String>,
    /// That model.
    pub model: Option<String>,
    /// For a ticket's git commit, in place of its key and title.
    pub message: Option<String>,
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
    /// Git's id for it, or else Matrix Builder's.
    pub fn id(&self) -> &str {
        self.git_commit.as_ref().unwrap_or(&self.matrix_commit_id)
    }
}

impl BuildLoop<'_> {
    /// Commits exactly what passed the last check. The same content again gives the same commit.
    pub fn commit(&mut self, request: &CommitRequest) -> Result<Committed, Error> {
        let (mut batch, contract) = self.resume(request.batch.as_deref())?;
        self.require_one_change()?;
        let now = self.snapshot()?;
        let is_in_git = self.ticket.is_none() || self.snapshots.head().as_ref() == Some(&now);
        let earlier = self
            .ledger
            .commits
            .last()
            .filter(|it| it.snapshot == now && it.record.batch == batch.batch_id && is_in_git)
            .filter(|it| Evidence::is_about(&it.record.evidence, &self.ledger.criteria))
            .filter(|it| !self.is_checked_on_other_base(it))
            .cloned();
        let already_committed = earlier.is_some();
        let mut warnings = Vec::new();
        let Commit { manifest, record, .. } = match earlier {
            Some(commit) => commit,
            None => self.make_commit(request, &batch, &contract, now, &mut warnings)?,
        };

        // The ledger has the commit, so a call that is cut short here is finished by the next.
        let mut project = self.store.project()?;
        self.store.write(&manifest.file(), &manifest)?;
        self.store.write(&manifest.companion("commits", "json"), &record)?;
        (batch.status, batch.commit_ref) =
            (BatchStatus::Committed, Some(manifest.commit_ref.clone()));
        self.store.write(&batch.file("batch.json"), &batch)?;
        if project.next_commit_no <= manifest.commit_no {
            (project.next_commit_no, project.current_commit_ref) =
                (manifest.commit_no.saturating_add(1), batch.commit_ref);
            project.last_failing_batch = None;
            self.store.write(store::PROJECT, &project)?;
        }
        self.save()?;
        Ok(Committed {
            status: "ok",
            commit_path: self.store.path(&manifest.companion("commits", "json")),
            matrix_commit_id: record.matrix_commit_id,
            files_changed: record.files_changed,
            batch_id: record.batch,
            ticket: self.key(),
            git_commit: record.git_commit,
            already_committed,
            warnings,
            next_tool: "matrix_publish",
        })
    }

    /// Whether a ticket's base has changed since `commit`, and its content has been checked against the new one.
    fn is_checked_on_other_base(&self, commit: &Commit) -> bool {
        let checked = self.ledger.verdict.as_ref().filter(|it| it.tree == commit.snapshot);
        let recorded = self.recorded_check(commit).ok().filter(|_| self.ticket.is_some());
        checked.zip(recorded).is_some_and(|(now, then)| now.base != then.base)
    }

    fn make_commit(
        &mut self,
        request: &CommitRequest,
        batch: &Batch,
        contract: &Contract,
        mut now: String,
        warnings: &mut Vec<String>,
    ) -> Result<Commit, Error> {
        let mut verdict = self.pass(batch, contract, &now)?;
        self.require_ticket_branch()?;
        if self.ticket.is_some() && self.snapshots.head().as_ref() != Some(&now) {
            now = self.pass_pre_commit(batch, now, warnings)?;
            verdict = self.pass(batch, contract, &now)?;
        }
        let git_commit =
            self.commit_to_git(request.message.as_deref(), batch, &verdict, warnings)?;

        let project = self.store.project()?;
        let taken = self
            .store
            .manifests()?
            .into_iter()
            .chain(self.ledger.commits.iter().map(|it| it.manifest.clone()));
        let commit_no =
            taken.map(|it| it.commit_no.saturating_add(1)).fold(project.next_commit_no, u32::max);
        let tree_hash = ids::tree(&verdict.files_checked);
        let manifest = Manifest {
            batch_ref: batch.batch_id.clone(),
            changed: verdict.files_checked.clone(),
            commit_no,
            commit_ref: ids::commit(&project.project_id, commit_no, &tree_hash),
            parent_commit_ref: project.current_commit_ref,
            summary: batch.title.clone(),
            tree_hash,
            validation_status: "approved".to_owned(),
        };
        let name = |name: &Option<String>| {
            name.as_ref().map(|it| {
                text::clip(&text::one_line(&secret::redact(it)), MAX_NAME_CHARS).into_owned()
            })
        };
        let record = Record {
            matrix_commit_id: manifest.commit_ref.clone(),
            commit_no,
            batch: batch.batch_id.clone(),
            batch_number: batch.ordinal,
            status: manifest.validation_status.clone(),
            coder: Coder::named(request.coder.as_deref()).id,
            provider: name(&request.provider),
            model: name(&request.model),
            files_changed: manifest.changed.clone(),
            tree_hash: manifest.tree_hash.clone(),
            created_at: jiff::Timestamp::now().strftime("%FT%T%.6f+00:00").to_string(),
            git_commit,
            evidence: verdict.evidence.clone(),
        };

        let (patch, report) =
            (manifest.companion("patches", "patch"), manifest.companion("reports", "json"));
        self.store.write_file(&patch, "")?;
        self.snapshots.write_patch(&verdict.base, &now, &self.store.path(&patch))?;
        self.store
            .write(&report, &json!({"version": 1, "contract": contract, "check": verdict}))?;
        let digest = |name: String| Ok((name.clone(), ids::sha256(self.store.bytes(&name)?)));
        let digests = [patch, report].into_iter().map(digest).collect::<Result<_, Error>>()?;

        let commit = Commit { snapshot: now.clone(), manifest, record, digests };
        self.ledger.commits.push(commit.clone());
        if self.ticket.is_none() {
            self.move_baseline(now)?;
            (self.ledger.exceptions, self.ledger.verdict) = (Exceptions::default(), None);
        }
        self.remove_helpers(&commit.snapshot)?;
        self.save()?;
        Ok(commit)
    }

    /// The verdict that lets `now` be committed.
    fn pass(&self, batch: &Batch, contract: &Contract, now: &str) -> Result<Verdict, Error> {
        let verdict =
            self.ledger.verdict.as_ref().filter(|verdict| verdict.batch_id == batch.batch_id);
        Err(Error::NotPassed(match verdict {
            None => "this batch has no check on record",
            Some(verdict) if verdict.status == Status::Rejected => {
                "the last check rejected the change"
            }
            Some(verdict) if verdict.status != Status::Passed => "the last check asked for repairs",
            Some(verdict) if verdict.tree != now => {
                "the verdict is stale, as files have changed since the check"
            }
            Some(verdict) if !Evidence::is_about(&verdict.evidence, &self.ledger.criteria) => {
                "the evidence is stale, since the ticket's criteria have changed"
            }
            Some(verdict) if verdict.base != self.base()? => "the base has moved since the check",
            Some(_) if self.tampering(contract)?.iter().any(|it| !self.is_waived(it)) => {
                "the store or the settings were edited"
            }
            Some(verdict) => return Ok(verdict.clone()),
        }))
    }

    fn require_ticket_branch(&self) -> Result<(), Error> {
        let Some(ticket) = &self.ticket else { return Ok(()) };
        if self.snapshots.tree().facts()?.branch.as_ref() == Some(&ticket.sandbox.branch) {
            Ok(())
        } else {
            Err(Error::WrongBranch(ticket.sandbox.branch.clone()))
        }
    }

    fn commit_to_git(
        &self,
        message: Option<&str>,
        batch: &Batch,
        verdict: &Verdict,
        warnings: &mut Vec<String>,
    ) -> Result<Option<String>, Error> {
        let Some(ticket) = &self.ticket else { return Ok(None) };
        let is_committed = || self.snapshots.head().as_ref() == Some(&verdict.tree);
        self.snapshots.stage(&verdict.tree)?;
        if !is_committed() {
            let usual = format!("{}: {}", ticket.key, batch.title);
            let message = message.map(str::trim).filter(|it| !it.is_empty()).unwrap_or(&usual);
            let message = text::clip(message, MAX_MESSAGE_CHARS);
            match self.host.commit_and_warn(&secret::redact(&message)) {
                Ok(said) => warnings.extend(said),
                // The git of a call that was killed may have got there first.
                Err(_) if is_committed() => {}
                Err(refusal) => return Err(refusal.into()),
            }
            warnings.dedup();
        }
        if is_committed() {
            Ok(self.snapshots.commit())
        } else {
            Err(Error::NotPassed(
                "another program staged files meanwhile, so git's commit has no Matrix record",
            ))
        }
    }
}
