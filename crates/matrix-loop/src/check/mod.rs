//! The verdict on a change.

mod claim;
mod command_result;
mod commands;
mod doubts;
mod fresh_clone;
mod hidden;
mod inspect;
mod named_evidence;
mod proof;
mod stored_runs;
mod verdict;

use std::collections::BTreeMap;
use std::path::PathBuf;

use pitcrew_agent_core::{ChangeSet, Finding, RepoPath, Severity, rule_id, text};
use pitcrew_evidence::{Doubt, Failure, Run, Untested};

pub(crate) use self::claim::relative;
pub(crate) use self::command_result::CommandResult;
pub(crate) use self::verdict::Issue;
pub use self::verdict::{Status, Verdict};
use crate::change::is_authored;
use crate::contract::Paths;
use crate::ledger::Widening;
use crate::store::{self, Batch, BatchStatus};
use crate::{BuildLoop, Contract, Error, Evidence, ids};

const MAX_WIDENED: usize = 200;
const MAX_REASON_CHARS: usize = 300;

/// What [`BuildLoop::check`] is told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckRequest {
    /// The batch's id or number, if not the newest.
    pub batch: Option<String>,
    /// The files that the coder says it changed.
    pub changed_files: Vec<String>,
    /// A JSON file that lists them instead.
    pub result_json_path: Option<PathBuf>,
    /// Files to take into scope.
    pub widen: Vec<String>,
    /// Why the goal needs them.
    pub reason: Option<String>,
    /// By criterion: the names of its tests, or an object with the `reason` why none can show it and the `steps` for a person.
    pub evidence: BTreeMap<String, serde_json::Value>,
    /// By the id of a doubt: why it is no fault. The reviewer sees that beside the doubt.
    pub answers: BTreeMap<String, String>,
}

/// All that was found out about one snapshot.
#[derive(Default)]
struct Examination {
    tree: String,
    change: ChangeSet,
    issues: Vec<Issue>,
    commands: Vec<CommandResult>,
    /// The run of each command that had something to check, in the order of `commands`.
    runs: Vec<(String, Run)>,
    /// What the sandbox had beyond the snapshot before they ran.
    local_files: Vec<RepoPath>,
    /// Their runs in a clean copy, if those were needed.
    fresh_runs: Vec<(String, Run)>,
    evidence: Vec<Evidence>,
    doubts: Vec<Doubt>,
    untested: Vec<Untested>,
    mutants_tried: usize,
    known_failures: Vec<Failure>,
    flaky_tests: Vec<Failure>,
    warnings: Vec<String>,
}

