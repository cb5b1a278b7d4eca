//! Runs linked tests again, on the head or on an edited copy of it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use pitcrew_agent_core::TreeId;
use pitcrew_ecosystems::reports::Outcome;
use pitcrew_ecosystems::runners::{Call, Wanted};

use crate::analyses::control_outcome::ControlResult;
use crate::links::ReportedTest;
use crate::request::ProofContext;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose};

/// An edit may make a loop endless. A run of edited code gets this long, and several times as long
/// as its tests took before, which is enough to build it on a busy machine.
const LEAST_DEADLINE: Duration = Duration::from_secs(20);
/// A mutant that is only advice, and needs no build, is not worth so long a wait.
const LEAST_FOR_ADVICE: Duration = Duration::from_secs(3);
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
    /// The tests that pass in an isolated run, and so may run side by side.
    isolated: BTreeSet<usize>,
    slowest: Cell<Duration>,
    /// How long the tests that are run by name have taken on the change, all together.
    time_by_name: Cell<Duration>,
    is_disturbed: Cell<bool>,
}

/// Some tests to run on one version of the code.
#[derive(Clone, Copy)]
pub(crate) struct Retest<'a> {
    pub(crate) tree: &'a TreeId,
    pub(crate) switches: &'a [String],
    /// Positions among all tests.
    pub(crate) members: &'a [usize],
    pub(crate) purpose: TrialPurpose,
    /// Whether the tests are asked for by name, whatever their extents are.
    pub(crate) is_by_name: bool,
    /// Whether no state depends on it.
    pub(crate) is_advice: bool,
}

/// What some tests did on one version of the code.
#[derive(Default)]
pub(crate) struct RetestOutcomes {
    passed: BTreeSet<usize>,
    failed: BTreeSet<usize>,
    /// The numbers of the traced functions that ran.
    pub(crate) reached: BTreeSet<usize>,
    pub(crate) took: Duration,
}

/// The tests of one [`Retest`] that one trial can run.
struct Batch<'a> {
    /// The position of that retest among those that are run together.
    position: usize,
    retest: Retest<'a>,
    command: &'a str,
    call: Option<&'a Call>,
    extent: RetestExtent,
    members: BTreeSet<usize>,
    wanted: Vec<Wanted<'a>>,
}

impl<'a> Retest<'a> {
    pub(crate) fn new(tree: &'a TreeId, members: &'a [usize], purpose: TrialPurpose) -> Self {
        Self { tree, switches: &[], members, purpose, is_by_name: false, is_advice: false }
    }

    /// A run of just these tests on the change's code.
    pub(crate) fn by_name(tree: &'a TreeId, members: &'a [usize]) -> Self {
        Self { is_by_name: true, ..Self::new(tree, members, TrialPurpose::Change) }
    }

    fn is_of_wrong_code(&self) -> bool {
        matches!(self.purpose, TrialPurpose::Stub | TrialPurpose::Mutant)
    }
}

