//! Does each linked test pass when it runs alone, and which functions does it reach?
//!
//! One run answers both. It is made on a copy of the change in which each changed function first
//! leaves a trace. If the test does not pass there, it is tried alone on the change itself, so that
//! a fault of the tracing never counts against it.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::TreeId;
use serde::{Deserialize, Serialize};

use crate::retest::{Retest, RetestExtent, RetestOutcomes, Retests};
use crate::traced::TracedTree;
use crate::trials::{Error, TrialPurpose};

/// How many tests of one criterion are run alone. Each costs a start of the runner.
const MAX_ALONE_PER_CRITERION: usize = 4;

/// What the runs of one criterion's tests, each alone, showed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SoloRuns {
    /// The tests that fail alone, by their positions among all tests.
    pub(crate) failed: BTreeSet<usize>,
    /// The numbers of the functions that the tests reach, if all of them were traced.
    pub(crate) reached: Option<BTreeSet<usize>>,
}

/// `criteria` has the tests of each criterion, the most telling first. The tests that pass when they
/// are asked for by name get [`RetestExtent::Name`].
pub(crate) fn run(
    retests: &mut Retests<'_>,
    criteria: &[Vec<usize>],
    traced: Option<&TracedTree>,
) -> Result<Vec<SoloRuns>, Error> {
    let split: Vec<_> = criteria.iter().map(|tests| split(retests, tests)).collect();
    let declarations: BTreeSet<_> = split.iter().flat_map(|(alone, _)| alone).collect();
    let tree = traced.map_or(retests.context.request.head, TracedTree::tree);
    let first_tries = Vec::from_iter(declarations.iter().map(|it| Retest::by_name(tree, it)));
    let mut done = BTreeMap::new();
    for (group, outcomes) in declarations.into_iter().zip(retests.run_each(&first_tries)?) {
        done.insert(group, settle(retests, group, (tree, outcomes), traced)?);
    }

    let mut all = Vec::new();
    for (declarations, others) in &split {
        let mut alone =
            SoloRuns { failed: BTreeSet::new(), reached: traced.map(|_| BTreeSet::new()) };
        declarations.iter().for_each(|group| alone.add(&done[group]));
        if let Some(traced) = traced.filter(|_| !others.is_empty()) {
            let reached = reached_together(retests, others, traced)?;
            alone.add(&SoloRuns { failed: BTreeSet::new(), reached });
        }
        all.push(alone);
    }
    Ok(all)
}

/// The functions that `tests` reach in one run of them all, if they pass in that.
fn reached_together(
    retests: &mut Retests<'_>,
    tests: &[usize],
    traced: &TracedTree,
) -> Result<Option<BTreeSet<usize>>, Error> {
    if tests.iter().all(|at| retests.extents[at] != RetestExtent::Command) {
        let outcomes = retests.run(Retest::by_name(traced.tree(), tests))?;
        if outcomes.has_only_passes(tests) {
            retests.extents.extend(tests.iter().map(|at| (*at, RetestExtent::Name)));
            return Ok(Some(outcomes.reached));
        }
    }
    loop {
        let outcomes = retests.run(Retest::new(traced.tree(), tests, TrialPurpose::Change))?;
        let has_passed = outcomes.has_only_passes(tests);
        if has_passed || !traced.give_up_switches() {
            return Ok(has_passed.then_some(outcomes.reached));
        }
    }
}

/// Divides a criterion's tests into the declarations that are run alone, and the rest.
fn split(retests: &Retests<'_>, tests: &[usize]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let (separable, mut others): (Vec<usize>, Vec<usize>) =
        tests.iter().partition(|at| retests.extents[at] != RetestExtent::Command);
    let mut declarations = by_declaration(retests, &separable);
    others.extend(declarations.split_off(declarations.len().min(MAX_ALONE_PER_CRITERION)).concat());
    (declarations, others)
}

/// Goes on from the first try of `group` to ever plainer trees, until it passes on one.
fn settle(
    retests: &mut Retests<'_>,
    group: &[usize],
    (first_tree, mut outcomes): (&TreeId, RetestOutcomes),
    traced: Option<&TracedTree>,
) -> Result<SoloRuns, Error> {
    let head = retests.context.request.head;
    let mut tree = first_tree;
    // A first try beside others may have failed just because it was isolated.
    let mut is_final = tree == head && !retests.may_isolate(group);
    while !outcomes.has_only_passes(group) {
        if is_final {
            let failed = group.iter().copied().filter(|at| outcomes.has_failure(&[*at]));
            return Ok(SoloRuns { failed: failed.collect(), reached: None });
        }
        retests.stop_isolating(group);
        traced.map(TracedTree::give_up_switches);
        tree = traced.map(TracedTree::tree).filter(|plain| *plain != tree).unwrap_or(head);
        is_final = tree == head;
        outcomes = retests.run(Retest::by_name(tree, group))?;
    }
    retests.extents.extend(group.iter().map(|at| (*at, RetestExtent::Name)));
    Ok(SoloRuns { failed: BTreeSet::new(), reached: (tree != head).then_some(outcomes.reached) })
}

/// The rows of a table test stay together.
fn by_declaration(retests: &Retests<'_>, tests: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = Vec::<Vec<usize>>::new();
    for &at in tests {
        let declared = retests.tests[at].declared.as_ref();
        let is_its = |group: &&mut Vec<usize>| {
            declared.is_some() && retests.tests[group[0]].declared.as_ref() == declared
        };
        match groups.iter_mut().find(is_its) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    groups
}

impl SoloRuns {
    fn add(&mut self, other: &Self) {
        self.failed.extend(&other.failed);
        self.reached =
            self.reached.as_ref().zip(other.reached.as_ref()).map(|(own, more)| own | more);
    }
}
