//! Which failures are old, which are flaky and which are new, through real runs in real copies.

use serde_json::{Value, json};

use super::evidence::{RUNNER, TAGGED, counting};
use super::{EDITED, Session, states, text};

const BROKEN: &str = "was always broken:no such text\n";
const ZERO: &str = "is zero: 0$\n";

/// A finished change to a project that has these `files` and `old_tests`.
fn changed(settings: Value, files: &[(&str, &str)], old_tests: &str) -> Session {
    let project = counting(&settings);
    project.commit(&[&[("tests/list", old_tests)], files].concat());
    let session = Session::on_ticket(project);
    session.write("src/cart.rs", EDITED);
    session.append("tests/list", TAGGED);
    session
}

fn names(failures: &Value) -> Vec<&str> {
    failures.as_array().into_iter().flatten().map(|it| text(&it["name"])).collect()
}

fn makefile(recipe: &str) -> String {
    format!("test:\n\t@{recipe}\n")
}

#[test]
fn a_test_that_fails_on_the_base_too_is_named_and_does_not_block() {
    let mut session = changed(json!({}), &[], BROKEN);
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(names(&verdict["known_failures"]), ["was always broken"]);
    assert_eq!(states(&verdict), ["proven", "covered"]);
    let shown = crate::run(&session.project, &["check", "SHOP-1"]);
    assert!(shown.contains("Known failures, which the base has too: was always broken"), "{shown}");
    session.ok("commit", json!({}));
}

#[test]
fn a_new_failure_beside_an_old_one_is_named_as_new() {
    let mut session = changed(json!({}), &[], &[BROKEN, ZERO].concat());
    let verdict = session.expect(&[], "needs_repair", &["check-failed"]);
    assert_eq!(names(&verdict["commands"][0]["failed_tests"]), ["is zero"]);
    assert_eq!(names(&verdict["known_failures"]), ["was always broken"]);
    assert!(text(&verdict["issues"][0]["message"]).ends_with(r#"did not on the base: "is zero"."#));
}

#[test]
fn with_strict_evidence_an_old_failure_blocks_and_its_waiver_lasts() {
    let mut session = changed(json!({"evidence": {"strict": true}}), &[], BROKEN);
    let verdict = session.expect(&[], "needs_repair", &["check-failed", "new-behaviour-unproven"]);
    for issue in verdict["issues"].as_array().unwrap() {
        session.person(&["allow", "SHOP-1", text(&issue["id"])]);
    }
    session.expect(&[], "passed", &[]);
    session.append("src/cart.rs", "// More.\n");
    session.expect(&[], "passed", &[]);
}

#[test]
fn a_failed_run_of_the_base_is_not_remembered() {
    let outside = tempfile::tempdir().unwrap();
    let is_down = outside.path().join("database-is-down");
    let recipe = format!("[ ! -e {} ] || export GREP=false; sh tests/run.sh", is_down.display());
    let runner = RUNNER.replace("grep -q", "${GREP:-grep} -q");
    let mut session =
        changed(json!({}), &[("Makefile", &makefile(&recipe)), ("tests/run.sh", &runner)], ZERO);

    std::fs::write(&is_down, "").unwrap();
    assert_eq!(names(&session.call("check", json!({}))["known_failures"]), ["is zero"]);
    std::fs::remove_file(&is_down).unwrap();
    session.append("src/cart.rs", "// More.\n");
    let verdict = session.expect(&[], "needs_repair", &["check-failed"]);
    assert_eq!(names(&verdict["commands"][0]["failed_tests"]), ["is zero"]);
}

#[test]
fn a_test_that_passes_when_it_is_run_again_is_flaky() {
    let once = "[ \"$name\" != unsteady ] || [ -e ~/seen ] || { touch ~/seen; pattern=none; }\n        end=;";
    let runner = RUNNER.replace("end=;", once);
    let mut session = changed(json!({}), &[("tests/run.sh", &runner)], "unsteady:total\n");
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(names(&verdict["flaky_tests"]), ["unsteady"]);
}

#[test]
fn an_old_lint_failure_hides_neither_the_tests_nor_a_new_one() {
    let lint = "! grep -Hn TODO src/*.rs\n";
    let files = [
        ("Makefile", &*makefile("sh lint.sh && sh tests/run.sh")),
        ("lint.sh", lint),
        ("src/tax.rs", "// TODO: rates\n"),
    ];
    let mut session = changed(json!({}), &files, "");
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(states(&verdict), ["proven", "covered"]);
    assert_eq!(names(&verdict["known_failures"]), ["sh lint.sh"]);

    session.append("src/cart.rs", "// TODO: more\n");
    let verdict = session.expect(&[], "needs_repair", &["check-failed"]);
    assert!(text(&verdict["issues"][0]["message"]).contains("src/cart.rs:// TODO: more"));
}

#[test]
fn a_step_that_fails_on_both_sides_and_names_nothing_blocks() {
    let files = [("Makefile", &*makefile("sh tests/run.sh && false"))];
    let verdict = changed(json!({}), &files, "").expect(&[], "needs_repair", &["check-failed"]);
    assert!(
        text(&verdict["issues"][0]["message"]).contains("Old failures cannot be told from new")
    );
}

#[test]
fn a_package_with_no_tests_does_not_void_the_run() {
    for empty in ["echo '# tests 0'", "(echo 'No test files found' && false)"] {
        let files = [("Makefile", &*makefile(&format!("{empty} && sh tests/run.sh")))];
        let verdict = changed(json!({}), &files, "").expect(&[], "passed", &[]);
        assert_eq!(states(&verdict), ["proven", "covered"]);
    }
}

#[test]
fn a_failure_that_the_project_ignores_does_not_block() {
    let recipe = "test:\n\t-rm no-such-file\n\tfalse || true\n\tsh tests/run.sh\n";
    changed(json!({}), &[("Makefile", recipe)], BROKEN).expect(&[], "passed", &[]);
}
