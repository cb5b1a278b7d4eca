//! Turns what a check has found into its verdict, and tells the store.

use std::collections::BTreeSet;

use pitcrew_agent_core::Severity;

use super::examination::{CheckContext, Examination};
use super::listed_files;
use crate::error::Error;
use crate::issue::Issue;
use crate::ledger::{Ledger, LedgerCommit};
use crate::store::{self, Batch, BatchStatus, Store};
use crate::verdict::{Status, Verdict};

/// What each doubt takes off the score of 100.
const DOUBT_COST: usize = 10;

/// The verdict on all that was `found`. `listed` are the files that the coder says it changed.
pub(super) fn verdict(
    context: CheckContext<'_>,
    ledger: &Ledger,
    batch: &Batch,
    mut found: Examination,
    listed: &BTreeSet<String>,
) -> Verdict {
    let CheckContext { location, host, contract, base } = context;
    if let Some(key) = location.key()
        && host.checks().is_some_and(|it| it != contract.commands)
    {
        let warning =
            format!("`checks` has changed since the plan. `do {key}` again takes that up");
        found.warnings.push(warning);
    }
    let exceptions = &ledger.exceptions;
    let (mut waived, mut issues): (Vec<_>, Vec<_>) =
        found.issues.into_iter().partition(|issue| exceptions.waives(issue));
    waived.iter_mut().for_each(|issue| issue.reason.clone_from(&exceptions.waived[&issue.id]));
    issues.sort_by_key(|issue| issue.finding.severity);
    let (status, exit_code, next_tool) = match issues.first().map(|issue| issue.finding.severity) {
        None => (Status::Passed, 0, "matrix_commit"),
        Some(Severity::Critical) => (Status::Rejected, 2, "matrix_repair"),
        Some(_) => (Status::NeedsRepair, 1, "matrix_repair"),
    };
    let cost = |issue: &Issue| if issue.finding.severity == Severity::Critical { 40 } else { 20 };
    let changed: BTreeSet<String> =
        found.change.iter().flat_map(|file| file.paths().map(ToString::to_string)).collect();
    let is_left_out =
        |path: &&String| !changed.contains(*path) && location.path().join(path).exists();
    let left_out = ledger.by_products.keys().filter(is_left_out).cloned().collect();
    let files_checked = Vec::from_iter(changed);
    Verdict {
        status,
        exit_code,
        score: 100_usize.saturating_sub(
            issues.iter().map(cost).sum::<usize>() + DOUBT_COST * found.doubts.len(),
        ),
        issues,
        claim: listed_files::compare(ledger, listed, &files_checked),
        files_checked,
        next_tool: next_tool.to_owned(),
        batch_id: batch.batch_id.clone(),
        batch_number: batch.ordinal,
        ticket: location.key(),
        path: location.path().to_owned(),
        commit: location.snapshots.commit(),
        tree: found.tree,
        base: base.clone(),
        commands: found.commands,
        doubts: found.doubts,
        untested: found.untested,
        mutants_tried: found.mutants_tried,
        known_failures: found.known_failures,
        flaky_tests: found.flaky_tests,
        evidence: found.evidence,
        widened: exceptions.widened.clone(),
        lifted: exceptions.lifted.clone(),
        waived,
        left_out,
        base_moved: None,
        warnings: found.warnings,
    }
}

/// Writes the verdict in Matrix Builder's format. A committed batch stays as it is if nothing has
/// changed since its commit.
pub(super) fn write_to_store(
    store: &Store,
    last_commit: Option<&LedgerCommit>,
    mut batch: Batch,
    verdict: &Verdict,
) -> Result<(), Error> {
    let is_as_committed = last_commit.is_some_and(|commit| commit.snapshot == verdict.tree);
    if batch.status == BatchStatus::Committed
        && (is_as_committed || verdict.files_checked.is_empty())
    {
        return Ok(());
    }
    let mut project = store.project()?;
    batch.status = verdict.status.into();
    project.last_failing_batch = (verdict.status != Status::Passed).then_some(batch.ordinal);
    store.write(&batch.file("validation.json"), &verdict.validation(&project.blueprint_id))?;
    store.write(&batch.file("batch.json"), &batch)?;
    store.write(store::PROJECT, &project)
}