impl<'a> Retests<'a> {
    /// `slowest` is how long the commands took on the head.
    pub(crate) fn new(
        context: ProofContext<'a>,
        tests: &'a [ReportedTest<'a>],
        controls: &BTreeMap<usize, ControlResult>,
        slowest: Duration,
    ) -> Self {
        let extent = |it: &ControlResult| {
            if it.needs_command { RetestExtent::Command } else { RetestExtent::File }
        };
        Self {
            context,
            tests,
            extents: controls.iter().map(|(at, it)| (*at, extent(it))).collect(),
            isolated: controls.iter().filter(|(_, it)| it.was_isolated).map(|it| *it.0).collect(),
            slowest: slowest.into(),
            time_by_name: Cell::default(),
            is_disturbed: false.into(),
        }
    }

    /// How many retests of `members` take about as long together as one does.
    pub(crate) fn width(&self, members: &[usize]) -> usize {
        let is_by_name = members.iter().all(|at| self.extents[at] == RetestExtent::Name);
        if is_by_name { self.width_by_name(members.iter()) } else { 1 }
    }

    /// Whether a run of `members` by name may be an isolated one.
    pub(crate) fn may_isolate(&self, members: &[usize]) -> bool {
        self.width_by_name(members.iter()) > 1
    }

    /// Has `members` run one after another from now on.
    pub(crate) fn stop_isolating(&mut self, members: &[usize]) {
        self.isolated.retain(|at| !members.contains(at));
    }

    fn width_by_name<'m>(&self, members: impl Iterator<Item = &'m usize>) -> usize {
        let width = |at: &usize| {
            let call = self.tests[*at].call.filter(|_| self.isolated.contains(at));
            call.map_or(1, |call| self.context.trials.width(call))
        };
        members.map(width).min().unwrap_or(1)
    }

    pub(crate) fn run(&self, retest: Retest<'_>) -> Result<RetestOutcomes, Error> {
        Ok(self.run_each(&[retest])?.remove(0))
    }

    /// Runs `retests` side by side where that is safe, and else in order.
    pub(crate) fn run_each(&self, retests: &[Retest<'_>]) -> Result<Vec<RetestOutcomes>, Error> {
        let batches = Vec::from_iter(retests.iter().enumerate().flat_map(|it| self.batches(it)));
        let width = match batches.iter().all(|it| it.extent == RetestExtent::Name) {
            true => self.width_by_name(batches.iter().flat_map(|it| &it.members)),
            false => 1,
        };
        let mut outcomes = Vec::from_iter(retests.iter().map(|_| RetestOutcomes::default()));
        for together in batches.chunks(width) {
            let trials = Vec::from_iter(together.iter().map(|batch| self.trial(batch)));
            let isolated = match trials[..] {
                [_, _, ..] => self.context.trials.run_isolated(&trials)?,
                _ => None,
            };
            let in_order = || trials.iter().map(|trial| self.context.trials.run(trial)).collect();
            for (batch, run) in together.iter().zip(isolated.map_or_else(in_order, Ok)?) {
                self.add(batch, &run, &mut outcomes[batch.position]);
            }
        }
        Ok(outcomes)
    }

    fn batches<'r>(&'r self, (position, &retest): (usize, &Retest<'r>)) -> Vec<Batch<'r>> {
        let mut groups = BTreeMap::<_, BTreeSet<usize>>::new();
        for &at in retest.members {
            let ReportedTest { command, call, result, .. } = self.tests[at];
            let extent = if retest.is_by_name { RetestExtent::Name } else { self.extents[&at] };
            let call = call.filter(|_| extent != RetestExtent::Command);
            let batch = call.and_then(|call| call.batch_of(result));
            groups.entry((command, extent, call, batch)).or_default().insert(at);
        }
        let batch = |((command, extent, call, _), members): (_, BTreeSet<usize>)| {
            let wanted = members.iter().map(|at| self.tests[*at].wanted()).collect();
            Batch { position, retest, command, call, extent, members, wanted }
        };
        groups.into_iter().map(batch).collect()
    }

    fn trial<'b>(&self, batch: &'b Batch<'_>) -> Trial<'b> {
        let Retest { tree, switches, purpose, .. } = batch.retest;
        let (mode, usual) = match (batch.call, batch.extent) {
            (Some(call), RetestExtent::Name) => {
                (TrialMode::Named(call, &batch.wanted), &self.time_by_name)
            }
            (Some(call), _) => (TrialMode::Only(call, &batch.wanted), &self.slowest),
            (None, _) => (TrialMode::KeepGoing, &self.slowest),
        };
        // A stub that times out decides nothing, and a run by name may have needed no build so far.
        let needs_build = switches.is_empty() && batch.call.is_some_and(Call::builds);
        let usual = match purpose {
            TrialPurpose::Stub if needs_build => usual.get().max(self.slowest.get()),
            _ => usual.get(),
        };
        let is_quick = batch.retest.is_advice && !needs_build && batch.call.is_some();
        let least = if is_quick { LEAST_FOR_ADVICE } else { LEAST_DEADLINE };
        let deadline = batch.retest.is_of_wrong_code().then(|| least + usual * DEADLINE_FACTOR);
        Trial { purpose, deadline, switches, ..Trial::new(tree, batch.command, mode) }
    }

    /// Adds what the `run` of `batch` has shown to `outcomes`.
    fn add(&self, batch: &Batch<'_>, run: &TrialRun, outcomes: &mut RetestOutcomes) {
        outcomes.took += run.took;
        // A stub may fail a test and leave its server open, so that the runner never ends.
        let has_failed_in_time =
            batch.retest.is_of_wrong_code() && run.obstacle.is_none() && run.has(Outcome::Failed);
        if run.why_unusable().is_some() && !has_failed_in_time {
            self.is_disturbed.update(|it| it || batch.retest.purpose != TrialPurpose::Mutant);
            return;
        }
        if run.exit_code.is_some() {
            self.slowest.update(|it| it.max(run.took));
        }
        if batch.extent == RetestExtent::Name && !batch.retest.is_of_wrong_code() {
            self.time_by_name.update(|it| it + run.took);
        }
        outcomes.reached.extend(&run.reached);
        for &at in &batch.members {
            match run.outcome_of(self.tests[at].result) {
                Some(Outcome::Passed) => outcomes.passed.insert(at),
                Some(Outcome::Failed) => outcomes.failed.insert(at),
                _ => false,
            };
        }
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
