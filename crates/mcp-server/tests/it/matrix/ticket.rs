//! The same loop in a ticket's sandbox.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pitcrew_testkit::Project;
use serde_json::json;

use super::{CRATE, EDITED, LIBRARY, SCRIPTED, Session, text};

/// With no criteria, so that no test has to prove one.
const TICKET: (&str, &str) = (".tickets/SHOP-1.md", "# Count the total\n\nChange `src/cart.rs`.\n");

fn started(files: &[(&str, &str)]) -> Session {
    Session::on_ticket(Project::new(&[&[TICKET], files].concat()))
}

fn git(session: &Session, arguments: &[&str]) -> String {
    session.project.git(&[&["-C", session.folder.to_str().unwrap()], arguments].concat())
}

#[test]
fn a_pass_becomes_a_git_commit_with_nothing_of_ours_in_it() {
    let mut session = started(SCRIPTED);
    session.ok("prompt", json!({"coder": "claude"}));
    session.project.write("src/cart.rs", EDITED);
    session.expect(&["src/cart.rs"], "needs_repair", &["no-change"]);

    session.write("src/cart.rs", EDITED);
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(text(&verdict["path"]), session.folder.to_str().unwrap());
    assert_eq!(git(&session, &["rev-list", "--count", "main.."]), "0");

    let commit = session.ok("commit", json!({}));
    assert_eq!(session.ok("commit", json!({}))["git_commit"], commit["git_commit"]);
    assert_eq!(
        git(&session, &["log", "--format=%s", "--name-only", "main.."]),
        "SHOP-1: Count the total\n\nsrc/cart.rs"
    );
    assert_eq!(git(&session, &["status", "--porcelain"]), "");
    assert!(
        text(&commit["commit_path"])
            .ends_with(".git/pitcrew/tickets/SHOP-1/.matrix/commits/001.json")
    );
    assert_eq!(session.project.git(&["status", "--porcelain"]), " M src/cart.rs");
}

#[test]
fn a_command_that_cannot_run_blocks_a_pass() {
    for files in [&[][..], &[(".mcp-agent.json", r#"{"checks": ["npm run lint"]}"#)]] {
        let mut session = started(files);
        session.write("src/cart.rs", EDITED);
        session.expect(&[], "needs_repair", &["check-skipped"]);
        session.person(&["allow", "SHOP-1", "check-skipped"]);
        session.expect(&[], "passed", &[]);
    }
}

#[test]
fn what_cargo_leaves_behind_is_not_committed() {
    let mut session = started(CRATE);
    session.write("src/lib.rs", &format!("/// The sum.\n{LIBRARY}"));
    assert_eq!(session.expect(&[], "passed", &[])["left_out"], json!(["Cargo.lock"]));
    let message = "-F $(touch run) 'quoted'\n\n# A heading";
    assert_eq!(
        session.ok("commit", json!({"message": message}))["files_changed"],
        json!(["src/lib.rs"])
    );
    assert_eq!(git(&session, &["log", "-1", "--format=%B"]), message);
}

#[test]
fn a_hook_that_refuses_leaves_no_record() {
    let mut session = started(SCRIPTED);
    let hook = session.project.path().join(".git/hooks/pre-commit");
    session.project.write(".git/hooks/pre-commit", "#!/bin/sh\necho Not today.; exit 1\n");
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    session.write("src/cart.rs", EDITED);
    session.expect(&[], "passed", &[]);
    session.refused("commit", json!({}), "Not today.");
    session.refused("publish", json!({}), "nothing is committed");
    fs::remove_file(hook).unwrap();
    session.ok("commit", json!({}));
}

#[test]
fn planning_with_a_ticket_makes_its_sandbox_and_further_batches() {
    let mut session = Session::new(Project::new(&[&[TICKET], SCRIPTED].concat()));
    session.ticket = Some("SHOP-1");
    session.refused("check", json!({}), "`do SHOP-1`");
    let numbers = [json!({}), json!({}), json!({"goal": "Answer the review"})];
    assert_eq!(
        numbers.map(|arguments| session.ok("plan_batch", arguments)["batch_number"].take()),
        [1, 1, 2]
    );
    assert!(!session.folder.join(".mb").exists());
}
