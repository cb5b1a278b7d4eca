//! Old, new and flaky failures.

use std::time::Duration;

use pitcrew_agent_core::TreeId;
use pitcrew_evidence::{Failure, OutsideCause, Proof, ProofCache, TrialRun};

use crate::script::{Script, objections, run, run_after_lint, stopped};

fn names(failures: &[Failure]) -> Vec<&str> {
    failures.iter().map(|it| it.name.as_str()).collect()
}

fn red_on_both_sides() -> Script {
    let trials = ["head as written", "base keep going", "head keep going"];
    Script::new(trials.map(|it| (it, run("old:failed adds:passed"))))
}

fn linted(on_base: &str, on_head: &str) -> Proof {
    Script::new([
        ("head as written", stopped(Some(1))),
        ("base keep going", run_after_lint(on_base, "adds:passed")),
        ("head keep going", run_after_lint(on_head, "adds:passed")),
    ])
    .prove()
}

#[test]
fn a_command_that_passes_is_not_run_on_the_base() {
    assert!(objections(&Script::new([("head as written", run("adds:passed"))]).prove()).is_empty());
}

#[test]
fn a_known_failure_blocks_only_when_the_rules_are_strict() {
    let mut cache = ProofCache::default();
    let proof = red_on_both_sides().prove_with(&mut cache);
    assert_eq!(names(&proof.commands[0].known_failures), ["old"]);
    assert!(objections(&proof).is_empty());
    assert!(cache.passed_run(&TreeId::new("base"), "npm run check").is_none());

    let mut strict = red_on_both_sides();
    strict.rules.is_strict = true;
    assert!(objections(&strict.prove())[0].ends_with(r#"as on the base: "old"."#));
}

#[test]
fn a_new_failure_is_never_called_old() {
    let proof = Script::new([
        ("head as written", run("old:failed adds:failed")),
        ("base keep going", run("old:failed adds:passed")),
        ("head only", run("adds:failed")),
    ])
    .prove();
    assert_eq!(proof.commands[0].fails_on_base, Some(false));
    assert!(objections(&proof)[0].ends_with(r#"did not on the base: "adds"."#));
}

#[test]
fn a_new_failure_that_an_old_one_hid_is_found() {
    let proof = Script::new([
        ("head as written", run("old:failed")),
        ("base keep going", run("old:failed later:passed")),
        ("head keep going", run("old:failed later:failed")),
        ("head only", run("later:failed")),
    ])
    .prove();
    assert_eq!(names(&proof.commands[0].new_failures), ["later"]);
}

#[test]
fn one_old_failure_does_not_excuse_two_of_its_name() {
    let proof = Script::new([
        ("head as written", run("works:failed works:failed")),
        ("base keep going", run("works:failed works:passed")),
        ("head only", run("works:failed works:failed")),
    ])
    .prove();
    assert_eq!(names(&proof.commands[0].new_failures), ["works"]);
}

#[test]
fn a_test_is_flaky_only_if_it_passes_alone_and_among_the_others() {
    let with_second_run = |results| {
        Script::new([
            ("head as written", run("adds:failed")),
            ("base keep going", run("adds:passed")),
            ("head only", run("adds:passed")),
            ("head keep going", run(results)),
        ])
        .prove()
    };
    let flaky = with_second_run("adds:passed");
    assert_eq!(names(&flaky.commands[0].flaky_tests), ["adds"]);
    assert!(objections(&flaky).is_empty());
    assert_eq!(names(&with_second_run("adds:failed").commands[0].new_failures), ["adds"]);
}

#[test]
fn a_linter_is_compared_by_what_it_reports() {
    let old = "tax.js\n  3:1  error  no-var\n\n1 problem in 0.4s\n";
    let moved = linted(old, &old.replace("3:1", "9:1").replace("0.4", "1.2"));
    assert_eq!(names(&moved.commands[0].known_failures), ["eslint ."]);
    assert!(objections(&moved).is_empty());

    let more = linted(old, &format!("cart.js\n  1:1  error  no-var\n{old}"));
    assert!(objections(&more)[0].contains("reports what it did not on the base: cart.js"));
}

#[test]
fn output_that_cannot_be_compared_blocks_and_says_so() {
    for (old, new) in [("Killed", "Killed"), ("tax.js:1 x\n1 error", "tax.js:1 x\n2 errors")] {
        assert!(objections(&linted(old, new))[0].contains("Old failures cannot be told from new"));
    }
}

#[test]
fn a_base_that_could_not_be_run_excuses_nothing() {
    let mut on_base = run("adds:failed");
    on_base.obstacle = Some("the install failed".to_owned());
    let runs = [("head as written", run("adds:failed")), ("base keep going", on_base)];
    let proof = Script::new(runs.into_iter().chain([("head only", run("adds:failed"))])).prove();
    assert!(objections(&proof)[0].contains("cannot be compared with the base, where the install"));
}

#[test]
fn a_cause_outside_the_code_replaces_the_advice_to_fix_it() {
    let mut first = run("adds:failed");
    first.likely_cause = Some(OutsideCause::new("It lacks X.", "Set X."));
    let proof = Script::new([
        ("head as written", first),
        ("base keep going", run("")),
        ("head only", run("adds:failed")),
    ])
    .prove();
    let objection = proof.commands[0].objection.as_ref().unwrap();
    assert_eq!(objection.finding.remediation, "It lacks X. Set X.");
}

#[test]
fn a_refactoring_may_not_lose_a_test() {
    let mut script = Script::new([
        ("head as written", run("adds:passed halves:skipped")),
        ("base keep going", run("adds:passed halves:passed")),
    ]);
    script.rules.is_refactoring = true;
    assert!(objections(&script.prove())[0].starts_with(r#"test-lost: The test "halves""#));
}

#[test]
fn an_old_failure_that_now_ends_its_file_early_blocks() {
    let proof = Script::new([
        ("head as written", run("old:failed")),
        ("base keep going", run("old:failed adds:passed")),
        ("head keep going", run("old:failed")),
    ])
    .prove();
    assert!(objections(&proof)[0].ends_with("keeps some of its tests from running."));
}

#[test]
fn tests_that_load_on_neither_side_show_nothing() {
    let trials = ["head as written", "base keep going", "head keep going"];
    let proof = Script::new(trials.map(|it| (it, run(":not_loaded")))).prove();
    assert!(objections(&proof)[0].ends_with("its tests do not load."));
}

#[test]
fn a_new_lint_is_quoted_with_its_message_and_without_the_time() {
    let old = "F401 unused\n --> tax.js:1:1\n";
    let proof =
        linted(old, &format!("{old}2026-01-02T10:20:30.456Z F821 undefined\n --> tax.js:4:1\n"));
    assert!(objections(&proof)[0].ends_with("on the base: F821 undefined at tax.js."));
}

fn slow(results: &str) -> TrialRun {
    let mut run = run(results);
    run.took = Duration::from_secs(30);
    run
}

#[test]
fn a_new_failure_in_a_slow_suite_needs_only_its_own_test_on_the_base() {
    let proof = Script::new([
        ("head as written", slow("adds:failed")),
        ("base named", run("adds:passed")),
        ("head named", run("adds:failed")),
    ])
    .prove();
    assert_eq!(names(&proof.commands[0].new_failures), ["adds"]);
    assert!(proof.commands[0].may_retry);
}

#[test]
fn a_test_that_fails_only_alone_on_the_base_is_neither_known_nor_retried() {
    let proof = Script::new([
        ("head as written", slow("needy:failed adds:failed")),
        ("base named", run("needy:failed adds:passed")),
        ("base keep going", run("needy:passed adds:passed")),
        ("head only", run("needy:failed adds:failed")),
    ])
    .prove();
    assert_eq!(names(&proof.commands[0].new_failures), ["adds", "needy"]);
    assert!(!proof.commands[0].may_retry);
}

#[test]
fn a_failure_of_a_command_with_several_steps_is_excused_only_by_whole_runs() {
    for alone_on_base in [run("old:failed"), stopped(Some(1))] {
        let proof = Script::new([
            ("head as written", slow("old:failed")),
            ("base named", alone_on_base),
            ("base keep going", run("old:failed")),
            ("head keep going", run("old:failed")),
        ])
        .prove();
        assert_eq!(
            (objections(&proof), names(&proof.commands[0].known_failures)),
            (vec![], vec!["old"])
        );
    }
}

fn one_runner(rest: impl IntoIterator<Item = (&'static str, &'static str)>) -> Script {
    let first =
        [("head as written", slow("old:failed adds:passed")), ("base named", run("old:failed"))];
    let mut script = Script::new(
        first.into_iter().chain(rest.into_iter().map(|(it, results)| (it, run(results)))),
    );
    script.command = "jest";
    script
}

#[test]
fn a_runner_that_isolates_files_needs_only_the_file_of_a_known_failure() {
    let proof = one_runner([("base only", "old:failed adds:passed")]).prove();
    assert_eq!(
        (objections(&proof), names(&proof.commands[0].known_failures)),
        (vec![], vec!["old"])
    );
}

#[test]
fn a_test_that_needs_the_rest_of_its_file_on_the_base_is_not_known() {
    let passes = "old:passed adds:passed";
    let rest = [("base only", passes), ("base keep going", passes), ("head only", "old:failed")];
    assert_eq!(names(&one_runner(rest).prove().commands[0].new_failures), ["old"]);
}

#[test]
fn an_earlier_failure_on_the_base_counts_only_if_it_is_seen_again() {
    let with_earlier_run = |script: Script| {
        let mut cache = ProofCache::default();
        cache.add_earlier_run(&TreeId::new("base"), "jest", run("old:failed adds:passed"));
        script.prove_with(&mut cache).commands.remove(0)
    };
    assert_eq!(names(&with_earlier_run(one_runner([])).known_failures), ["old"]);

    let mut mended = Script::new([
        ("head as written", slow("old:failed adds:passed")),
        ("base named", run("old:passed")),
        ("head named", run("old:failed")),
    ]);
    mended.command = "jest";
    assert_eq!(names(&with_earlier_run(mended).new_failures), ["old"]);
}
