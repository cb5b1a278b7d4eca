//! The control run: how do the linked tests do on the base's code?
//!
//! They run in a clean copy of the base, with the change's test code laid over it. A test may fail
//! there for want of something that only the sandbox has. So the same run is then made on a clean
//! copy of the whole change, and the base's result counts only if the test passes in that.
//!
//! The cheapest run is tried first: the runner as the command started it, for these tests alone.
//! If the test does not pass that way even with the change, as when a build has to come first, the
//! whole command is run. A test that fails in that too would fail for anyone who checks the commit out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::overlay;
use pitcrew_ecosystems::reports::Outcome;
use pitcrew_ecosystems::runners::Call;

use crate::links::Test;
use crate::prove::Context;
use crate::{Controls, Error, Mode, Purpose, Run, Trial};

/// How a test that passes in the sandbox did elsewhere.
#[derive(Clone, Debug)]
pub(crate) enum Control {
    /// It failed on the base.
    Failed,
    /// It failed on the base once, and not when it was run again.
    Unsteady,
    /// It did not compile or load on the base.
    NotLoaded,
    /// It passed on the base.
    Passed,
    /// It does not pass on a clean copy of the change.
    FailsInCopy { log: PathBuf },
    /// The runs did not show how it does on the base.
    Unknown { why: String, log: PathBuf },
}

/// A [`Control`], and how it was had.
#[derive(Clone, Debug)]
pub(crate) struct Controlled {
    pub(crate) control: Control,
    /// Whether the test passes in a clean copy only as part of the whole command.
    pub(crate) needs_command: bool,
}

/// How much one trial runs, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// The linked tests that one start of a runner can run together.
    Batch,
    /// One test, whose batch crashed on the base before it had a result.
    Single,
    Command,
}

/// The tests that one trial is run for.
struct Group<'a> {
    command: &'a str,
    /// Without it the whole command is run.
    call: Option<&'a Call>,
    /// Positions among all tests.
    members: Vec<usize>,
}

/// The control runs of one proof.
struct ControlRuns<'a> {
    context: Context<'a>,
    tests: &'a [Test<'a>],
    /// The base with the change's test code.
    old_code: String,
    remembered: &'a mut Controls,
    /// The tests that crashed their batch.
    crashed: BTreeSet<usize>,
    settled: BTreeMap<usize, Controlled>,
}

/// The control of each of the `wanted` tests, by its position among `tests`.
pub(crate) fn run<'a>(
    context: Context<'a>,
    change: &[FileChange],
    tests: &'a [Test<'a>],
    wanted: &BTreeSet<usize>,
    remembered: &'a mut Controls,
) -> Result<BTreeMap<usize, Controlled>, Error> {
    if wanted.is_empty() {
        return Ok(BTreeMap::new());
    }
    let Context { request, trees, .. } = context;
    let declared = wanted.iter().filter_map(|at| tests[*at].declared.as_ref());
    let test_files: Vec<&RepoPath> = declared.map(|it| &it.file).collect();
    let old_code = trees.overlaid(request.base, request.head, overlay(change, &test_files))?;
    remembered.keep_only([&old_code, request.head]);

    let (crashed, settled) = Default::default();
    let mut runs = ControlRuns { context, tests, old_code, remembered, crashed, settled };
    for extent in [Extent::Batch, Extent::Single, Extent::Command] {
        let groups = runs.groups(wanted, extent);
        // All runs on one tree come together, so that the copy is rebuilt as seldom as can be.
        let on_base: Vec<_> =
            groups.iter().map(|group| runs.on_base(group, extent)).collect::<Result<_, _>>()?;
        for (group, on_base) in groups.iter().zip(on_base) {
            runs.confirm(group, on_base)?;
        }
    }
    Ok(runs.settled)
}

