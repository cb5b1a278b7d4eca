//! Has `pitcrew_evidence` judge the commands' runs and the criteria, and takes over what it finds.

use std::mem;

use pitcrew_evidence::{CommandVerdict, Evidence, ProofCache, ProofRequest, TrialRun, prove};

use super::examination::{CheckContext, Examination};
use super::fresh_clone;
use super::last_check::RecordedTrials;
use super::stored_runs::StoredRun;
use crate::commands;
use crate::error::Error;
use crate::issue::Issue;
use crate::ledger::Ledger;
use crate::trials::GitTrees;

/// Adds the evidence to `found`, with the issues about it and about failed commands.
pub(super) fn add(
    context: CheckContext<'_>,
    ledger: &mut Ledger,
    found: &mut Examination,
) -> Result<(), Error> {
    let CheckContext { location, contract, base, .. } = context;
    if found.reason_to_run_nothing(&ledger.exceptions).is_some() {
        let criteria = ledger.criteria.iter();
        found.evidence = criteria.map(|it| Evidence::missing(it, base, &found.tree)).collect();
        return Ok(());
    }
    let runs = mem::take(&mut found.runs);
    let causes: Vec<_> = runs.iter().map(|(_, run)| likely_cause(run)).collect();

    let mut request = ProofRequest::new(base, &found.tree);
    request.commands = runs.iter().map(|(command, _)| command.clone()).collect();
    request.key = location.ticket.as_ref().map(|ticket| &ticket.key);
    request.ran_as_committed = !location.snapshots.is_sparse()
        && found.local_files.iter().all(|file| fresh_clone::is_made_by_commands(ledger, file));
    request.criteria = &ledger.criteria;
    request.claims = ledger.claims.clone();
    request.rules.is_strict = contract.is_strict;
    request.rules.requires_failure = contract.requires_failure;
    request.rules.approves_manual = contract.approves_manual;
    request.rules.is_refactoring = contract.refactored.is_some();
    // A ticket that was forced through with no criteria has only its tests to go by.
    request.rules.judges_changed_tests =
        location.has_ticket() && ledger.criteria.is_empty() && !request.rules.is_refactoring;

    let mut cache = ProofCache::default();
    cache.controls = ledger.control_results.clone();
    cache.strength = ledger.strength.clone();
    for (command, run) in runs {
        found.warnings.extend(run.warning.clone());
        if let Some(earlier) = StoredRun::on_base(&location.state, &command).load(base) {
            cache.add_earlier_run(base, &command, earlier);
        }
        cache.add_run(&found.tree, &command, run);
    }
    let trials = context.trials(&found.tree);
    let trials = RecordedTrials { last: context.last, head: &found.tree, inner: &trials };
    let proof = prove(&request, &GitTrees(&location.snapshots), &trials, &mut cache)
        .map_err(Error::from_proof)?;
    for command in &request.commands {
        if let Some(run) = cache.run_to_keep(base, command) {
            StoredRun::on_base(&location.state, command).save(base, run)?;
        }
    }
    ledger.control_results = cache.controls;
    ledger.strength = cache.strength;

    let runs_stock_commands =
        contract.is_bundle && !contract.is_configured && !location.has_ticket();
    for (verdict, cause) in proof.commands.into_iter().zip(causes) {
        // Tests that confinement breaks fail on the base too and do not block, so their cause is a
        // warning.
        found.warnings.extend(cause.filter(|_| verdict.objection.is_none()));
        if verdict.may_retry {
            context.last.allow_retry(&verdict.command);
        }
        add_command_verdict(verdict, runs_stock_commands, found);
    }
    found.issues.extend(proof.objections.into_iter().map(Issue::from));
    found.evidence = proof.table;
    found.tests = proof.tests;
    found.details = proof.details;
    found.doubts.extend(proof.doubts);
    found.untested = proof.untested;
    found.mutants_tried = proof.mutants_tried;
    Ok(())
}

fn add_command_verdict(verdict: CommandVerdict, is_stock_command: bool, found: &mut Examination) {
    if let Some(result) = found.commands.iter_mut().find(|it| it.command == verdict.command) {
        result.add(&verdict);
    }
    // A bundle's stock commands fail on its stubs until the stack is installed.
    let is_excused = is_stock_command
        && verdict.fails_on_base == Some(true)
        && !found.change.iter().any(|file| commands::reads(&verdict.command, &file.path));
    found.issues.extend(verdict.objection.filter(|_| !is_excused).map(Issue::from));
    found.known_failures.extend(verdict.known_failures);
    found.flaky_tests.extend(verdict.flaky_tests);
}

fn likely_cause(run: &TrialRun) -> Option<String> {
    run.likely_cause.as_ref().map(|it| format!("{} {}", it.cause, it.remedy))
}
