//! The entry point, which runs the analyses in their order.

use std::collections::BTreeSet;
use std::rc::Rc;

use pitcrew_agent_core::{Criterion, FileChange, TicketKey, rule_id};
use pitcrew_ecosystems::reports::Outcome;

use crate::analyses::{control, failures, gone_tests, lost_tests, shortcuts};
use crate::cache::{KnownControls, ProofCache};
use crate::changed_tests;
use crate::criteria::{self, Observations, test_code};
use crate::details::Details;
use crate::links::{self, Links, ReportedTest};
use crate::product::ProductChange;
use crate::proof::{CommandVerdict, Proof};
use crate::request::{ProofContext, ProofRequest};
use crate::strength::{self, StrengthInput};
use crate::traced::TracedTree;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trees, TrialMode, Trials};
use crate::wording;

/// Each name in a criterion costs a search of the project.
const MAX_NAMES: usize = 20;

/// Runs the commands on the head, and as much on the base as it takes to judge the change.
///
/// 1. Each command runs as written, unless `cache` has that run.
/// 2. Each failure is compared with the base, to tell old from new and flaky.
/// 3. The tests that are linked to a criterion and pass are run on the base's code. So are the new
///    and changed ones, if the rules ask for that.
/// 4. They are run alone, and on edited copies of the change, to see how much they would notice.
pub fn prove(
    request: &ProofRequest<'_>,
    trees: &dyn Trees,
    trials: &dyn Trials,
    cache: &mut ProofCache,
) -> Result<Proof, Error> {
    let context = ProofContext { request, trees, trials };
    let mut runs = Vec::new();
    for command in &request.commands {
        runs.push(cache.run(trials, request.head, command, TrialMode::AsWritten)?);
    }

    let mut proof = Proof::default();
    let mut commands = Vec::new();
    let linked = linked_failures(context, &runs)?;
    let has_results = runs.iter().any(|run| run.results().next().is_some());
    for (command, run) in request.commands.iter().zip(&mut runs) {
        let judged = failures::judge(context, command, run, &linked, has_results, cache)?;
        commands.push(judged.verdict);
        // An old failure may have ended the command before some of its tests.
        if !judged.later_reports.is_empty() {
            Rc::make_mut(run).reports.extend(judged.later_reports);
        }
    }
    let change = &trees.changes(request.base, request.head)?[..];
    proof.objections = match request.rules.is_refactoring {
        true => lost_tests::find(context, &runs, &commands, cache)?,
        false => gone_tests::find(context, change, &runs, &commands, cache)?,
    };

    let key = request.key.filter(|_| !request.criteria.is_empty());
    if key.is_some() || request.rules.judges_changed_tests {
        add_evidence(context, key, change, &runs, &commands, cache, &mut proof)?;
    }
    proof.commands = commands;
    Ok(proof)
}