impl<'a> ControlRuns<'a> {
    fn groups(&self, wanted: &BTreeSet<usize>, extent: Extent) -> Vec<Group<'a>> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for &at in wanted.iter().filter(|at| !self.settled.contains_key(at)) {
            let Test { command, call, result, .. } = self.tests[at];
            let batch = call.and_then(|call| call.batch_of(result));
            let key = match extent {
                Extent::Batch if batch.is_some() => (command, call, batch),
                Extent::Single if self.crashed.contains(&at) => {
                    (command, call, Some(at.to_string()))
                }
                Extent::Command => (command, None, None),
                _ => continue,
            };
            groups.entry(key).or_default().push(at);
        }
        groups
            .into_iter()
            .map(|((command, call, _), members)| Group { command, call, members })
            .collect()
    }

    /// How each test of `group` does on the base. Those that a crash left without a result are absent.
    fn on_base(
        &mut self,
        group: &Group<'_>,
        extent: Extent,
    ) -> Result<Vec<(usize, Control)>, Error> {
        let known = |at: &usize| Some((*at, self.known_on_base(&self.tests[*at])?));
        if let Some(all) = group.members.iter().map(known).collect() {
            return Ok(all);
        }
        let run = self.try_on(&self.old_code, group)?;
        let mut controls = Vec::new();
        for &at in &group.members {
            let test = &self.tests[at];
            let is_lost = run.has(Outcome::Crashed) && run.outcome_of(test.result).is_none();
            if is_lost && extent == Extent::Batch {
                self.crashed.insert(at);
            } else {
                controls.push((at, self.read_base_run(&run, test, extent)));
            }
        }

        // One failure may have been chance.
        if controls.iter().any(|(_, control)| matches!(control, Control::Failed)) {
            let again = self.try_on(&self.old_code, group)?;
            for (at, control) in &mut controls {
                let has_passed = again.outcome_of(self.tests[*at].result) == Some(Outcome::Passed);
                if has_passed && matches!(control, Control::Failed) {
                    *control = Control::Unsteady;
                }
            }
        }
        Ok(controls)
    }

    fn known_on_base(&self, test: &Test<'_>) -> Option<Control> {
        if self.old_code == self.context.request.head {
            return Some(Control::Passed);
        }
        Some(match self.remembered.get(&self.old_code, test.command, test.result)? {
            Outcome::Failed => Control::Failed,
            Outcome::NotLoaded => Control::NotLoaded,
            _ => Control::Passed,
        })
    }

    fn read_base_run(&self, run: &Run, test: &Test<'_>, extent: Extent) -> Control {
        let unknown = |why: &str| Control::Unknown { why: why.to_owned(), log: run.log.clone() };
        let is_absent = |file: RepoPath| self.context.trees.read(&self.old_code, &file).is_none();
        match (run.outcome_of(test.result), run.why_unusable()) {
            (Some(Outcome::Passed), _) => Control::Passed,
            (_, Some(why)) => unknown(&format!("on the base, {why}")),
            (Some(Outcome::Failed), _) => Control::Failed,
            (Some(_), _) => unknown("the base skips it"),
            _ if test.file().and_then(RepoPath::new).is_some_and(is_absent) => Control::NotLoaded,
            _ if run.has(Outcome::Crashed) && extent == Extent::Single => Control::Failed,
            _ if did_not_load(run, test) => Control::NotLoaded,
            _ if run.has_failed() => unknown("another failure ended the run on the base first"),
            _ => unknown("the run on the base has no test of that name"),
        }
    }

    /// Settles each test that passes on a clean copy of the change, and after the last try all others.
    fn confirm(&mut self, group: &Group<'_>, on_base: Vec<(usize, Control)>) -> Result<(), Error> {
        let head = self.context.request.head;
        let needs_command = group.call.is_none();
        let is_known = |at: usize| {
            let test = self.tests[at].result;
            self.remembered.get(head, &way(group), test) == Some(Outcome::Passed)
        };
        // A result that the base has only just given needs this run, whatever is known from before.
        let is_all_known = on_base
            .iter()
            .all(|(at, _)| is_known(*at) && self.known_on_base(&self.tests[*at]).is_some());
        let run = (!is_all_known).then(|| self.try_on(head, group)).transpose()?;

        for (at, control) in on_base {
            let test = &self.tests[at];
            match run.as_ref().filter(|run| run.outcome_of(test.result) != Some(Outcome::Passed)) {
                None => {
                    self.remember(test, group, &control);
                    self.settled.insert(at, Controlled { control, needs_command });
                }
                Some(run) if group.call.is_none() => {
                    let control = not_passed_in_copy(run, test);
                    self.settled.insert(at, Controlled { control, needs_command });
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn remember(&mut self, test: &Test<'_>, group: &Group<'_>, control: &Control) {
        let outcome = match control {
            Control::Failed => Outcome::Failed,
            Control::NotLoaded => Outcome::NotLoaded,
            Control::Passed => Outcome::Passed,
            Control::Unsteady | Control::FailsInCopy { .. } | Control::Unknown { .. } => return,
        };
        self.remembered.set(&self.old_code, test.command, test.result, outcome);
        self.remembered.set(self.context.request.head, &way(group), test.result, Outcome::Passed);
    }

    fn try_on(&self, tree: &str, group: &Group<'_>) -> Result<Run, Error> {
        let wanted: Vec<_> = group.members.iter().map(|at| self.tests[*at].wanted()).collect();
        let mode = group.call.map_or(Mode::KeepGoing, |call| Mode::Only(call, &wanted));
        let purpose =
            if tree == self.context.request.head { Purpose::Change } else { Purpose::Base };
        self.context.trials.run(&Trial { purpose, ..Trial::new(tree, group.command, mode) })
    }
}

/// Under this name it is remembered that a group's tests pass on a clean copy of the change.
fn way(group: &Group<'_>) -> String {
    format!("{} {}", if group.call.is_some() { "part of" } else { "all of" }, group.command)
}

/// What it means that the whole command did not pass `test` on a clean copy of the change.
fn not_passed_in_copy(run: &Run, test: &Test<'_>) -> Control {
    let log = run.log.clone();
    let why = match (run.why_unusable(), run.outcome_of(test.result)) {
        (Some(why), _) => why,
        (None, Some(Outcome::Failed)) => return Control::FailsInCopy { log },
        (None, None) if did_not_load(run, test) => return Control::FailsInCopy { log },
        (None, None) => "no test has that name",
        (None, Some(_)) => "the test is skipped",
    };
    Control::Unknown { why: format!("on a clean copy of the change, {why}"), log }
}

/// Whether `test`, which has no result in `run`, lacks one since it did not compile or load.
fn did_not_load(run: &Run, test: &Test<'_>) -> bool {
    let is_told = match &test.declared {
        Some(declared) => run.results().any(|result| declared.is_unloaded_by(result)),
        None => run.has(Outcome::NotLoaded),
    };
    // Many runners say nothing of the kind, and just end with no failed test.
    let has_no_results = run.results().next().is_none();
    let has_failed_step = run.failed_steps.iter().any(|it| it.starts_runner || has_no_results);
    let has_failed_test = run.has(Outcome::Failed) || run.has(Outcome::Crashed);
    is_told || has_failed_step || run.exit_code != Some(0) && !has_failed_test
}
