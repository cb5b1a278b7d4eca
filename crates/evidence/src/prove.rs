//! The order of the analyses.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pitcrew_agent_core::{Criterion, CriterionId, TicketKey};
use pitcrew_ecosystems::reports::Outcome;
use serde::{Deserialize, Serialize};

use crate::analyses::{control, failures, lost_tests};
use crate::links::{self, Test};
use crate::{Cache, Error, Mode, Proof, Run, Trees, Trials, criteria};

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

    let Some(key) = request.key.filter(|_| !request.criteria.is_empty()) else { return Ok(proof) };
    let mut tests = Test::all_of(&request.commands, &runs);
    let links = links::link(context, key, &mut tests)?;
    let has_outcome = |at: &usize, outcome| tests[*at].result.outcome == outcome;
    // One failing test decides its criterion, so the others of that criterion need no control run.
    let passing: BTreeSet<usize> = links
        .iter()
        .filter(|links| !links.tests.iter().any(|at| has_outcome(at, Outcome::Failed)))
        .flat_map(|links| links.tests.iter().filter(|at| has_outcome(at, Outcome::Passed)))
        .copied()
        .collect();
    let controls = control::run(context, &tests, &passing, &mut cache.controls)?;

    let observed =
        criteria::Observed { runs: &runs, commands: &proof.commands, tests: &tests, controls };
    let (table, objections) = criteria::judge(request, key, &links, &observed);
    proof.table = table;
    proof.objections.extend(objections);
    Ok(proof)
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
