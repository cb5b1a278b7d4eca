//! Matches the results of two runs by their tests.

use std::collections::{BTreeSet, HashMap, HashSet};

use pitcrew_ecosystems::reports::{Outcome, TestResult};
use pitcrew_ecosystems::runners::Call;

use crate::trial_run::{RunnerReport, TrialRun};

/// A failed test, with the start of the runner that ran it.
pub(super) type Failed<'a> = (&'a TestResult, Option<&'a Call>);

/// Whether some tests fail in the `first` run, and just those fail on the `base`.
pub(super) fn has_same_failures(first: &TrialRun, base: &TrialRun) -> bool {
    let failed = |run| -> BTreeSet<_> {
        numbered_failures(run)
            .map(|(key, (test, _))| (key, test.outcome == Outcome::Failed))
            .collect()
    };
    let failed_first = failed(first);
    base.why_unusable().is_none() && !failed_first.is_empty() && failed_first == failed(base)
}

/// The failed tests of `run`. Tests may share an identity, so each also has its number among those.
pub(super) fn numbered_failures(
    run: &TrialRun,
) -> impl Iterator<Item = ((String, usize), Failed<'_>)> {
    let mut seen = HashMap::<String, usize>::new();
    run.tests().filter_map(move |(test, call)| {
        let number = seen.entry(test.identity()).or_default();
        *number += 1;
        run.is_failure(test, call).then(|| ((test.identity(), *number), (test, call)))
    })
}

/// The file of `test`, or else its package or binary.
pub(super) fn place(test: &TestResult) -> &str {
    test.file.as_ref().unwrap_or(&test.unit)
}

pub(super) fn identities(
    run: &TrialRun,
    is_wanted: impl Fn(&TestResult) -> bool,
) -> HashSet<String> {
    run.results().filter(|it| is_wanted(it)).map(TestResult::identity).collect()
}

/// The reports of `second`, without the tests that `first` has too.
pub(super) fn only_in(mut second: TrialRun, first: &TrialRun) -> Vec<RunnerReport> {
    let seen = identities(first, |_| true);
    for report in &mut second.reports {
        report.results.retain(|test| !seen.contains(&test.identity()));
    }
    second.reports.retain(|report| !report.results.is_empty());
    second.reports
}
