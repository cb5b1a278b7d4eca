//! How little a check runs after a failure, and after a waiver.

use pitcrew_testkit::Project;
use serde_json::json;

use super::{MANIFEST, Session, states, text};

const TICKET: &str = "# Double the total\n\nChange `src/lib.rs`.\n\nDone when:\n- The total is 2\n";
/// It takes long enough for a retry to pay.
const SLOW: &str = r#"#[test]
fn slow() {
    std::thread::sleep(std::time::Duration::from_secs(2));
}
"#;

fn started() -> Session {
    let session = Session::on_ticket(Project::new(&[
        (".tickets/SHOP-1.md", TICKET),
        (".gitignore", "/target\nCargo.lock\n"),
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", &library(1, 0)),
        ("tests/slow.rs", SLOW),
        ("tests/tax.rs", "#[test]\nfn is_free() {\n    assert_eq!(shop::tax(), 0);\n}\n"),
    ]));
    session.write(
        "tests/total.rs",
        "#[test]\nfn shop_1_ac1() {\n    assert_eq!(shop::total(), 2);\n}\n",
    );
    session
}

fn library(total: u8, tax: u8) -> String {
    format!("pub fn total() -> u8 {{\n    {total}\n}}\n\npub fn tax() -> u8 {{\n    {tax}\n}}\n")
}

/// How many runs there have been, and how many of them were of the whole suite.
fn runs(session: &Session) -> (usize, usize) {
    let logs = session.project.path().join(".git/pitcrew/tickets/SHOP-1/logs").read_dir().unwrap();
    let logs: Vec<_> =
        logs.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    (logs.len(), logs.iter().filter(|log| log.contains("test slow ...")).count())
}

#[test]
fn a_failure_is_tried_first_and_a_pass_rests_on_the_whole_suite() {
    let mut session = started();
    session.write("src/lib.rs", &library(3, 0));
    let first = session.call("check", json!({}));
    let (all, whole) = runs(&session);
    assert_eq!((states(&first), whole), (vec!["failing"], 1), "{first:#}");

    session.write("src/lib.rs", &library(4, 0));
    let again = session.call("check", json!({}));
    assert_eq!(runs(&session), (all + 1, 1));
    assert_eq!((states(&again), &again["issues"]), (vec!["failing"], &first["issues"]));
    session.call("check", json!({}));
    assert_eq!(runs(&session).1, 2, "the same files are run whole");

    session.write("src/lib.rs", &library(2, 0));
    assert_eq!(states(&session.expect(&[], "passed", &[])), ["proven"]);
    assert!(runs(&session).1 > 2);
}

#[test]
fn a_waiver_runs_nothing_again() {
    let mut session = started();
    session.write("src/lib.rs", &library(2, 1));
    let failed = session.expect(&[], "needs_repair", &["check-failed"]);
    let before = runs(&session);
    session.person(&["allow", "SHOP-1", text(&failed["issues"][0]["id"])]);
    session.expect(&[], "passed", &[]);
    assert_eq!(runs(&session), before);
}
