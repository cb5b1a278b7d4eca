//! Known and flaky failures, as the settings, the CLI and a confined run bear on them.

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::evidence::{RUNNER, TAGGED, counting};
use super::{EDITED, Session, states, text};

const BROKEN: &str = "was always broken:no such text\n";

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
fn a_test_that_passes_when_it_is_run_again_is_flaky() {
    let once = "[ \"$name\" != unsteady ] || [ -e ~/seen ] || { touch ~/seen; pattern=none; }\n        end=;";
    let runner = RUNNER.replace("end=;", once);
    let mut session = changed(json!({}), &[("tests/run.sh", &runner)], "unsteady:total\n");
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(names(&verdict["flaky_tests"]), ["unsteady"]);
}

#[test]
fn two_reports_alone_show_a_test_that_is_skipped_or_gone() {
    let report = |lines: &str| format!("TAP version 13\n{lines}");
    let mut session = Session::planned(
        Project::new(&[
            ("Makefile", "test:\n\t@cat tests/results\n"),
            ("tests/results", &report("ok 1 - adds up prices\nok 2 - halves\n1..2\n")),
        ]),
        "Tidy tests/results",
    );
    for (lines, status, rules) in [
        (
            "ok 1 - adds up prices\nok 2 - halves # SKIP\n1..2\n",
            "needs_repair",
            &["test-skipped"][..],
        ),
        ("ok 1 - adds up prices\n1..1\n", "needs_repair", &["test-lost"]),
        ("ok 1 - adds up prices\nok 2 - prints a receipt\n1..2\n", "needs_repair", &["test-lost"]),
        ("ok 1 - adds up all prices\nok 2 - halves\n1..2\n", "passed", &[]),
    ] {
        session.write("tests/results", &report(lines));
        session.expect(&[], status, rules);
    }
}
