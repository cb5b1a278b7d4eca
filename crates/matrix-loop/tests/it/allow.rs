//! The exceptions that a person makes.

use pitcrew_matrix_loop::AllowRequest;
use pitcrew_testkit::Project;
use serde_json::json;

use crate::session::{EDITED, SCRIPTED, Session, assert_refused, each, strings, text};

const WORKFLOW: &str = ".github/workflows/ci.yml";

#[test]
fn an_opened_path_stays_open_until_the_commit() {
    let session = Session::scripted(&[]);
    session.write(WORKFLOW, "on: push\n");
    session.expect(&[], "rejected", &["RMD-002"]);
    assert_eq!(each(&session.allow(&[])["open"], "path"), [WORKFLOW]);
    session.allow(&[WORKFLOW]);
    assert_eq!(session.expect(&[], "passed", &[])["lifted"], json!([WORKFLOW]));
    session.commit();
    session.write(WORKFLOW, "on: never\n");
    session.expect(&[], "rejected", &["RMD-002"]);
}

#[test]
fn a_secret_is_waived_by_its_id_and_only_for_that_line() {
    let session = Session::scripted(&[]);
    let with_key = |pair: &str| format!("{EDITED}// AKIA{}\n", pair.repeat(8));
    session.write("src/cart.rs", &with_key("Q7"));
    session.expect(&[], "rejected", &["SEC-001"]);
    session.allow(&["src/cart.rs"]);
    let verdict = session.expect(&[], "rejected", &["SEC-001"]);

    session.allow(&[text(&verdict["issues"][0]["id"])]);
    session.write("src/cart.rs", &format!("// The total.\n{}", with_key("Q7")));
    session.expect(&[], "passed", &[]);
    session.write("src/cart.rs", &with_key("Z3"));
    session.expect(&[], "rejected", &["SEC-001"]);
}

#[test]
fn a_word_that_names_nothing_is_refused() {
    let mut request = AllowRequest::default();
    request.targets = strings(&["F-00000000"]);
    assert_refused(Session::scripted(&[]).open().allow(&request), "is no open finding");
}

#[test]
fn the_baseline_can_be_moved_unless_there_is_a_ticket() {
    let mut request = AllowRequest::default();
    request.baseline = true;
    let session = Session::scripted(&[]);
    session.write(WORKFLOW, "on: push\n");
    session.open().allow(&request).unwrap();
    session.expect(&[], "needs_repair", &["no-change"]);

    let session = Session::on_ticket(Project::new(SCRIPTED), &[]);
    assert_refused(session.open().allow(&request), "merge base");
}
