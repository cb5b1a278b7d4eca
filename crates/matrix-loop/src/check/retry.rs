//! After a failing check, runs the tests that failed before anything else. If they still fail, that
//! is the verdict.
//!
//! A test may fail alone and pass in its suite. So a second check of the same files runs every command
//! whole, and so does a check that could pass through a waiver.

use std::cell::RefCell;
use std::path::PathBuf;

use pitcrew_agent_core::{RepoPath, rule_id};
use pitcrew_ecosystems::paths::is_source;
use pitcrew_ecosystems::{Files, commands};
use pitcrew_evidence::{ProofRequest, State, Trial, TrialRun, Trials, fail_again};

use super::examination::{CheckContext, Examination};
use crate::error::Error;
use crate::issue::Issue;
use crate::ledger::Ledger;
use crate::trials::HostTrials;
use crate::verdict::{CommandResult, Verdict};

/// [`Trials`] that keep what a person is shown of the first that fails.
struct ShownTrials<'a> {
    inner: HostTrials<'a>,
    shown: RefCell<Option<CommandResult>>,
}

/// Completes `found` if tests that blocked the last check fail again, and says whether they do.
pub(super) fn still_fails(
    context: CheckContext<'_>,
    ledger: &Ledger,
    found: &mut Examination,
) -> Result<bool, Error> {
    let CheckContext { location, host, contract, base, last } = context;
    let is_earlier_try = |it: &&Verdict| it.tree != found.tree && it.base == *base;
    let Some(verdict) = ledger.verdict.as_ref().filter(is_earlier_try) else { return Ok(false) };
    let blocked = verdict.commands.iter().find(|it| !it.failed_tests.is_empty());
    let Some(CommandResult { command, failed_tests, .. }) = blocked else { return Ok(false) };
    let Some((earlier_tree, earlier)) = last.run_to_retry(command) else { return Ok(false) };

    let paths = location.snapshots.files(&found.tree)?;
    let read = |path: &str| location.snapshots.read(&found.tree, path);
    // Any other file may have changed how the runner is started.
    let is_code = |path: &RepoPath| {
        is_source(path) && path.extension() != "sh" && !commands::is_manifest(path)
    };
    let is_worth_it = location.has_ticket()
        && location
            .snapshots
            .changes(&earlier_tree, &found.tree)
            .is_ok_and(|edits| edits.iter().all(|it| is_code(&it.path)))
        && contract.commands.contains(command)
        && verdict
            .evidence
            .iter()
            .map(|it| it.criterion)
            .eq(ledger.criteria.iter().map(|it| it.id))
        && commands::only_tests(&Files::new(&paths, &read), command)
        && (!contract.is_configured || host.trusts(command)?);
    if !is_worth_it {
        return Ok(false);
    }

    let tree = found.tree.clone();
    let trials = ShownTrials { inner: context.trials(&tree), shown: RefCell::default() };
    let again =
        fail_again(&ProofRequest::new(base, &tree), &trials, command, &earlier, failed_tests);
    let (Some(judged), Some(mut result)) = (again.map_err(Error::from_proof)?, trials.shown.take())
    else {
        return Ok(false);
    };
    let Some(issue) = judged.objection.clone().map(Issue::from) else { return Ok(false) };
    if ledger.exceptions.waives(&issue) {
        return Ok(false);
    }

    result.add(&judged);
    result.reason = Some(
        "only the tests that failed before were run, and a check with no edit runs all".to_owned(),
    );
    let result_of = |line: &String| match line == command {
        true => result.clone(),
        false => CommandResult::skipped(line, "the tests that failed before still fail"),
    };
    found.commands = contract.commands.iter().map(result_of).collect();
    found.evidence =
        verdict.evidence.iter().map(|it| it.after_retry(&tree, &judged.new_failures)).collect();
    let is_still_failing = |it: &&Issue| {
        let mut failing = found.evidence.iter().filter(|row| row.state == State::Failing);
        it.finding.rule == rule_id::EVIDENCE_FAILING
            && failing.any(|row| it.finding.message.starts_with(&format!("{} ", row.criterion)))
    };
    let about_criteria: Vec<_> = verdict.issues.iter().filter(is_still_failing).cloned().collect();
    found.issues.extend([issue].into_iter().chain(about_criteria));
    found.is_retry = true;
    Ok(true)
}

impl Trials for ShownTrials<'_> {
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, pitcrew_evidence::Error> {
        let (run, ran) = self.inner.execute(trial)?;
        if run.has_failed() {
            let result = || CommandResult::of_run(trial.command, &run, &ran, true);
            self.shown.borrow_mut().get_or_insert_with(result);
        }
        Ok(run)
    }

    fn trace_folder(&self) -> Result<PathBuf, pitcrew_evidence::Error> {
        self.inner.trace_folder()
    }
}
