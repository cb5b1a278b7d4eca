//! Is a test of the base still in the source, and no longer run?
//!
//! The static checks know the usual ways to skip a test. Code around a test has endless others, such
//! as a condition or a loader that filters it out. All of them show in the results: the test has one
//! when the base's test code runs, and none when the change's does.

use std::collections::{BTreeMap, HashSet};

use pitcrew_agent_core::{FileChange, RepoPath, rule_id};
use pitcrew_checks::{Declaration, declarations};
use pitcrew_ecosystems::reports::{Outcome, TestResult};

use crate::doubt::Doubt;
use crate::links::ReportedTest;
use crate::names::printable;
use crate::request::ProofContext;
use crate::trial_run::TrialRun;

const MAX_NAMED: usize = 10;

/// `old_runs` are those of the base's tests on the new code, and `tests` are the head's own. The
/// doubts have the rule `test-lost`, and the caller has them block.
pub(super) fn find(
    ProofContext { request, trees, .. }: ProofContext<'_>,
    change: &[FileChange],
    old_runs: &[(&str, TrialRun)],
    tests: &[ReportedTest<'_>],
) -> Vec<Doubt> {
    let has_run = |test: &&TestResult| matches!(test.outcome, Outcome::Passed | Outcome::Failed);
    let now: Vec<_> = tests.iter().map(|test| test.result).filter(has_run).collect();
    let identities: HashSet<_> = now.iter().map(|test| test.identity()).collect();
    let before = old_runs.iter().flat_map(|(_, run)| run.results()).filter(has_run);

    let mut declared = BTreeMap::<RepoPath, Vec<Declaration>>::new();
    let mut silenced = Vec::new();
    for test in before.filter(|test| !identities.contains(&test.identity())) {
        // A runner that names no file leaves the changed ones to look in.
        let files = match test.file.as_ref().and_then(RepoPath::new) {
            Some(file) => vec![file],
            None => change.iter().map(|file| file.path.clone()).collect(),
        };
        for file in &files {
            let read = || declarations(file, &trees.read(request.head, file).unwrap_or_default());
            declared.entry(file.clone()).or_insert_with(read);
        }
        let fitting =
            files.iter().flat_map(|file| &declared[file]).filter(|it| it.distance(test).is_some());
        let innermost = fitting.max_by_key(|it| it.path.len());
        // A table that has lost a row still has results.
        let lost = innermost.filter(|it| now.iter().all(|other| it.distance(other).is_none()));
        silenced.extend(lost.filter(|it| !silenced.contains(*it)).cloned());
    }

    let doubt = |test: &Declaration| {
        let name = printable(&test.path.join(" > "));
        let message = format!("The test {name:?} ran on the base, and now does not.");
        Doubt::new(rule_id::TEST_LOST, message).about_test(&name).at(&test.file, Some(test.line))
    };
    silenced.iter().take(MAX_NAMED).map(doubt).collect()
}
