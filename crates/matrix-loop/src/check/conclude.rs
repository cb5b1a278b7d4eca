//! Turns what a check has found into its verdict, and tells the store.

use std::collections::BTreeSet;

use super::examination::{CheckContext, Examination};
use super::listed_files;
use crate::error::Error;
use crate::ledger::{Ledger, LedgerCommit};
use crate::store::{self, Batch, BatchStatus, Store};
use crate::verdict::{self, Status, Verdict};

/// The verdict on all that was `found`. `listed` are the files that the coder says it changed.
pub(super) fn verdict(
    context: CheckContext<'_>,
    ledger: &Ledger,
    batch: &Batch,
    mut found: Examination,
    listed: &BTreeSet<String>,
) -> Verdict {
    let CheckContext { location, host, contract, base, .. } = context;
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
    let status = Status::of(&issues);
    let next_tool = if status == Status::Passed { "matrix_commit" } else { "matrix_repair" };
    let changed: BTreeSet<String> =
        found.change.iter().flat_map(|file| file.paths().map(ToString::to_string)).collect();
    let is_left_out =
        |path: &&String| !changed.contains(*path) && location.path().join(path).exists();
    let left_out = ledger.by_products.keys().filter(is_left_out).cloned().collect();
    let files_checked = Vec::from_iter(changed);
    Verdict {
        status,
        exit_code: status.exit_code(),
        score: verdict::score(&issues, &found.doubts),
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
        tests: found.tests,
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
