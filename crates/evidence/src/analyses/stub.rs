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
//! 3. If still no test has failed, the functions throw. Tests that pass even then never reach the
//!    change. The others reach it and ignore its result.
//!
//! Only a test that runs and fails has noticed a stub. A run that does not build, or times out before
//! a test has failed, shows nothing and leaves the outcome unknown.

use std::collections::BTreeSet;

use pitcrew_ecosystems::code::Stub;
use serde::{Deserialize, Serialize};

use super::solo::SoloRuns;
use crate::product::ProductChange;
use crate::retest::Retests;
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

/// `criteria` has the tests of each criterion. One with no tests is not tried.
pub(crate) fn run(
    retests: &Retests<'_>,
    product: &ProductChange,
    criteria: &[Vec<usize>],
    alone: &[SoloRuns],
) -> Result<Vec<StubOutcome>, Error> {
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

    try_values(retests, product, &changed, &mut open)?;
    if changed.len() > 1 {
        open = try_one_by_one(retests, product, open)?;
    }
    if open.is_empty() {
        return Ok(found);
    }

    let Some(throwing) = product.stubbed(retests.context, &changed, Stub::Throw)? else {
        return Ok(found);
    };
    let outcomes = retests.run(&throwing, &tests_of(&open), TrialPurpose::Stub)?;
    for Undecided { position, tests, functions, is_traced, is_conclusive } in open {
        let has_wrong_values =
            functions.iter().all(|it| product.functions[*it].code.has_wrong_value());
        found[position] = match () {
            () if !is_traced && outcomes.has_only_passes(tests) => StubOutcome::NotReached,
            () if is_conclusive && has_wrong_values => StubOutcome::Ignored(functions),
            () => StubOutcome::Unknown,
        };
    }
    Ok(found)
}

/// Gives those of `open` back whose tests notice no stub in one function alone.
fn try_one_by_one<'a>(
    retests: &Retests<'_>,
    product: &ProductChange,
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
        try_values(retests, product, &[function], &mut tried)?;
        open.append(&mut tried);
    }
    left.append(&mut open);
    Ok(left)
}

/// Has `functions` return each of their values, and removes the criteria whose tests notice.
fn try_values(
    retests: &Retests<'_>,
    product: &ProductChange,
    functions: &[usize],
    open: &mut Vec<Undecided<'_>>,
) -> Result<(), Error> {
    let mut last_tree = None;
    for stub in VALUES {
        let tree = product.stubbed(retests.context, functions, stub)?;
        let Some(tree) = tree.filter(|tree| !open.is_empty() && last_tree.as_ref() != Some(tree))
        else {
            continue;
        };
        let outcomes = retests.run(&tree, &tests_of(open), TrialPurpose::Stub)?;
        open.retain(|criterion| !outcomes.has_failure(criterion.tests));
        for criterion in open.iter_mut().filter(|_| stub != Stub::Guess) {
            criterion.is_conclusive &= outcomes.has_only_passes(criterion.tests);
        }
        last_tree = Some(tree);
    }
    Ok(())
}

fn tests_of(open: &[Undecided<'_>]) -> Vec<usize> {
    open.iter().flat_map(|criterion| criterion.tests).copied().collect()
}