/// Adds the table of criteria and the changed tests to `proof`. `commands` are the verdicts on
/// the `runs`.
fn add_evidence(
    context: ProofContext<'_>,
    key: Option<&TicketKey>,
    change: &[FileChange],
    runs: &[Rc<TrialRun>],
    commands: &[CommandVerdict],
    cache: &mut ProofCache,
    proof: &mut Proof,
) -> Result<(), Error> {
    let request = context.request;
    let mut tests = ReportedTest::all_of(&request.commands, runs);
    let links = key.map(|key| links::link(context, key, &mut tests)).transpose()?;
    let mut links = links.unwrap_or_default();
    let edited = match request.rules.judges_changed_tests {
        true => changed_tests::find::in_change(change, &mut tests),
        false => Vec::new(),
    };
    // Whoever fixes a reported fault has no need to say which criterion their tests are for.
    if let ([criterion], [links]) = (request.criteria, &mut links[..])
        && Criterion::stands_for_ticket(&criterion.text)
        && !request.claims.contains_key(&criterion.id)
        && links.tests.is_empty()
    {
        links.tests.extend(edited.iter().flat_map(|test| &test.links.tests));
    }
    let tests = &tests[..];
    let groups: Vec<_> = links.iter().chain(edited.iter().map(|test| &test.links)).collect();
    let failed_before = note_failures(request, runs, tests, &groups, &mut cache.controls);

    let has_outcome = |at: &usize, outcome| tests[*at].result.outcome == outcome;
    // One failing test decides its group, so the others of that group need no control run.
    let passing: BTreeSet<usize> = groups
        .iter()
        .filter(|links| !links.tests.iter().any(|at| has_outcome(at, Outcome::Failed)))
        .flat_map(|links| links.tests.iter().filter(|at| has_outcome(at, Outcome::Passed)))
        .copied()
        .collect();

    let test_files: Vec<_> =
        tests.iter().filter_map(|test| Some(&test.declared.as_ref()?.file)).collect();
    let mut product = ProductChange::of(change, &test_files);
    for name in request.criteria.iter().flat_map(|it| wording::code_names(&it.text)).take(MAX_NAMES)
    {
        product.add_named(context, name)?;
    }
    let product = &product;
    let traced = if passing.is_empty() { None } else { TracedTree::of(context, product)? };
    let traced = traced.as_ref();
    let controls = &control::run(context, change, traced, tests, &passing, &mut cache.controls)?;
    let known = StrengthInput {
        change,
        product,
        traced,
        runs,
        verdicts: commands,
        tests,
        groups: &groups,
        criteria: links.len(),
        new_tests: edited.iter().filter(|test| test.is_new).count(),
        controls,
    };
    cache.strength.0 = strength::measure(context, &known, &cache.strength.0)?;

    let strength = &cache.strength.0;
    let observed =
        Observations { runs, commands, tests, controls, failed_before, change, product, strength };
    let code = test_code::of_each(context, &groups, &observed);
    if let Some(key) = key {
        criteria::judge(request, key, &links, &code, &observed, proof);
    }
    if request.rules.judges_changed_tests {
        let first = links.len();
        let stubs = &strength.stubs[first..];
        changed_tests::judge(context, &edited, &code[first..], stubs, &observed, proof)?;
    }
    let all_code: String = code.iter().map(|it| it.own.as_str()).collect();
    proof.doubts.extend(shortcuts::find(product, change, &all_code));
    for doubt in &strength.doubts {
        match doubt.rule.as_str() {
            rule_id::TEST_LOST
                if proof.objections.iter().any(|it| it.finding.message == doubt.message) => {}
            rule_id::TEST_LOST => proof.objections.push(doubt.to_objection("Have it run again.")),
            _ => proof.doubts.push(doubt.clone()),
        }
    }
    proof.untested.clone_from(&strength.mutation.survivors);
    proof.mutants_tried = strength.mutation.tried;
    proof.details = Details::of(&groups, links.len(), tests, controls, &strength.noticed);
    Ok(())
}

/// Remembers the linked tests that fail on the head, and gives those that failed there in any
/// proof. A failure with a known cause outside the code says nothing about the test.
fn note_failures(
    request: &ProofRequest<'_>,
    runs: &[Rc<TrialRun>],
    tests: &[ReportedTest<'_>],
    links: &[&Links],
    remembered: &mut KnownControls,
) -> Vec<usize> {
    let has_outside_cause =
        runs.iter().any(|run| run.obstacle.is_some() || run.likely_cause.is_some());
    let mut failed = Vec::new();
    for &at in links.iter().flat_map(|links| &links.tests) {
        let ReportedTest { command, result, .. } = tests[at];
        if result.outcome == Outcome::Failed && !has_outside_cause {
            remembered.set(request.head, command, result, Outcome::Failed);
        }
        failed.extend(
            (remembered.get(request.head, command, result) == Some(Outcome::Failed)).then_some(at),
        );
    }
    failed
}

/// The identities of the failed tests that are linked to a criterion.
fn linked_failures(
    context: ProofContext<'_>,
    runs: &[Rc<TrialRun>],
) -> Result<BTreeSet<String>, Error> {
    let has_failure = runs.iter().any(|run| run.failures().next().is_some());
    let Some(key) = context.request.key.filter(|_| has_failure) else { return Ok(BTreeSet::new()) };
    let mut tests = ReportedTest::all_of(&context.request.commands, runs);
    let links = links::link(context, key, &mut tests)?;
    let linked = links.iter().flat_map(|links| &links.tests).map(|at| tests[*at].result);
    Ok(linked.filter(|test| test.is_failure()).map(|test| test.identity()).collect())
}
