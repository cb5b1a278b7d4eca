//! Runs linked tests again, on the head or on an edited copy of it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::reports::Outcome;

use crate::links::ReportedTest;
use crate::request::ProofContext;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose};

/// An edit may make a loop endless. A run of edited code gets this long, and several times as long
/// as its tests took before, which is enough to build it on a busy machine.
const LEAST_DEADLINE: Duration = Duration::from_secs(20);
const DEADLINE_FACTOR: u32 = 4;

/// The narrowest run in which a test is known to pass on a clean copy of the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RetestExtent {
    Name,
    File,
    Command,
}

/// Runs some of a proof's tests again, each in the narrowest run that is known to work for it.
pub(crate) struct Retests<'a> {
    pub(crate) context: ProofContext<'a>,
    pub(crate) tests: &'a [ReportedTest<'a>],
    /// By position among `tests`, for those that can be run again.
    pub(crate) extents: BTreeMap<usize, RetestExtent>,
    slowest: Cell<Duration>,
    /// How long the tests that are run by name have taken on the change, all together.
    time_by_name: Cell<Duration>,
    is_disturbed: Cell<bool>,
}

/// What some tests did on one tree.
#[derive(Default)]
pub(crate) struct RetestOutcomes {
    passed: BTreeSet<usize>,
    failed: BTreeSet<usize>,
    /// The numbers of the traced functions that ran.
    pub(crate) reached: BTreeSet<usize>,
    pub(crate) took: Duration,
}

impl<'a> Retests<'a> {
    /// `slowest` is how long the commands took on the head.
    pub(crate) fn new(
        context: ProofContext<'a>,
        tests: &'a [ReportedTest<'a>],
        extents: BTreeMap<usize, RetestExtent>,
        slowest: Duration,
    ) -> Self {
        Self {
            context,
            tests,
            extents,
            slowest: slowest.into(),
            time_by_name: Cell::default(),
            is_disturbed: false.into(),
        }
    }

    /// Runs each of `members` in its own extent.
    pub(crate) fn run(
        &self,
        tree: &TreeId,
        members: &[usize],
        purpose: TrialPurpose,
    ) -> Result<RetestOutcomes, Error> {
        self.run_in(tree, members, purpose, &|at| self.extents[&at])
    }

    /// Runs each of `members` in the extent that `extent_of` gives for it.
    pub(crate) fn run_in(
        &self,
        tree: &TreeId,
        members: &[usize],
        purpose: TrialPurpose,
        extent_of: &dyn Fn(usize) -> RetestExtent,
    ) -> Result<RetestOutcomes, Error> {
        let mut groups = BTreeMap::<_, BTreeSet<usize>>::new();
        for &at in members {
            let ReportedTest { command, call, result, .. } = self.tests[at];
            let call = call.filter(|_| extent_of(at) != RetestExtent::Command);
            let batch = call.and_then(|call| call.batch_of(result));
            groups.entry((command, extent_of(at), call, batch)).or_default().insert(at);
        }

        let mut outcomes = RetestOutcomes::default();
        for ((command, extent, call, _), group) in groups {
            let wanted: Vec<_> = group.iter().map(|at| self.tests[*at].wanted()).collect();
            let mode = match (call, extent) {
                (Some(call), RetestExtent::Name) => TrialMode::Named(call, &wanted),
                (Some(call), _) => TrialMode::Only(call, &wanted),
                (None, _) => TrialMode::KeepGoing,
            };
            let mut trial = Trial { purpose, ..Trial::new(tree, command, mode) };
            let is_edited = matches!(purpose, TrialPurpose::Stub | TrialPurpose::Mutant);
            let is_by_name = matches!(mode, TrialMode::Named(..));
            let usual = if is_by_name { &self.time_by_name } else { &self.slowest };
            trial.deadline = is_edited.then(|| LEAST_DEADLINE + usual.get() * DEADLINE_FACTOR);
            let run = self.context.trials.run(&trial)?;
            outcomes.took += run.took;
            // A stub may fail a test and leave its server open, so that the runner never ends.
            let has_failed_in_time =
                is_edited && run.obstacle.is_none() && run.has(Outcome::Failed);
            if run.why_unusable().is_some() && !has_failed_in_time {
                self.is_disturbed.set(self.is_disturbed.get() || purpose != TrialPurpose::Mutant);
                continue;
            }
            if run.exit_code.is_some() {
                self.slowest.set(self.slowest.get().max(run.took));
            }
            if is_by_name && !is_edited {
                self.time_by_name.set(self.time_by_name.get() + run.took);
            }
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

/// Runs the whole files of `tests` on `tree`, and gives each run with its command. Nothing is run
/// if one of them can be run only as part of its whole command.
pub(crate) fn files_of<'a>(
    context: ProofContext<'_>,
    tree: &TreeId,
    purpose: TrialPurpose,
    tests: &[&ReportedTest<'a>],
) -> Result<Option<Vec<(&'a str, TrialRun)>>, Error> {
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    for test in tests {
        let batch = test.call.and_then(|call| Some((call, call.batch_of(test.result)?)));
        let Some((call, batch)) = batch else { return Ok(None) };
        batches.entry((test.command, call, batch)).or_default().push(test.wanted());
    }
    let run = |((command, call, _), wanted): ((&'a str, _, _), Vec<_>)| {
        let trial = Trial { purpose, ..Trial::new(tree, command, TrialMode::Only(call, &wanted)) };
        Ok((command, context.trials.run(&trial)?))
    };
    batches.into_iter().map(run).collect::<Result<_, _>>().map(Some)
}

impl RetestOutcomes {
    /// Whether one of `tests` ran and failed. One that did not build or load has not failed.
    pub(crate) fn has_failure(&self, tests: &[usize]) -> bool {
        tests.iter().any(|at| self.failed.contains(at))
    }

    /// Whether all of `tests` ran and passed.
    pub(crate) fn has_only_passes(&self, tests: &[usize]) -> bool {
        tests.iter().all(|at| self.passed.contains(at))
    }
}
