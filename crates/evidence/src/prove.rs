//! The order of the analyses.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pitcrew_agent_core::{Criterion, CriterionId, TicketKey};
use pitcrew_ecosystems::reports::Outcome;
use serde::{Deserialize, Serialize};

use crate::analyses::{control, failures, lost_tests};
use crate::criteria::{self, Observed};
use crate::links::{self, Links, Test};
use crate::product::Product;
use crate::strength::{self, Known};
use crate::{Cache, Controls, Error, Mode, Proof, Run, Trees, Trials, wording};

/// Each name in a criterion costs a search of the project.
const MAX_NAMES: usize = 20;

/// A change, and what it is held to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The tree before the change.
    pub base: &'a str,
    /// The tree after it.
    pub head: &'a str,
    /// The commands that it must pass.
    pub commands: Vec<String>,
    /// The key in the tags that link tests to criteria. Without it there is no table.
    pub key: Option<&'a TicketKey>,
    /// What the change is to achieve.
    pub criteria: &'a [Criterion],
    /// What the author says about criteria in place of tags.
    pub claims: BTreeMap<CriterionId, Claim>,
    /// How much it takes to pass.
    pub rules: Rules,
}

/// How much it takes to pass.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Rules {
    /// A failure that the base has too blocks.
    pub is_strict: bool,
    /// A criterion that is only `covered` blocks.
    pub requires_failure: bool,
    /// A `manual` criterion blocks until a person approves it.
    pub approves_manual: bool,
    /// Every test that passes on the base must still run and pass.
    pub is_refactoring: bool,
}

/// What the author says about one criterion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// These tests show it.
    Tests(Vec<String>),
    /// No test can show it.
    Manual {
        /// Why, and what a person can do instead.
        manual: Manual,
        /// The claim holds only while the criterion has this text.
        text: String,
    },
}

/// Why no test can show a criterion, and how a person can.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manual {
    /// Why no test can show it.
    pub reason: String,
    /// What a person does to see it.
    pub steps: String,
}

/// What every analysis works with.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) request: &'a Request<'a>,
    pub(crate) trees: &'a dyn Trees,
    pub(crate) trials: &'a dyn Trials,
}

/// Runs the commands on the head, and as much on the base as it takes to judge the change.
///
/// 1. Each command runs as written, unless `cache` has that run.
/// 2. Each failure is compared with the base, to tell old from new and flaky.
/// 3. The tests that are linked to a criterion and pass are run on the base's code.
/// 4. They are run alone, and on edited copies of the change, to see how much they would notice.
pub fn prove(
    request: &Request<'_>,
    trees: &dyn Trees,
    trials: &dyn Trials,
    cache: &mut Cache,
) -> Result<Proof, Error> {
    let context = Context { request, trees, trials };
    let mut runs = Vec::new();
    for command in &request.commands {
        runs.push(cache.run(trials, request.head, command, Mode::AsWritten)?);
    }

    let mut proof = Proof::default();
    let linked = linked_failures(context, &runs)?;
    let has_results = runs.iter().any(|run| run.results().next().is_some());
    for (command, run) in request.commands.iter().zip(&mut runs) {
        let judged = failures::judge(context, command, run, &linked, has_results, cache)?;
        proof.commands.push(judged.verdict);
        // An old failure may have ended the command before some of its tests.
        if !judged.later_reports.is_empty() {
            Rc::make_mut(run).reports.extend(judged.later_reports);
        }
    }
    if request.rules.is_refactoring {
        proof.objections = lost_tests::find(context, &runs, &proof.commands, cache)?;
    }

    if let Some(key) = request.key.filter(|_| !request.criteria.is_empty()) {
        add_evidence(context, key, &runs, cache, &mut proof)?;
    }
    Ok(proof)
}

/// Adds the table of criteria to `proof`, which has the verdicts on the commands' `runs`.
fn add_evidence(
    context: Context<'_>,
    key: &TicketKey,
    runs: &[Rc<Run>],
    cache: &mut Cache,
    proof: &mut Proof,
) -> Result<(), Error> {
    let Context { request, trees, .. } = context;
    let change = trees.changes(request.base, request.head)?;
    let mut tests = Test::all_of(&request.commands, runs);
    let links = links::link(context, key, &mut tests)?;
    let failed_before = note_failures(request, runs, &tests, &links, &mut cache.controls);

    let has_outcome = |at: &usize, outcome| tests[*at].result.outcome == outcome;
    // One failing test decides its criterion, so the others of that criterion need no control run.
    let passing: BTreeSet<usize> = links
        .iter()
        .filter(|links| !links.tests.iter().any(|at| has_outcome(at, Outcome::Failed)))
        .flat_map(|links| links.tests.iter().filter(|at| has_outcome(at, Outcome::Passed)))
        .copied()
        .collect();
    let controls = &control::run(context, &change, &tests, &passing, &mut cache.controls)?;

    let holders: Vec<_> =
        tests.iter().filter_map(|test| Some(&test.declared.as_ref()?.file)).collect();
    let mut product = Product::of(&change, &holders);
    for name in request.criteria.iter().flat_map(|it| wording::code_names(&it.text)).take(MAX_NAMES)
    {
        product.add_named(context, name)?;
    }
    let (change, product, tests) = (&change[..], &product, &tests[..]);
    let known =
        Known { change, product, runs, verdicts: &proof.commands, tests, links: &links, controls };
    cache.strength.0 = strength::measure(context, &known, &cache.strength.0)?;

    let strength = &cache.strength.0;
    let commands = &proof.commands;
    let observed =
        Observed { runs, commands, tests, controls, failed_before, change, product, strength };
    let judged = criteria::judge(context, key, &links, &observed);
    proof.table = judged.table;
    proof.objections.extend(judged.objections);
    proof.doubts = judged.doubts;
    proof.untested.clone_from(&strength.mutation.survivors);
    proof.mutants_tried = strength.mutation.tried;
    Ok(())
}

/// Remembers the linked tests that fail on the head, and gives those that failed there in any proof.
/// A failure with a known cause outside the code says nothing about the test.
fn note_failures(
    request: &Request<'_>,
    runs: &[Rc<Run>],
    tests: &[Test<'_>],
    links: &[Links],
    remembered: &mut Controls,
) -> Vec<usize> {
    let has_outside_cause =
        runs.iter().any(|run| run.obstacle.is_some() || run.likely_cause.is_some());
    let mut failed = Vec::new();
    for &at in links.iter().flat_map(|links| &links.tests) {
        let Test { command, result, .. } = tests[at];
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
fn linked_failures(context: Context<'_>, runs: &[Rc<Run>]) -> Result<BTreeSet<String>, Error> {
    let has_failure = runs.iter().any(|run| run.failures().next().is_some());
    let Some(key) = context.request.key.filter(|_| has_failure) else { return Ok(BTreeSet::new()) };
    let mut tests = Test::all_of(&context.request.commands, runs);
    let links = links::link(context, key, &mut tests)?;
    let linked = links.iter().flat_map(|links| &links.tests).map(|at| tests[*at].result);
    Ok(linked.filter(|test| test.is_failure()).map(|test| test.identity()).collect())
}
