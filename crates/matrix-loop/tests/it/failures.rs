//! Which failures are old and which are new, through real runs in real copies.

use serde_json::Value;

use crate::evidence::{CRITERIA, RUNNER, TAGGED, counting};
use crate::session::{EDITED, Session, each, states, text};

const BROKEN: &str = "was always broken:no such text\n";
const ZERO: &str = "is zero: 0$\n";

/// A finished change to a project that has these `files` and `old_tests`.
fn changed(files: &[(&str, &str)], old_tests: &str) -> Session {
    let project = counting();
    project.commit(&[&[("tests/list", old_tests)], files].concat());
    let session = Session::on_ticket(project, CRITERIA);
    session.write("src/cart.rs", EDITED);
    session.append("tests/list", TAGGED);
    session
}

fn names(failures: &Value) -> Vec<&str> {
    each(failures, "name")
}

fn makefile(recipe: &str) -> String {
    format!("test:\n\t@{recipe}\n")
}

#[test]
fn a_new_failure_beside_an_old_one_is_named_as_new() {
    let session = changed(&[], &[BROKEN, ZERO].concat());
    let verdict = session.expect(&[], "needs_repair", &["check-failed"]);
    assert_eq!(names(&verdict["commands"][0]["failed_tests"]), ["is zero"]);
    assert_eq!(names(&verdict["known_failures"]), ["was always broken"]);
    assert!(text(&verdict["issues"][0]["message"]).ends_with(r#"did not on the base: "is zero"."#));
}

#[test]
fn a_failed_run_of_the_base_is_not_remembered() {
    let outside = tempfile::tempdir().unwrap();
    let is_down = outside.path().join("database-is-down");
    let recipe = format!("[ ! -e {} ] || export GREP=false; sh tests/run.sh", is_down.display());
    let runner = RUNNER.replace("grep -q", "${GREP:-grep} -q");
    let session = changed(&[("Makefile", &makefile(&recipe)), ("tests/run.sh", &runner)], ZERO);

    std::fs::write(&is_down, "").unwrap();
    assert_eq!(names(&session.check()["known_failures"]), ["is zero"]);
    std::fs::remove_file(&is_down).unwrap();
    session.append("src/cart.rs", "// More.\n");
    let verdict = session.expect(&[], "needs_repair", &["check-failed"]);
    assert_eq!(names(&verdict["commands"][0]["failed_tests"]), ["is zero"]);
}

#[test]
fn an_old_lint_failure_hides_neither_the_tests_nor_a_new_one() {
    let lint = "! grep -Hn TODO src/*.rs\n";
    let files = [
        ("Makefile", &*makefile("sh lint.sh && sh tests/run.sh")),
        ("lint.sh", lint),
        ("src/tax.rs", "// TODO: rates\n"),
    ];
    let session = changed(&files, "");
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
    let verdict = changed(&files, "").expect(&[], "needs_repair", &["check-failed"]);
    assert!(
        text(&verdict["issues"][0]["message"]).contains("Old failures cannot be told from new")
    );
}

#[test]
fn a_package_with_no_tests_does_not_void_the_run() {
    for empty in ["echo '# tests 0'", "(echo 'No test files found' && false)"] {
        let files = [("Makefile", &*makefile(&format!("{empty} && sh tests/run.sh")))];
        let verdict = changed(&files, "").expect(&[], "passed", &[]);
        assert_eq!(states(&verdict), ["proven", "covered"]);
    }
}

#[test]
fn a_failure_that_the_project_ignores_does_not_block() {
    let recipe = "test:\n\t-rm no-such-file\n\tfalse || true\n\tsh tests/run.sh\n";
    changed(&[("Makefile", recipe)], BROKEN).expect(&[], "passed", &[]);
}
