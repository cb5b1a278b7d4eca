//! The control run, which finds out how the linked tests do on the base's code.
//!
//! A test that passes with the change shows something new only if it does not pass without it.
//!
//! 1. The change's test code is laid over the base, which gives the new tests with the old code.
//! 2. The tests run in a clean copy of that tree. If one fails, they run a second time, because a
//!    single failure may have been chance.
//! 3. The same run is made on a clean copy of the whole change. A test may fail in any copy, for
//!    want of something that only the sandbox has. So the base's result counts only if the test
//!    passes here.
//! 4. Steps 2 and 3 are tried with up to four groupings, the cheapest first:
//!    - The runner is asked for just these tests, by name. Where it can be done, the three runs are
//!      isolated and made side by side. They count only if the tests pass that way on the change.
//!    - The runner is started as the command started it, for the files of these tests alone.
//!    - If that crashed on the base, each test without a result is run by itself, so that the
//!      crash is not blamed on the wrong one.
//!    - If a test does not pass that way even with the change, as when a build has to come first,
//!      the whole command is run. A test that fails in that too would fail for anyone who checks
//!      the commit out.
//!    - If the change has a migration, and the command migrates or names a database, only the whole
//!      command is run. The runner alone would meet the database that the change's run has left.
//! 5. Clear results are cached by their tree. While the author edits only the product's code, the
//!    tree of step 1 stays the same, and step 2 is not repeated.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::{FileChange, RepoPath, TreeId};
use pitcrew_checks::overlay;
use pitcrew_ecosystems::paths::is_migration;
use pitcrew_ecosystems::reports::Outcome;
use pitcrew_ecosystems::runners::{Call, Wanted};

use super::base_messages;
use super::control_outcome::{ControlOutcome, ControlResult, did_not_load, not_passed_in_copy};
use crate::cache::KnownControls;
use crate::links::ReportedTest;
use crate::request::ProofContext;
use crate::traced::TracedTree;
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose};

const MAY_HAVE_MET_STATE: &str = "the run on the base may have met a database that the change had \
    migrated, unless the tests make their own. `sandbox.beforeRun` gives each run one";

/// How much one trial runs, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    /// Like `Batch`, and the runner is asked for those tests by name.
    Named,
    /// The linked tests that one start of a runner can run together.
    Batch,
    /// One test, whose batch crashed on the base before it had a result.
    Single,
    Command,
}

/// The tests that one trial is run for.
struct Group<'a> {
    command: &'a str,
    /// The start of a runner that is repeated for these tests. If there is none, the whole command
    /// is run.
    call: Option<&'a Call>,
    is_by_name: bool,
    /// Positions among all tests.
    members: Vec<usize>,
    /// The isolated runs that were made ahead, each with its tree.
    made_ahead: RefCell<Vec<(TreeId, TrialRun)>>,
    was_isolated: bool,
}

/// The control runs of one proof.
struct ControlRuns<'a> {
    context: ProofContext<'a>,
    tests: &'a [ReportedTest<'a>],
    /// The base with the change's test code.
    old_code: TreeId,
    traced: Option<&'a TracedTree>,
    remembered: &'a mut KnownControls,
    /// Whether the change alters a database, which outlasts a run.
    has_migration: bool,
    /// The tests that crashed their batch.
    crashed: BTreeSet<usize>,
    settled: BTreeMap<usize, ControlResult>,
}

