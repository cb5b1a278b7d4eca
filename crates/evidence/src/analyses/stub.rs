//! Stub trials, which find out whether a criterion's tests would notice wrong code.
//!
//! A test of a new function fails on the base just because the function is not there, even if it
//! asserts nothing. So the bodies of the changed functions are replaced, and the tests run again.
//!
//! 1. All changed functions return their emptiest value, and then other values. One of those may
//!    happen to be the right answer, but not all of them. Most criteria are settled by the first
//!    run.
//! 2. For the criteria that are left, each function is stubbed by itself. With all of them stubbed,
//!    one that runs at import may have kept the tests from loading, and two stubs may have agreed
//!    in a test that compares their functions. A constructor is not stubbed by itself, since the
//!    real methods would crash in any test.
//! 3. If still no test has failed, and none left a trace, the functions throw. Tests that pass even then never reach the
//!    change. The others reach it and ignore its result.
//!
//! In a compiled language, step 1 is first tried with switches, which needs no build. That can only
//! show that a test has noticed, since a switch may not reach a process that the test starts.
//!
//! Only a test that runs and fails has noticed a stub. A run that does not build, or times out before
//! a test has failed, shows nothing and leaves the outcome unknown.

use std::collections::BTreeSet;

use pitcrew_ecosystems::code::Stub;
use serde::{Deserialize, Serialize};

use super::solo::SoloRuns;
use crate::product::ProductChange;
use crate::retest::{Retest, Retests};
use crate::traced::TracedTree;
use crate::trials::{Error, TrialPurpose};

const VALUES: [Stub<'_>; 4] = [Stub::Value(0), Stub::Value(1), Stub::Value(2), Stub::Guess];
const MAX_SINGLE_FUNCTIONS: usize = 4;

/// What the stubs showed about one criterion's tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum StubOutcome {
    /// No function changed, or the criterion needs no stub.
    #[default]
    NotTried,
    /// A test failed when a function returned a wrong value.
    Noticed,
    /// The tests pass even when the changed functions throw.
    NotReached,
    /// They reach the functions with these numbers, and pass whatever those return.
    Ignored(Vec<usize>),
    /// No stub with a wrong value could be built and run.
    Unknown,
}

/// What the stubs showed.
pub(crate) struct StubResults {
    /// For each criterion.
    pub(crate) outcomes: Vec<StubOutcome>,
    /// For each criterion, the stub that its tests noticed, as the end of a sentence.
    pub(crate) noticed: Vec<Option<String>>,
    /// Whether a test has noticed a switch, which shows that switches work in this project.
    pub(crate) has_noticed_switch: bool,
}

/// One criterion whose tests have noticed nothing so far.
struct Undecided<'a> {
    position: usize,
    tests: &'a [usize],
    /// The changed functions that the tests are known to reach, or else all of them.
    functions: Vec<usize>,
    is_traced: bool,
    /// Whether its tests ran to their end with each stub that was tried.
    is_conclusive: bool,
}

impl Undecided<'_> {
    /// The functions that are stubbed one at a time.
    fn single_functions(&self) -> &[usize] {
        &self.functions[..self.functions.len().min(MAX_SINGLE_FUNCTIONS)]
    }
}

/// The trials of one change, with the stub that each criterion has noticed so far.
struct StubTrials<'a> {
    retests: &'a Retests<'a>,
    product: &'a ProductChange,
    noticed: Vec<Option<String>>,
}

/// `criteria` has the tests of each criterion. One with no tests is not tried.
pub(crate) fn run(
    retests: &Retests<'_>,
    product: &ProductChange,
    traced: Option<&TracedTree>,
    criteria: &[Vec<usize>],
    alone: &[SoloRuns],
) -> Result<StubResults, Error> {
    let changed = product.changed();
    let mut found = vec![StubOutcome::NotTried; criteria.len()];
    let mut open = Vec::new();
    for (position, tests) in criteria.iter().enumerate() {
        if !tests.is_empty() && !changed.is_empty() {
            let reached = alone[position].reached.iter().flatten().copied();
            let reached: Vec<_> = reached.filter(|number| changed.contains(number)).collect();
            let is_traced = !reached.is_empty();
            let mut functions = if is_traced { reached } else { changed.clone() };
            let is_method = |it: &usize| !product.functions[*it].code.is_constructor();
            if functions.iter().any(is_method) {
                functions.retain(is_method);
            }
            open.push(Undecided { position, tests, functions, is_traced, is_conclusive: true });
            found[position] = StubOutcome::Noticed;
        }
    }

    let count = open.len();
    let mut trials = StubTrials { retests, product, noticed: vec![None; criteria.len()] };
    traced.iter().try_for_each(|traced| try_switches(&mut trials, traced, &changed, &mut open))?;
    let has_noticed_switch = open.len() < count;
    try_values(&mut trials, &changed, &mut open)?;
    if changed.len() > 1 {
        open = try_one_by_one(&mut trials, open)?;
    }
    try_throwing(retests, product, open, &mut found)?;
    Ok(StubResults { outcomes: found, noticed: trials.noticed, has_noticed_switch })
}

