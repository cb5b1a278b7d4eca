use std::env;
use std::os::unix::fs::symlink;

use pitcrew_ecosystems::reports::Outcome::{self, Failed, NotLoaded};
use pitcrew_ecosystems::runners::Wanted;
use pitcrew_evidence::TrialMode;

use super::suite::{Suite, passed, results};

/// A project whose test files start with `head`, which must give them the function `it`.
struct Project {
    suite: Suite,
    head: &'static str,
    extension: &'static str,
}

impl Project {
    fn new(script: &str, head: &'static str, extension: &'static str) -> Self {
        let manifest = serde_json::json!({"scripts": {"test": script}}).to_string();
        let body = if head.contains("'ava'") { "(t) => t.pass()" } else { "() => {}" };
        let text = format!("{head}\nit('PART one', {body})\nit('PART two', {body})\n");
        let suite =
            Suite::new(&[("package.json", &manifest), ("src/unused.js", "exports.a = 1\n")])
                .with_parts(&format!("test/PART.test.{extension}"), &text);
        let modules = env::var_os("PITCREW_TEST_NODE_MODULES").expect("xtask names the packages");
        symlink(modules, suite.top().join("node_modules")).unwrap();
        Self { suite, head, extension }
    }

    fn add(&mut self, name: &str, text: &str) {
        let path = format!("test/{name}.test.{}", self.extension);
        self.suite.write(&path, &format!("{}\n{text}\n", self.head));
    }

    fn add_failing_test(&mut self) {
        self.suite.assert_empty_shard_passes("npm test");
        self.add("fails", "it('fails', () => { throw new Error('wrong') })");
    }

    /// For a runner that goes on after a file has not loaded, which then has the outcome `broken`.
    fn check(mut self, broken: Outcome) -> Suite {
        self.add_failing_test();
        self.add("broken", "throw new Error('does not load')");
        self.suite.assert_splits("npm test", &[Failed, broken]);
        self.suite
    }

    /// For a runner that stops when a file does not load.
    fn check_stopping(mut self) {
        self.add_failing_test();
        self.suite.assert_splits("npm test", &[Failed]);
        self.add("broken", "throw new Error('does not load')");
        let runs = self.suite.shards("npm test", TrialMode::KeepGoing);
        let mut steps = runs.iter().flat_map(|run| &run.failed_steps);
        assert!(steps.any(|step| step.output.contains("does not load")));
    }
}

#[test]
#[ignore = "needs Jest"]
fn jest() {
    let project = Project::new("jest", "", "js");
    project.suite.assert_threshold_is_off(
        r#"npm test -- --coverage --collectCoverageFrom='src/*' --coverageThreshold='{"global": {"lines": 100}}'"#,
    );
    project.check(NotLoaded);
}

#[test]
#[ignore = "needs Jest"]
fn a_project_that_splits_jest_itself_loses_no_test_and_its_call_is_whole() {
    let script = r#"NODE_OPTIONS="$NODE_OPTIONS --no-warnings" jest --shard $PITCREW_SHARD"#;
    let runs = Project::new(script, "", "js").suite.shards("npm test", TrialMode::AsWritten);
    assert_eq!(runs.iter().map(passed).collect::<Vec<_>>(), [4, 4, 4]);
    assert_eq!(results(&runs).len(), 12);

    let result = runs[2].results().next().unwrap();
    let wanted = [Wanted { result, file: result.file.as_deref() }];
    let mode = TrialMode::Only(runs[1].reports[0].call.as_ref().unwrap(), &wanted);
    assert_eq!(passed(&Project::new(script, "", "js").suite.run("npm test", mode, None)), 2);
}

#[test]
#[ignore = "needs Vitest"]
fn vitest() {
    let project = Project::new("vitest run", "import { it } from 'vitest'", "mjs");
    project.suite.assert_threshold_is_off(
        "npm test -- --coverage --coverage.include='src/*' --coverage.thresholds.lines=100",
    );
    project.check(NotLoaded);
}

#[test]
#[ignore = "needs Mocha, c8 and nyc"]
fn mocha() {
    let project = Project::new("mocha --fail-zero", "", "js");
    for tool in ["c8", "nyc"] {
        let command = format!("npx {tool} --all --check-coverage --lines 100 mocha");
        project.suite.assert_threshold_is_off(&command);
    }
    project.check_stopping();
}

#[test]
#[ignore = "needs Mocha"]
fn mocha_in_parallel() {
    Project::new("mocha --parallel --jobs 2", "", "js").check(Failed);
}

#[test]
#[ignore = "needs Node"]
fn node_test() {
    let mut project = Project::new("node --test", "const { it } = require('node:test')", "js");
    let nests = "it('nests', () => {
        const { NODE_TEST_CONTEXT, ...env } = process.env
        const files = ['cart', 'order', 'price', 'tax'].map((it) => `test/${it}.test.js`)
        const words = [...process.execArgv, '--test', '--test-reporter=tap', ...files]
        const output = require('node:child_process').execFileSync('node', words, { env })
        require('node:assert').match(String(output), /# tests 8/)
    })";
    project.add("nests", nests);
    let suite = project.check(NotLoaded);
    let runs = suite.assert_splits("node --test --test-reporter=tap", &[Failed, NotLoaded]);
    assert_eq!(runs.iter().map(passed).sum::<usize>(), 13);
}

#[test]
#[ignore = "needs Node"]
fn the_function_run_of_node_test() {
    let mut project = Project::new("node run.js", "const { it } = require('node:test')", "js");
    let script = "const files = require('node:fs').readdirSync('test').map((it) => `test/${it}`)
        require('node:test').run({ files }).on('test:fail', () => (process.exitCode = 1)).resume()";
    project.suite.write("run.js", script);
    project.check(NotLoaded);
}

/// AVA would split its files once more where it sees these variables of GitLab's.
#[test]
#[ignore = "needs AVA"]
fn ava() {
    let suite = Project::new("ava", "import it from 'ava'", "mjs").check(NotLoaded);
    let in_job = "GITLAB_CI=true CI_NODE_INDEX=1 CI_NODE_TOTAL=3 npm test -- 'test/c*'";
    assert_eq!(suite.shards(in_job, TrialMode::AsWritten).iter().map(passed).sum::<usize>(), 4);
}

#[test]
#[ignore = "needs Jasmine"]
fn jasmine() {
    Project::new("jasmine 'test/*.js'", "", "js").check_stopping();
}

#[test]
#[ignore = "needs Playwright"]
fn playwright() {
    let head = "const { test: it } = require('@playwright/test')";
    Project::new("playwright test", head, "js").check_stopping();
}
