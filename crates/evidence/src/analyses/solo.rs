//! Does each linked test pass when it runs alone, and which functions does it reach?
//!
//! One run answers both. It is made on a copy of the change in which each changed function first
//! leaves a trace. If the test does not pass there, it is tried alone on the change itself, so that
//! a fault of the tracing never counts against it.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::TreeId;
use serde::{Deserialize, Serialize};

use crate::retest::{RetestExtent, Retests};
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

/// `criteria` has the tests of each criterion, the most telling first. `traced` is the traced tree.
/// The tests that pass alone get [`RetestExtent::Name`].
pub(crate) fn run(
    retests: &mut Retests<'_>,
    criteria: &[Vec<usize>],
    traced: Option<&TreeId>,
) -> Result<Vec<SoloRuns>, Error> {
    let head = retests.context.request.head;
    let mut done = BTreeMap::<Vec<usize>, SoloRuns>::new();
    let mut all = Vec::new();
    for tests in criteria {
        let (separable, mut others): (Vec<usize>, Vec<usize>) =
            tests.iter().partition(|at| retests.extents[at] != RetestExtent::Command);
        let mut declarations = by_declaration(retests, &separable);
        others.extend(
            declarations.split_off(declarations.len().min(MAX_ALONE_PER_CRITERION)).concat(),
        );

        let mut alone =
            SoloRuns { failed: BTreeSet::new(), reached: traced.map(|_| BTreeSet::new()) };
        for group in declarations {
            if !done.contains_key(&group) {
                done.insert(group.clone(), run_alone(retests, &group, traced, head)?);
            }
            alone.add(&done[&group]);
        }
        if let Some(traced) = traced.filter(|_| !others.is_empty()) {
            let outcomes = retests.run(traced, &others, TrialPurpose::Change)?;
            let reached = outcomes.has_only_passes(&others).then_some(outcomes.reached);
            alone.add(&SoloRuns { failed: BTreeSet::new(), reached });
        }
        all.push(alone);
    }
    Ok(all)
}

/// The functions that `tests` reach in one run of them all.
pub(crate) fn reached_together(
    retests: &Retests<'_>,
    tests: &[usize],
    traced: Option<&TreeId>,
) -> Result<BTreeSet<usize>, Error> {
    let outcomes = traced.map(|tree| retests.run(tree, tests, TrialPurpose::Change)).transpose()?;
    Ok(outcomes.unwrap_or_default().reached)
}

fn run_alone(
    retests: &mut Retests<'_>,
    group: &[usize],
    traced: Option<&TreeId>,
    head: &TreeId,
) -> Result<SoloRuns, Error> {
    let mut alone = SoloRuns::default();
    for tree in traced.into_iter().chain([head]) {
        let outcomes =
            retests.run_in(tree, group, TrialPurpose::Change, &|_| RetestExtent::Name)?;
        if outcomes.has_only_passes(group) {
            retests.extents.extend(group.iter().map(|at| (*at, RetestExtent::Name)));
            alone.reached = (tree != head).then_some(outcomes.reached);
            break;
        }
        if tree == head {
            alone.failed.extend(group.iter().filter(|at| outcomes.has_failure(&[**at])));
        }
    }
    Ok(alone)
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
