//! Runs only the tests that have failed, which mostly settles a failing check in a fraction of the
//! suite's time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::reports::{Outcome, TestResult};
use pitcrew_ecosystems::runners::{Call, Wanted};

use super::comparison::Comparison;
use crate::proof::{CommandVerdict, Failure};
use crate::request::{ProofContext, ProofRequest};
use crate::trial_run::TrialRun;
use crate::trials::{Error, Trial, TrialMode, TrialPurpose, Trials};

/// A quicker command is run whole, which costs little and tells more.
const LEAST_COMMAND_TIME: Duration = Duration::from_secs(2);
/// With more starts of a runner than this, the whole command may well be quicker.
const MAX_BATCHES: usize = 4;

type Batches<'a> = BTreeMap<(&'a Call, String), Vec<Wanted<'a>>>;

/// Runs the tests that are named in `failures` on the head, as the `earlier` run of `command` started
/// them. If some fail again, it gives the verdict on that.
pub fn fail_again(
    request: &ProofRequest<'_>,
    trials: &dyn Trials,
    command: &str,
    earlier: &TrialRun,
    failures: &[Failure],
) -> Result<Option<CommandVerdict>, Error> {
    let is_named = |test: &TestResult| failures.contains(&Failure::of_test(test, command));
    let Some(batches) = batches(earlier, is_named) else { return Ok(None) };
    let mut runs = Vec::new();
    for ((call, _), wanted) in &batches {
        let trial = Trial::new(request.head, command, TrialMode::Named(call, wanted));
        runs.push(trials.run(&Trial { purpose: TrialPurpose::Retry, ..trial })?);
    }
    let run = TrialRun::joined(&Vec::from_iter(&runs));
    let still_failing = run.results().filter(|it| it.outcome == Outcome::Failed && is_named(it));
    let found = Comparison { new_tests: still_failing.cloned().collect(), ..Comparison::default() };
    if found.new_tests.is_empty() || run.why_unusable().is_some() {
        return Ok(None);
    }
    // The earlier check has shown that none of them fails on the base.
    let base = TrialRun::new(Some(0), run.log.clone());
    Ok(Some(found.into_verdict(request, command, &run, Some(&base))))
}

/// How the failed tests of the `first` run do on the base when they are asked for by name, if that
/// can tell.
/// `linked` has the identities of those that block in any case.
pub(super) fn on_base(
    ProofContext { request, trees, trials }: ProofContext<'_>,
    command: &str,
    first: &TrialRun,
    linked: &BTreeSet<String>,
) -> Result<Option<TrialRun>, Error> {
    let Some(batches) = batches(first, |_| true) else { return Ok(None) };
    let is_on_base = |test: &Wanted<'_>| {
        test.file.and_then(RepoPath::new).is_none_or(|it| trees.read(request.base, &it).is_some())
    };
    let mut runs = Vec::new();
    for ((call, _), mut wanted) in batches {
        wanted.retain(is_on_base);
        if wanted.is_empty() {
            continue;
        }
        let trial = Trial::new(request.base, command, TrialMode::Named(call, &wanted));
        let run = trials.run(&Trial { purpose: TrialPurpose::Base, ..trial })?;
        // A test with no result is new, unless the runner could not work by itself.
        let has_worked =
            run.exit_code == Some(0) || run.has(Outcome::Passed) && !run.has(Outcome::NotLoaded);
        let is_told = |test: &Wanted<'_>| {
            has_worked
                || run.outcome_of(test.result).is_some()
                || linked.contains(&test.result.identity())
        };
        if run.why_unusable().is_some() || run.has(Outcome::Crashed) || !wanted.iter().all(is_told)
        {
            return Ok(None);
        }
        runs.push(run);
    }
    Ok(Some(TrialRun::joined(&Vec::from_iter(&runs))))
}

/// How the files with the failed tests of the `first` run do on the base, if its runner is one under
/// which they do just the same in the suite.
pub(super) fn files_on_base(
    ProofContext { request, trees, trials }: ProofContext<'_>,
    command: &str,
    first: &TrialRun,
) -> Result<Option<TrialRun>, Error> {
    let files = trees.files(request.base)?;
    let is_isolated =
        |(test, call): (_, Option<&Call>)| call.is_some_and(|it| it.isolates_files(test, &files));
    let Some(batches) = batches(first, |_| true).filter(|_| first.failures().all(is_isolated))
    else {
        return Ok(None);
    };
    let mut runs = Vec::new();
    for ((call, _), wanted) in &batches {
        let trial = Trial::new(request.base, command, TrialMode::Only(call, wanted));
        runs.push(trials.run(&Trial { purpose: TrialPurpose::Base, ..trial })?);
    }
    Ok(Some(TrialRun::joined(&Vec::from_iter(&runs))))
}

/// The wanted failures of `run` by the start that repeats them, if each has one and that saves time.
fn batches(run: &TrialRun, is_wanted: impl Fn(&TestResult) -> bool) -> Option<Batches<'_>> {
    let mut batches = Batches::new();
    for (result, call) in run.failures().filter(|(test, _)| is_wanted(test)) {
        let call = call.filter(|_| result.outcome == Outcome::Failed)?;
        let wanted = Wanted { result, file: result.file.as_deref() };
        batches.entry((call, call.batch_of(result)?)).or_default().push(wanted);
    }
    let is_worth_it = run.took >= LEAST_COMMAND_TIME && (1..=MAX_BATCHES).contains(&batches.len());
    is_worth_it.then_some(batches)
}
