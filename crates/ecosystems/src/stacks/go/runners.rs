//! `go test`.

use pitcrew_agent_core::RepoPath;

use crate::Files;
use crate::reports::TestResult;
use crate::runners::{TestRunner, TestRunners, Wanted, Words};

pub(super) const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["go"],
    shim: include_str!("probe/go.sh"),
    files: &[("go_shard.sh", include_str!("probe/go_shard.sh"))],
    runners: &[TestRunner { batch, narrow, builds: true, ..TestRunner::new("go") }],
    package_folder,
    ..TestRunners::NONE
};

/// Options that take no value.
const FLAGS: &[&str] = &["-v", "-race", "-short", "-cover", "-json", "-failfast"];

/// A panic ends the whole test binary, so each test function runs by itself.
fn batch(test: &TestResult) -> String {
    format!("{} {:?}", test.unit, test.path.first())
}

fn narrow(words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    let Some(test) = tests.first().map(|test| test.result) else { return words.all };
    let mut line = words.without_paths(words.count_through(|word| word == "test"), FLAGS);
    let end = line.iter().position(|word| word == "-args").unwrap_or(line.len());
    let function = test.path.first().map(|name| format!("-run=^{name}$"));
    line.splice(end..end, [test.unit.clone()].into_iter().chain(function));
    line
}

/// The folder of the package that `result` is from, by the module with the longest name that fits.
fn package_folder(result: &TestResult, files: &Files<'_>) -> Option<String> {
    let package = format!("{}/", result.unit);
    let within = |manifest: &RepoPath| {
        let text = files.read(manifest.as_str())?;
        let module = text.lines().find_map(|line| line.strip_prefix("module "))?.trim();
        let rest = package.strip_prefix(module)?.strip_prefix('/')?;
        Some((module.len(), format!("{}{rest}", manifest.folder())))
    };
    let manifests = files.paths().iter().filter(|file| file.file_name() == "go.mod");
    manifests.filter_map(within).max().map(|(_, folder)| folder)
}