impl BuildLoop<'_> {
    /// Judges the present content against a batch's contract.
    pub fn check(&mut self, request: &CheckRequest) -> Result<Verdict, Error> {
        let (batch, contract) = self.resume(request.batch.as_deref())?;
        self.require_one_change()?;
        let base = self.base()?;
        let claimed = self.claimed(request, &base)?;
        self.widen(&request.widen, request.reason.as_deref(), &contract)?;
        self.claim(&request.evidence)?;
        self.answer(&request.answers)?;
        if self.ticket.is_some() {
            // A check that ends in an error must not leave an earlier pass standing.
            self.ledger.verdict.take_if(|verdict| verdict.status == Status::Passed);
            self.save()?;
        }

        // A command may update a lockfile or a snapshot. Then the verdict is on what it has left.
        let mut found = self.examine(&contract, &base, self.snapshot()?)?;
        if let Some((tree, _)) = self.disturbance(&mut found)? {
            found = self.examine(&contract, &base, tree)?;
            let restless = self.disturbance(&mut found)?.into_iter().flat_map(|(_, paths)| paths);
            let remedy = "Have the commands leave it alone or git ignore it, and edit nothing during a check.";
            let finding = |path| {
                Finding::new(
                    rule_id::CHANGED_DURING_CHECK,
                    "The file changed while the commands ran.",
                    remedy,
                )
                .at(&path, None)
            };
            found.issues.extend(restless.map(|path| Issue::new(finding(path), "")));
        }

        self.add_proof(&contract, &base, &mut found)?;
        self.excuse_built_code(&mut found)?;
        self.require_fresh_clone(&contract, &base, &mut found)?;
        self.settle_doubts(&contract, &mut found);
        let mut verdict = self.verdict(&batch, base, found, claimed);
        if let Some(key) =
            self.key().filter(|_| self.host.checks().is_some_and(|it| it != contract.commands))
        {
            verdict.warnings.push(format!(
                "`checks` has changed since the plan. `do {key}` again takes that up"
            ));
        }
        self.ledger.runs.retain(|snapshot, _| *snapshot == verdict.tree);
        if verdict.status == Status::Passed {
            self.ledger.rounds.clear();
        }
        (self.ledger.verdict, self.ledger.is_answered) = (Some(verdict.clone()), false);
        self.report(batch, &verdict)?;
        self.save()?;
        Ok(verdict)
    }

    /// Takes one file into scope, as a check's `widen` does.
    pub fn widen_to(&mut self, path: &str, reason: &str) -> Result<(), Error> {
        let (_, contract) = self.resume(None)?;
        self.widen(&[path.to_owned()], Some(reason), &contract)?;
        self.save()
    }

    fn examine(
        &mut self,
        contract: &Contract,
        base: &str,
        tree: String,
    ) -> Result<Examination, Error> {
        let change = self.snapshots.changes(base, &tree)?;
        let mut found = Examination {
            issues: self.inspect(contract, base, &tree, &change)?,
            tree,
            change,
            ..Examination::default()
        };
        let excuse = self.excuse(&found);
        if excuse.is_none() {
            found.local_files = self.local_files(&found.tree)?;
        }
        self.run_commands(contract, base, &mut found, excuse)?;
        Ok(found)
    }

    /// Why no command is to be run, if so.
    fn excuse(&self, found: &Examination) -> Option<&'static str> {
        let rejects =
            |issue: &Issue| issue.finding.severity == Severity::Critical && !self.is_waived(issue);
        match () {
            () if found.issues.iter().any(rejects) => Some("the change is rejected"),
            () if found.change.is_empty() => Some("nothing has changed"),
            () => None,
        }
    }

    /// The content after the commands ran in a sandbox, and the files that differ, by-products aside.
    fn disturbance(
        &mut self,
        found: &mut Examination,
    ) -> Result<Option<(String, Vec<RepoPath>)>, Error> {
        if self.ticket.is_none() || !found.commands.iter().any(CommandResult::has_just_run) {
            return Ok(None);
        }
        let after = self.snapshot()?;
        let (new, edited): (Vec<_>, Vec<_>) = (self.snapshots.changes(&found.tree, &after)?)
            .into_iter()
            .partition(|file| file.before.is_none() && !is_authored(&file.path));
        let new: Vec<_> = new.into_iter().map(|file| file.path).collect();
        if !new.iter().all(|file| self.is_made_by_commands(file)) {
            self.run_in_fresh_clone(found, &new)?;
        }

        let mut disturbed: Vec<_> = edited.into_iter().map(|file| file.path).collect();
        for file in new {
            match self.snapshots.bytes(&after, file.as_str()) {
                Some(content) if self.is_made_by_commands(&file) => {
                    self.ledger.by_products.insert(file.to_string(), ids::sha256(content));
                }
                _ => disturbed.push(file),
            }
        }
        Ok(if disturbed.is_empty() { None } else { Some((self.snapshot()?, disturbed)) })
    }

    fn widen(
        &mut self,
        paths: &[String],
        reason: Option<&str>,
        contract: &Contract,
    ) -> Result<(), Error> {
        let reason =
            text::one_line(&pitcrew_agent_core::secret::redact(reason.unwrap_or_default()));
        let refuse = |why: String| Err(Error::Widen(why));
        for given in paths {
            let by_person = format!(
                "A person can open it with `pitcrew allow {}`",
                self.key().into_iter().chain([given.clone()]).collect::<Vec<_>>().join(" ")
            );
            let path = match relative(self.path(), given) {
                _ if reason.is_empty() => {
                    return refuse("say in `reason` why the goal needs it".to_owned());
                }
                _ if contract.is_bundle => {
                    return refuse(format!("a bundle's scope is fixed. {by_person}"));
                }
                _ if self.ledger.exceptions.widened.len() >= MAX_WIDENED => {
                    return refuse(format!(
                        "it takes at most {MAX_WIDENED} more files. {by_person}"
                    ));
                }
                Some(path)
                    if !self.path().join(&path).is_dir() && !path.as_str().contains(['*', '?']) =>
                {
                    path.to_string()
                }
                _ => {
                    return refuse(format!(
                        "{given:?} is not one file of the project. Name each file"
                    ));
                }
            };
            if Paths::in_any_case(&contract.forbidden)?.contains(&path) {
                return refuse(format!("{path} is forbidden. {by_person}"));
            }
            let widened = &mut self.ledger.exceptions.widened;
            widened.retain(|earlier| earlier.path != path);
            widened.push(Widening {
                path,
                reason: text::clip(&reason, MAX_REASON_CHARS).into_owned(),
            });
        }
        Ok(())
    }

    pub(crate) fn is_waived(&self, issue: &Issue) -> bool {
        self.ledger.exceptions.waived.contains_key(&issue.id)
    }

    /// Tells the store. A committed batch that is only looked at again stays as it is.
    fn report(&self, mut batch: Batch, verdict: &Verdict) -> Result<(), Error> {
        let is_as_committed =
            self.ledger.commits.last().is_some_and(|commit| commit.snapshot == verdict.tree);
        if batch.status == BatchStatus::Committed
            && (is_as_committed || verdict.files_checked.is_empty())
        {
            return Ok(());
        }
        let mut project = self.store.project()?;
        batch.status = verdict.status.into();
        project.last_failing_batch = (verdict.status != Status::Passed).then_some(batch.ordinal);
        self.store
            .write(&batch.file("validation.json"), &verdict.validation(&project.blueprint_id))?;
        self.store.write(&batch.file("batch.json"), &batch)?;
        self.store.write(store::PROJECT, &project)
    }
}
