//! Has `pitcrew_evidence` judge the commands' runs and the criteria, and takes over what it finds.

use std::mem;

use pitcrew_evidence::{Cache, CommandVerdict, Objection, Request, Run, prove};

use super::stored_runs::StoredRun;
use super::{Examination, Issue};
use crate::contract::commands;
use crate::trials::GitTrees;
use crate::{BuildLoop, Contract, Error, Evidence};

impl BuildLoop<'_> {
    /// The files whose API is kept, if any batch is a refactoring.
    pub(crate) fn refactored(&self) -> Option<&Vec<String>> {
        self.ledger.contracts.values().find_map(|contract| contract.refactored.as_ref())
    }

    /// Adds the evidence to `found`, with the issues about it and about failed commands.
    pub(super) fn add_proof(
        &mut self,
        contract: &Contract,
        base: &str,
        found: &mut Examination,
    ) -> Result<(), Error> {
        if self.excuse(found).is_some() {
            let criteria = self.ledger.criteria.iter();
            found.evidence = criteria.map(|it| Evidence::missing(it, base, &found.tree)).collect();
            return Ok(());
        }
        let runs = mem::take(&mut found.runs);
        let causes: Vec<_> = runs.iter().map(|(_, run)| likely_cause(run)).collect();

        let mut request = Request::default();
        request.base = base;
        request.head = &found.tree;
        request.commands = runs.iter().map(|(command, _)| command.clone()).collect();
        request.key = self.ticket.as_ref().map(|ticket| &ticket.key);
        request.criteria = &self.ledger.criteria;
        request.claims = self.ledger.claims.clone();
        request.rules.is_strict = contract.is_strict;
        request.rules.requires_failure = contract.requires_failure;
        request.rules.approves_manual = contract.approves_manual;
        request.rules.is_refactoring = contract.refactored.is_some();

        let mut cache = Cache::default();
        cache.controls = self.ledger.control_results.clone();
        cache.strength = self.ledger.strength.clone();
        for (command, run) in runs {
            if let Some(passed) = StoredRun::on_base(&self.state, &command).load(base) {
                cache.add_run(base, &command, passed);
            }
            cache.add_run(&found.tree, &command, run);
        }
        let proof =
            prove(&request, &GitTrees(&self.snapshots), &self.trials(&found.tree), &mut cache)
                .map_err(Error::from_proof)?;
        for command in &request.commands {
            if let Some(passed) = cache.passed_run(base, command) {
                StoredRun::on_base(&self.state, command).save(base, passed)?;
            }
        }
        self.ledger.control_results = cache.controls;
        self.ledger.strength = cache.strength;

        for (verdict, cause) in proof.commands.into_iter().zip(causes) {
            // The tests that confinement breaks fail on both sides, and the user should hear why.
            found.warnings.extend(cause.filter(|_| verdict.objection.is_none()));
            self.add_command_verdict(verdict, contract, found);
        }
        found.issues.extend(proof.objections.into_iter().map(Issue::from));
        found.evidence = proof.table;
        found.doubts.extend(proof.doubts);
        found.untested = proof.untested;
        found.mutants_tried = proof.mutants_tried;
        Ok(())
    }

    fn add_command_verdict(
        &self,
        verdict: CommandVerdict,
        contract: &Contract,
        found: &mut Examination,
    ) {
        if let Some(result) = found.commands.iter_mut().find(|it| it.command == verdict.command) {
            result.add(&verdict);
        }
        // A bundle's own commands fail on its stubs until the stack is installed.
        let is_bundles_own = contract.is_bundle && !contract.is_configured && self.ticket.is_none();
        let is_excused = is_bundles_own
            && verdict.fails_on_base == Some(true)
            && !found.change.iter().any(|file| commands::reads(&verdict.command, &file.path));
        found.issues.extend(verdict.objection.filter(|_| !is_excused).map(Issue::from));
        found.known_failures.extend(verdict.known_failures);
        found.flaky_tests.extend(verdict.flaky_tests);
    }
}

impl From<Objection> for Issue {
    fn from(objection: Objection) -> Self {
        Self::new(objection.finding, &objection.subject)
    }
}

fn likely_cause(run: &Run) -> Option<String> {
    run.likely_cause.as_ref().map(|it| format!("{} {}", it.cause, it.remedy))
}
