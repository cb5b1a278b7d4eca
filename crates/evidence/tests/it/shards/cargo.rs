use pitcrew_ecosystems::reports::Outcome::{Crashed, Failed, Skipped};
use pitcrew_evidence::TrialMode;

use super::suite::{PARTS, Suite, results};

const MANIFEST: &str = "[package]\nname = 'shop'\nedition = '2021'\n[workspace]\n";

fn library() -> String {
    let tests =
        PARTS.map(|part| format!("#[test] fn {part}() {{}} #[test] fn {part}_twice() {{}}\n"));
    tests.concat() + "#[test] fn fails() { panic!() }\n#[test] #[ignore] fn later() {}\n"
}

fn suite() -> Suite {
    Suite::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", &library())])
}

#[test]
fn one_test_binary_is_split_by_name() {
    let suite = suite();
    suite.assert_splits("cargo test --lib", &[Failed, Skipped]);
    suite.assert_splits("cargo test --lib -- --skip tax --test-threads 2 twice", &[]);
    suite.assert_empty_shard_passes("cargo test --lib");
}

#[test]
fn a_test_keeps_its_shard_when_others_are_added_and_the_project_moves() {
    let mut grown = suite();
    grown.write("src/lib.rs", &(library() + "#[test] fn added() {}\n#[test] fn bonus() {}\n"));
    let [before, after] =
        [suite(), grown].map(|suite| suite.shards("cargo test --lib", TrialMode::KeepGoing));
    for (before, after) in before.into_iter().zip(after) {
        assert!(before.results().count() > 0);
        assert!(results(&[before]).is_subset(&results(&[after])));
    }
}

#[test]
fn doctests_and_a_binary_with_its_own_harness_run_in_one_shard() {
    let mut suite = suite();
    suite.write("Cargo.toml", &format!("{MANIFEST}[[test]]\nname = 'own'\nharness = false\n"));
    suite.write("tests/own.rs", "fn main() { panic!() }\n");
    let doctests = "/// ```\n/// panic!()\n/// ```\npub fn bad() {}\n\
                    /// ```\n/// shop::good()\n/// ```\npub fn good() {}\n";
    suite.write("src/lib.rs", &(library() + doctests));
    let runs = suite.assert_splits("cargo test", &[Failed, Crashed]);
    let all = || runs.iter().flat_map(|run| run.results());
    assert_eq!(all().filter(|it| it.outcome == Crashed).count(), 1);
    assert_eq!(all().filter(|it| it.unit == "doc").count(), 2);
}

#[test]
fn the_tests_of_one_thread_stay_together() {
    let runs = suite().shards("cargo test --lib -- --test-threads=1", TrialMode::AsWritten);
    let mut counts: Vec<_> = runs.iter().map(|run| run.results().count()).collect();
    counts.sort_unstable();
    assert_eq!(counts, [0, 0, 14]);
}

#[test]
fn a_build_failure_is_in_every_shard() {
    let mut suite = suite();
    suite.write("tests/broken.rs", "fn broken(");
    for run in suite.shards("cargo test", TrialMode::KeepGoing) {
        assert!(run.failed_steps[0].output.contains("tests/broken.rs"));
    }
}

#[test]
fn a_cargo_that_a_test_starts_runs_all_its_tests() {
    let nests = r#"#[test] fn nests() {
        let output = std::process::Command::new("cargo").args(["test", "--lib"]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("running 14 tests"));
    }"#;
    let mut suite = suite();
    suite.write("tests/nests.rs", nests);
    let runs = suite.shards("cargo test --test nests", TrialMode::AsWritten);
    assert_eq!(Vec::from_iter(results(&runs)), [" nests tests/nests.rs nests Passed"]);
}

#[test]
fn a_project_that_has_its_own_launcher_or_opts_out_is_not_split() {
    let mut suite = suite();
    suite.assert_unsplit("PITCREW_SHARD= cargo test --lib");
    suite.write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = 'env'\n");
    suite.assert_unsplit("cargo test --lib");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest() {
    let mut suite = suite();
    suite.assert_splits("cargo nextest run", &[Failed, Skipped]);
    suite.assert_empty_shard_passes("cargo nextest run");
    suite.write("tests/broken.rs", "fn broken(");
    for run in suite.shards("cargo nextest run", TrialMode::KeepGoing) {
        assert!(run.failed_steps[0].output.contains("tests/broken.rs"));
    }
}