/// The result of the control run for each of the `wanted` tests, by its position among `tests`.
pub(crate) fn run<'a>(
    context: ProofContext<'a>,
    change: &[FileChange],
    traced: Option<&'a TracedTree>,
    tests: &'a [ReportedTest<'a>],
    wanted: &BTreeSet<usize>,
    remembered: &'a mut KnownControls,
) -> Result<BTreeMap<usize, ControlResult>, Error> {
    if wanted.is_empty() {
        return Ok(BTreeMap::new());
    }
    let ProofContext { request, trees, .. } = context;
    let declared = wanted.iter().filter_map(|at| tests[*at].declared.as_ref());
    let test_files: Vec<&RepoPath> = declared.map(|it| &it.file).collect();
    let old_code = trees.overlaid(request.base, request.head, overlay(change, &test_files))?;
    remembered.keep_only([&old_code, request.head]);

    let mut runs = ControlRuns {
        context,
        tests,
        old_code,
        traced,
        remembered,
        has_migration: change.iter().any(|file| is_migration(&file.path)),
        crashed: BTreeSet::new(),
        settled: BTreeMap::new(),
    };
    for grouping in [Grouping::Named, Grouping::Batch, Grouping::Single, Grouping::Command] {
        let mut groups = runs.groups(wanted, grouping);
        groups.iter_mut().try_for_each(|group| runs.run_ahead(group))?;
        // All runs on one tree come together, so that the copy is rebuilt as seldom as can be.
        let on_base: Vec<_> =
            groups.iter().map(|group| runs.on_base(group, grouping)).collect::<Result<_, _>>()?;
        for (group, on_base) in groups.iter().zip(on_base) {
            runs.confirm(group, on_base)?;
        }
    }
    Ok(runs.settled)
}