/// Puts the outcome of each criterion that is still `open` into `found`.
fn try_throwing(
    retests: &Retests<'_>,
    product: &ProductChange,
    open: Vec<Undecided<'_>>,
    found: &mut [StubOutcome],
) -> Result<(), Error> {
    // A trace has already shown that the other criteria reach the change.
    let untraced = open.iter().filter(|it| !it.is_traced).flat_map(|it| it.tests).copied();
    let untraced = Vec::from_iter(untraced);
    let changed = if untraced.is_empty() { Vec::new() } else { product.changed() };
    let throwing = product.stubbed(retests.context, &changed, Stub::Throw)?;
    let run = |tree| retests.run(Retest::new(&tree, &untraced, TrialPurpose::Stub));
    let outcomes = throwing.map(run).transpose()?.unwrap_or_default();
    for Undecided { position, tests, functions, is_traced, is_conclusive } in open {
        let has_wrong_values =
            functions.iter().all(|it| product.functions[*it].code.has_wrong_value());
        found[position] = match () {
            () if !is_traced && outcomes.has_only_passes(tests) => StubOutcome::NotReached,
            () if is_conclusive && has_wrong_values => StubOutcome::Ignored(functions),
            () => StubOutcome::Unknown,
        };
    }
    Ok(())
}

/// Removes the criteria whose tests notice when the stubs of `functions` are switched on. It counts
/// only for tests that have passed with all switches off.
fn try_switches(
    trials: &mut StubTrials<'_>,
    traced: &TracedTree,
    functions: &[usize],
    open: &mut Vec<Undecided<'_>>,
) -> Result<(), Error> {
    let mut values =
        Vec::from_iter((0..Stub::VALUES).map(|it| (it, traced.stub_switches(functions, it))));
    values.dedup_by(|(_, later), (_, earlier)| later == earlier);
    for (which, switches) in values.iter().filter(|(_, it)| !it.is_empty()) {
        let tests = open.iter().filter(|it| it.is_traced).flat_map(|it| it.tests).copied();
        let tests = Vec::from_iter(tests);
        let retest = Retest { switches, ..Retest::new(traced.tree(), &tests, TrialPurpose::Stub) };
        let outcomes = trials.retests.run(retest)?;
        for criterion in open.extract_if(.., |it| it.is_traced && outcomes.has_failure(it.tests)) {
            trials.record(&criterion, functions, Stub::Value(*which));
        }
    }
    Ok(())
}

/// Gives those of `open` back whose tests notice no stub in one function alone.
fn try_one_by_one<'a>(
    trials: &mut StubTrials<'_>,
    open: Vec<Undecided<'a>>,
) -> Result<Vec<Undecided<'a>>, Error> {
    let (mut left, mut open): (Vec<_>, Vec<_>) = open
        .into_iter()
        .partition(|it| it.is_conclusive && (!it.is_traced || it.functions.len() == 1));
    for criterion in &mut open {
        criterion.is_conclusive |= criterion.functions.len() <= MAX_SINGLE_FUNCTIONS;
    }
    let functions: BTreeSet<usize> =
        open.iter().flat_map(Undecided::single_functions).copied().collect();
    for function in functions {
        let is_about_it = |it: &mut Undecided<'_>| it.single_functions().contains(&function);
        let mut tried = open.extract_if(.., is_about_it).collect();
        try_values(trials, &[function], &mut tried)?;
        open.append(&mut tried);
    }
    left.append(&mut open);
    Ok(left)
}

/// Has `functions` return each of their values, and removes the criteria whose tests notice.
fn try_values(
    trials: &mut StubTrials<'_>,
    functions: &[usize],
    open: &mut Vec<Undecided<'_>>,
) -> Result<(), Error> {
    if open.is_empty() {
        return Ok(());
    }
    let StubTrials { retests, product, .. } = *trials;
    let mut stubbed = Vec::new();
    for stub in VALUES {
        stubbed.extend(product.stubbed(retests.context, functions, stub)?.map(|tree| (stub, tree)));
    }
    stubbed.dedup_by(|(_, later), (_, earlier)| later == earlier);

    // The first two values settle most criteria, so more are not tried ahead.
    for together in stubbed.chunks(retests.width(&tests_of(open)).min(2)) {
        let tests = tests_of(open);
        let runs = together.iter().map(|(_, tree)| Retest::new(tree, &tests, TrialPurpose::Stub));
        for ((stub, _), outcomes) in together.iter().zip(retests.run_each(&Vec::from_iter(runs))?) {
            for criterion in open.extract_if(.., |it| outcomes.has_failure(it.tests)) {
                trials.record(&criterion, functions, *stub);
            }
            for criterion in open.iter_mut().filter(|_| *stub != Stub::Guess) {
                criterion.is_conclusive &= outcomes.has_only_passes(criterion.tests);
            }
        }
    }
    Ok(())
}

impl StubTrials<'_> {
    /// Notes that the tests of `criterion` failed with `stub` in `functions`.
    fn record(&mut self, criterion: &Undecided<'_>, functions: &[usize], stub: Stub<'_>) {
        let reached = functions.iter().copied().filter(|it| criterion.functions.contains(it));
        let described = self.product.describe_stub(&Vec::from_iter(reached), stub);
        self.noticed[criterion.position] = Some(described).filter(|it| !it.is_empty());
    }
}

fn tests_of(open: &[Undecided<'_>]) -> Vec<usize> {
    open.iter().flat_map(|criterion| criterion.tests).copied().collect()
}
