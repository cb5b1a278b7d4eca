//! Rounds of repair, and their end.

use pitcrew_matrix_loop::RepairRequest;
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::session::{EDITED, GOAL, SCRIPTED, Session, assert_refused, strings, text};

/// Adds a file that is out of scope, checks, and asks for a repair.
fn round(session: &Session, stray: &str) -> Value {
    session.write(stray, "Stray\n");
    session.expect(&[], "needs_repair", &["RMD-107"]);
    session.repair()
}

#[test]
fn repair_stops_when_a_failure_comes_twice() {
    let session = Session::scripted(&[]);
    assert_refused(session.open().repair(&RepairRequest::default()), "nothing to repair");
    assert_eq!(round(&session, "a.md")["allowed_files"], json!(["a.md"]));
    assert_eq!(session.repair()["round"], 1);
    assert!(text(&round(&session, "a.md")["message"]).contains("twice running"));
}

#[test]
fn repair_stops_after_the_contracts_rounds() {
    let mut session = Session::new(Project::new(SCRIPTED));
    session.host.settings.max_repairs = Some(2);
    session.open().plan(GOAL).unwrap();
    let replies = ["a.md", "b.md", "c.md"].map(|stray| round(&session, stray));
    assert_eq!(replies.each_ref().map(|it| text(&it["status"])), ["ok", "ok", "needs_human"]);
    assert!(text(&replies[2]["message"]).starts_with("The 2 rounds of repair are used up"));
}

#[test]
fn a_failed_command_gives_its_output_and_the_whole_scope() {
    let session = Session::scripted(&[]);
    session.write("src/cart.rs", "// Gone\n");
    session.expect(&[], "needs_repair", &["check-failed"]);
    let reply = session.repair();
    assert!(text(&reply["repair_prompt"]).contains("FAILED: no total"));
    assert_eq!(reply["allowed_files"], json!(["src/"]));
}

#[test]
fn a_reported_fault_withdraws_a_pass() {
    let session = Session::scripted(&[]);
    session.write("src/cart.rs", EDITED);
    session.expect(&[], "passed", &[]);
    let mut request = RepairRequest::default();
    request.issue = Some("The total is off by one.".to_owned());
    assert!(session.open().repair(&request).unwrap().text().contains("off by one"));
    session.commit_is_refused("no check is on record");
}

#[test]
fn only_a_file_of_the_change_is_restored() {
    let session = Session::scripted(&[]);
    let before = session.read("src/cart.rs");
    session.write("src/cart.rs", EDITED);
    let mut request = RepairRequest::default();
    request.restore = strings(&["Makefile"]);
    assert_refused(session.open().repair(&request), "Makefile was not restored");

    let reply = session.restore(&["src/cart.rs"]);
    assert_eq!(session.read("src/cart.rs"), before);
    assert!(text(&reply["repair_prompt"]).contains("pitcrew discard --restore -- src/cart.rs"));
}