impl<'a> ControlRuns<'a> {
    fn groups(&self, wanted: &BTreeSet<usize>, grouping: Grouping) -> Vec<Group<'a>> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for &at in wanted.iter().filter(|at| !self.settled.contains_key(at)) {
            let ReportedTest { command, call, result, .. } = self.tests[at];
            let migrates = ["migrat", "alembic", "db:"].iter().any(|it| command.contains(it));
            let stands_alone =
                |call: &&Call| !self.has_migration || !migrates && !call.names_database();
            let batch = call.filter(stands_alone).and_then(|call| call.batch_of(result));
            let key = match grouping {
                Grouping::Named | Grouping::Batch if batch.is_some() => (command, call, batch),
                Grouping::Single if self.crashed.contains(&at) => {
                    (command, call, Some(at.to_string()))
                }
                Grouping::Command => (command, None, None),
                _ => continue,
            };
            groups.entry(key).or_default().push(at);
        }
        let is_by_name = [Grouping::Named, Grouping::Single].contains(&grouping);
        let group = |((command, call, _), members)| Group {
            command,
            call,
            is_by_name,
            members,
            made_ahead: RefCell::default(),
            was_isolated: false,
        };
        groups.into_iter().map(group).collect()
    }

    /// Makes the runs of `group` side by side, if its tests turn out to pass in isolation.
    fn run_ahead(&self, group: &mut Group<'_>) -> Result<(), Error> {
        let ProofContext { request, trials, .. } = self.context;
        let is_wide = group.call.is_some_and(|call| trials.width(call) > 1);
        if !group.is_by_name || !is_wide || group.members.iter().all(|at| self.is_known(group, *at))
        {
            return Ok(());
        }
        let is_known =
            group.members.iter().all(|at| self.known_on_base(&self.tests[*at]).is_some());
        let trees = [&self.old_code, &self.old_code, request.head];
        let trees = if is_known { &trees[2..] } else { &trees[..] };
        let wanted = self.wanted(group);
        let all = Vec::from_iter(trees.iter().map(|tree| self.trial(tree, group, &wanted)));
        let runs = trials.run_isolated(&all)?.unwrap_or_default();
        if runs.last().is_some_and(|on_change| self.has_passed(group, on_change)) {
            group.made_ahead.replace(trees.iter().map(|it| (*it).clone()).zip(runs).collect());
            group.was_isolated = true;
        }
        Ok(())
    }

    /// How each test of `group` does on the base. Those that a crash left without a result are
    /// absent.
    fn on_base(
        &mut self,
        group: &Group<'_>,
        grouping: Grouping,
    ) -> Result<Vec<(usize, ControlOutcome)>, Error> {
        let known = |at: &usize| Some((*at, self.known_on_base(&self.tests[*at])?));
        if let Some(all) = group.members.iter().map(known).collect() {
            return Ok(all);
        }
        let run = self.try_on(&self.old_code, group)?;
        let mut controls = Vec::new();
        for &at in &group.members {
            let test = &self.tests[at];
            let is_lost = run.has(Outcome::Crashed) && run.outcome_of(test.result).is_none();
            match (grouping, self.read_base_run(&run, test, grouping)) {
                (Grouping::Batch, _) if is_lost => _ = self.crashed.insert(at),
                // A wider run may show more.
                (Grouping::Named, _) if is_lost => {}
                (Grouping::Named, ControlOutcome::Unknown { .. }) => {}
                (_, control) => controls.push((at, control)),
            }
        }

        for (at, message) in base_messages::of(&run, self.tests, &controls) {
            self.remembered.set_message(&self.old_code, &self.tests[at], message);
        }

        // One failure may have been chance.
        if controls.iter().any(|(_, control)| control.is_failure()) {
            let again = self.try_on(&self.old_code, group)?;
            for (at, control) in &mut controls {
                let has_passed = again.outcome_of(self.tests[*at].result) == Some(Outcome::Passed);
                if has_passed && control.is_failure() {
                    *control = ControlOutcome::Unsteady;
                }
            }
        }
        Ok(controls)
    }

    fn known_on_base(&self, test: &ReportedTest<'_>) -> Option<ControlOutcome> {
        if self.old_code == *self.context.request.head {
            return Some(ControlOutcome::Passed);
        }
        Some(match self.remembered.get(&self.old_code, test.command, test.result)? {
            Outcome::Failed => ControlOutcome::Failed,
            Outcome::NotLoaded => ControlOutcome::NotLoaded,
            _ => ControlOutcome::Passed,
        })
    }

    fn read_base_run(
        &self,
        run: &TrialRun,
        test: &ReportedTest<'_>,
        grouping: Grouping,
    ) -> ControlOutcome {
        let unknown =
            |why: &str| ControlOutcome::Unknown { why: why.to_owned(), log: run.log.clone() };
        let is_absent = |file: RepoPath| self.context.trees.read(&self.old_code, &file).is_none();
        match (run.outcome_of(test.result), run.why_unusable()) {
            (Some(Outcome::Passed), _) if self.has_migration && !run.has_own_state => {
                unknown(MAY_HAVE_MET_STATE)
            }
            (Some(Outcome::Passed), _) => ControlOutcome::Passed,
            (_, Some(why)) => unknown(&format!("on the base, {why}")),
            (Some(Outcome::Failed), _) => ControlOutcome::Failed,
            (Some(_), _) => unknown("the base skips it"),
            _ if run.has_failed_program_of(test.result) => ControlOutcome::ProgramFailed,
            _ if test.file().and_then(RepoPath::new).is_some_and(is_absent) => {
                ControlOutcome::NotLoaded
            }
            _ if run.has(Outcome::Crashed) && grouping == Grouping::Single => {
                ControlOutcome::Failed
            }
            _ if did_not_load(run, test) => ControlOutcome::NotLoaded,
            _ if run.has_failed() => unknown("another failure ended the run on the base first"),
            _ => unknown("the run on the base has no test of that name"),
        }
    }

    /// Runs `group` on a clean copy of the change, and accepts the base's result for each test that
    /// passes there. The others wait for a wider run, unless this one was of the whole command.
    fn confirm(
        &mut self,
        group: &Group<'_>,
        on_base: Vec<(usize, ControlOutcome)>,
    ) -> Result<(), Error> {
        let Group { was_isolated, .. } = *group;
        let needs_command = group.call.is_none();
        let is_all_known = on_base.iter().all(|(at, _)| self.is_known(group, *at));
        let run = (!is_all_known).then(|| self.try_on_change(group)).transpose()?;

        for (at, control) in on_base {
            let test = &self.tests[at];
            let has_not_passed =
                |run: &&TrialRun| run.outcome_of(test.result) != Some(Outcome::Passed);
            let control = match run.as_ref().filter(has_not_passed) {
                None => {
                    self.remember(test, group, &control);
                    control
                }
                Some(run) if needs_command => not_passed_in_copy(run, test),
                Some(_) => continue,
            };
            let message = self.remembered.message(&self.old_code, test);
            self.settled
                .insert(at, ControlResult { control, needs_command, was_isolated, message });
        }
        Ok(())
    }

    /// Whether both results of a test are known. A new result from the base is always confirmed by a
    /// new run, even if the test has passed on the change before.
    fn is_known(&self, group: &Group<'_>, at: usize) -> bool {
        let test = &self.tests[at];
        let on_change =
            self.remembered.get(self.context.request.head, &cache_key(group), test.result);
        on_change == Some(Outcome::Passed) && self.known_on_base(test).is_some()
    }

    fn remember(&mut self, test: &ReportedTest<'_>, group: &Group<'_>, control: &ControlOutcome) {
        let outcome = match control {
            ControlOutcome::Failed => Outcome::Failed,
            ControlOutcome::NotLoaded => Outcome::NotLoaded,
            ControlOutcome::Passed => Outcome::Passed,
            ControlOutcome::Unsteady
            | ControlOutcome::ProgramFailed
            | ControlOutcome::FailsInCopy { .. }
            | ControlOutcome::Unknown { .. } => return,
        };
        self.remembered.set(&self.old_code, test.command, test.result, outcome);
        self.remembered.set(
            self.context.request.head,
            &cache_key(group),
            test.result,
            Outcome::Passed,
        );
    }

    /// The tree with switches stands in for the change if the tests pass on it. That saves a build.
    fn try_on_change(&self, group: &Group<'_>) -> Result<TrialRun, Error> {
        let is_by_name = group.is_by_name && !group.was_isolated;
        if let Some(switched) = self.traced.and_then(TracedTree::switched).filter(|_| is_by_name) {
            let run = self.try_on(switched, group)?;
            if self.has_passed(group, &run) {
                return Ok(run);
            }
        }
        self.try_on(self.context.request.head, group)
    }

    fn try_on(&self, tree: &TreeId, group: &Group<'_>) -> Result<TrialRun, Error> {
        let mut made_ahead = group.made_ahead.borrow_mut();
        match made_ahead.iter().position(|(made_on, _)| made_on == tree) {
            Some(at) => Ok(made_ahead.remove(at).1),
            None => self.context.trials.run(&self.trial(tree, group, &self.wanted(group))),
        }
    }

    fn trial<'t>(
        &self,
        tree: &'t TreeId,
        group: &Group<'t>,
        wanted: &'t [Wanted<'t>],
    ) -> Trial<'t> {
        let mode = match group.call {
            Some(call) if group.is_by_name => TrialMode::Named(call, wanted),
            Some(call) => TrialMode::Only(call, wanted),
            None => TrialMode::KeepGoing,
        };
        let is_base = *tree == self.old_code && tree != self.context.request.head;
        let purpose = if is_base { TrialPurpose::Base } else { TrialPurpose::Change };
        Trial { purpose, ..Trial::new(tree, group.command, mode) }
    }

    fn wanted(&self, group: &Group<'_>) -> Vec<Wanted<'a>> {
        group.members.iter().map(|at| self.tests[*at].wanted()).collect()
    }

    fn has_passed(&self, group: &Group<'_>, run: &TrialRun) -> bool {
        let has_passed =
            |at: &usize| run.outcome_of(self.tests[*at].result) == Some(Outcome::Passed);
        run.why_unusable().is_none() && group.members.iter().all(has_passed)
    }
}

/// The name under which the cache holds that the tests of `group` pass on a clean copy of the
/// change.
fn cache_key(group: &Group<'_>) -> String {
    format!("{} {}", if group.call.is_some() { "part of" } else { "all of" }, group.command)
}
