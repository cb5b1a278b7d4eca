//! Runs linked tests again, on the head or on an edited copy of it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use pitcrew_ecosystems::reports::Outcome;

use crate::links::Test;
use crate::prove::Context;
use crate::{Error, Mode, Purpose, Trial};

/// An edit may make a loop endless. A run of edited code gets this long, and several times as long
/// as the slowest run before it, which is enough to build it on a busy machine.
const LEAST_DEADLINE: Duration = Duration::from_secs(20);
const DEADLINE_FACTOR: u32 = 4;

/// The narrowest run in which a test is known to pass on a clean copy of the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    Name,
    File,
    Command,
}

/// The means to run some of a proof's tests again.
pub(crate) struct Retests<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) tests: &'a [Test<'a>],
    /// By position among `tests`, for those that can be run again.
    pub(crate) extents: BTreeMap<usize, Extent>,
    slowest: Cell<Duration>,
    is_disturbed: Cell<bool>,
}

/// What some tests did on one tree.
#[derive(Default)]
pub(crate) struct Outcomes {
    passed: BTreeSet<usize>,
    failed: BTreeSet<usize>,
    /// The numbers of the traced functions that ran.
    pub(crate) reached: BTreeSet<usize>,
    pub(crate) took: Duration,
}

impl<'a> Retests<'a> {
    /// `slowest` is how long the commands took on the head.
    pub(crate) fn new(
        context: Context<'a>,
        tests: &'a [Test<'a>],
        extents: BTreeMap<usize, Extent>,
        slowest: Duration,
    ) -> Self {
        Self { context, tests, extents, slowest: slowest.into(), is_disturbed: false.into() }
    }

    /// Runs each of `members` in its own extent.
    pub(crate) fn run(
        &self,
        tree: &str,
        members: &[usize],
        purpose: Purpose,
    ) -> Result<Outcomes, Error> {
        self.run_in(tree, members, purpose, &|at| self.extents[&at])
    }

    /// Runs each of `members` in the extent that `extent_of` gives for it.
    pub(crate) fn run_in(
        &self,
        tree: &str,
        members: &[usize],
        purpose: Purpose,
        extent_of: &dyn Fn(usize) -> Extent,
    ) -> Result<Outcomes, Error> {
        let mut groups = BTreeMap::<_, BTreeSet<usize>>::new();
        for &at in members {
            let Test { command, call, result, .. } = self.tests[at];
            let call = call.filter(|_| extent_of(at) != Extent::Command);
            let batch = call.and_then(|call| call.batch_of(result));
            groups.entry((command, extent_of(at), call, batch)).or_default().insert(at);
        }

        let mut outcomes = Outcomes::default();
        for ((command, extent, call, _), group) in groups {
            let wanted: Vec<_> = group.iter().map(|at| self.tests[*at].wanted()).collect();
            let mode = match (call, extent) {
                (Some(call), Extent::Name) => Mode::Named(call, &wanted),
                (Some(call), _) => Mode::Only(call, &wanted),
                (None, _) => Mode::KeepGoing,
            };
            let mut trial = Trial { purpose, ..Trial::new(tree, command, mode) };
            if matches!(purpose, Purpose::Stub | Purpose::Mutant) {
                trial.deadline = Some(LEAST_DEADLINE + self.slowest.get() * DEADLINE_FACTOR);
            }
            let run = self.context.trials.run(&trial)?;
            outcomes.took += run.took;
            if run.why_unusable().is_some() {
                self.is_disturbed.set(self.is_disturbed.get() || purpose != Purpose::Mutant);
                continue;
            }
            self.slowest.set(self.slowest.get().max(run.took));
            outcomes.reached.extend(&run.reached);
            for at in group {
                match run.outcome_of(self.tests[at].result) {
                    Some(Outcome::Passed) => outcomes.passed.insert(at),
                    Some(Outcome::Failed) => outcomes.failed.insert(at),
                    _ => false,
                };
            }
        }
        Ok(outcomes)
    }

    /// Whether a run timed out or could not be set up, so that another try may show more.
    pub(crate) fn is_disturbed(&self) -> bool {
        self.is_disturbed.get()
    }
}

impl Outcomes {
    /// Whether one of `tests` ran and failed. One that did not build or load has not failed.
    pub(crate) fn has_failure(&self, tests: &[usize]) -> bool {
        tests.iter().any(|at| self.failed.contains(at))
    }

    /// Whether all of `tests` ran and passed.
    pub(crate) fn has_only_passes(&self, tests: &[usize]) -> bool {
        tests.iter().all(|at| self.passed.contains(at))
    }
}
