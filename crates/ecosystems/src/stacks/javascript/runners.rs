//! Jest, Vitest, Mocha, AVA, Jasmine, Playwright, Karma, Web Test Runner and `node --test`.
//!
//! Node loads `preload.cjs` when it starts, as `NODE_OPTIONS` tells it to. That listens to the runner
//! from inside its process, so the project's own reporters and report files stay as they are.

use crate::runners::{TestRunner, TestRunners, Wanted, Words};

pub(super) const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["node"],
    shim: include_str!("probe/node.sh"),
    files: &[
        ("node/ava.cjs", include_str!("probe/ava.cjs")),
        ("node/chrome.cjs", include_str!("probe/chrome.cjs")),
        ("node/jasmine.cjs", include_str!("probe/jasmine.cjs")),
        ("node/jest.cjs", include_str!("probe/jest.cjs")),
        ("node/karma.cjs", include_str!("probe/karma.cjs")),
        ("node/mocha.cjs", include_str!("probe/mocha.cjs")),
        ("node/node-run.cjs", include_str!("probe/node-run.cjs")),
        ("node/node-shard.cjs", include_str!("probe/node-shard.cjs")),
        ("node/node-test.cjs", include_str!("probe/node-test.cjs")),
        ("node/playwright.cjs", include_str!("probe/playwright.cjs")),
        ("node/playwright-shard.cjs", include_str!("probe/playwright-shard.cjs")),
        ("node/preload.cjs", include_str!("probe/preload.cjs")),
        ("node/record.cjs", include_str!("probe/record.cjs")),
        ("node/shard.cjs", include_str!("probe/shard.cjs")),
        ("node/thresholds.cjs", include_str!("probe/thresholds.cjs")),
        ("node/vitest.cjs", include_str!("probe/vitest.cjs")),
        ("node/web-test-runner.cjs", include_str!("probe/web-test-runner.cjs")),
    ],
    prelude: include_str!("probe/prelude.sh"),
    // Turborepo would otherwise keep the first two variables from its tasks.
    keep_going: "export {npm,pnpm}_config_script_shell=\"$PITCREW_REPORTS/shell/steps\" TURBO_ENV_MODE=loose\n",
    runners: &[
        TestRunner { isolates_files: |_, _| true, ..TestRunner::new("jest") },
        TestRunner::new("karma"),
        TestRunner { batch: TestRunner::by_file, ..TestRunner::new("mocha") },
        TestRunner::new("node-run"),
        TestRunner::new("web-test-runner"),
        TestRunner { narrow: name_files, isolates_files: |_, _| true, ..TestRunner::new("ava") },
        TestRunner { batch: TestRunner::by_file, narrow: name_files, ..TestRunner::new("jasmine") },
        TestRunner { narrow: name_files, ..TestRunner::new("node") },
        TestRunner {
            batch: TestRunner::by_file,
            narrow: name_files,
            ..TestRunner::new("playwright")
        },
        TestRunner { narrow: for_vitest, isolates_files: |_, _| true, ..TestRunner::new("vitest") },
    ],
    ..TestRunners::NONE
};

/// Options that take no value.
const FLAGS: &[&str] =
    &["--test", "--run", "--coverage", "--verbose", "--serial", "--experimental-test-coverage"];

/// Names the tests' files in place of the paths that the command line had.
fn name_files(words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    // The script stays, and so does a subcommand after it, though a folder may have the same name.
    let script = words.all.iter().rposition(|word| word.contains("node_modules"));
    let is_subcommand = |at: usize| words.all.get(at).is_some_and(|word| word == "test");
    let fixed = match script {
        Some(at) if words.all[at].contains("playwright") && is_subcommand(at + 1) => at + 2,
        _ => 1,
    };
    words.with_files(tests, fixed, FLAGS)
}

/// Coverage is of no use for a few tests, and takes time.
fn for_vitest(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    words.all.retain(|word| word != "--coverage");
    name_files(words, tests)
}
