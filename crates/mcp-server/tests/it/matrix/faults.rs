//! Bad input leaves the server up and the store as it was.

use pitcrew_testkit::Project;
use serde_json::json;

use super::{EDITED, SCRIPTED, Session, text};

#[test]
fn a_missing_store_or_a_preview_writes_nothing() {
    let mut session = Session::new(Project::new(SCRIPTED));
    for tool in ["prompt", "check", "repair", "commit", "publish"] {
        session.refused(tool, json!({}), "no work is planned");
    }
    session.refused("plan_batch", json!({"goal": "Hi"}), "characters");
    session.refused(
        "plan_batch",
        json!({"goal": "Count it", "project_path": "nowhere"}),
        "no project's folder",
    );
    assert_eq!(
        session.call("plan_batch", json!({"goal": "Count it", "dry_run": true}))["status"],
        "preview"
    );
    assert!(!session.folder.join(".mb").exists() && !session.folder.join(".git/pitcrew").exists());
}

#[test]
fn an_unknown_batch_or_a_damaged_store_is_an_error() {
    let mut session = Session::scripted(&[]);
    session.write("src/cart.rs", EDITED);
    session.project.commit(&[]);
    for tool in ["prompt", "check", "repair", "commit"] {
        session.refused(tool, json!({"batch_id": "bat-000000000000"}), "no batch");
    }
    for name in [".mb/project.json", ".mb/blueprint.json", ".mb/batches/01/batch.json"] {
        let whole = session.read(name);
        session.write(name, &whole[..20]);
        session.refused("check", json!({}), "is damaged");
        session.refused("plan_batch", json!({"goal": "Count it"}), "is damaged");
        assert_eq!(session.read(name), whole[..20]);
        session.write(name, &whole);
    }
    assert_eq!(session.project.git(&["status", "--porcelain"]), "");
    session.expect(&[], "passed", &[]);
}

#[test]
fn a_malformed_line_or_call_is_answered() {
    let mut session = Session::scripted(&[]);
    for (line, code) in [
        ("{\"jsonrpc\": ", -32700),
        ("hello", -32700),
        ("[1, 2]", -32600),
        (&"x".repeat(17 << 20), -32700),
    ] {
        session.client.send(line);
        assert_eq!(session.client.receive()["error"]["code"], code);
    }
    session.refused("undo", json!({}), "no tool");
    session.refused("check", json!({"files": []}), "changed_files");
    session.refused("check", json!({"changed_files": [1]}), "list of strings");
    session.expect(&[], "needs_repair", &["no-change"]);
}

#[test]
fn long_replies_stay_json_and_say_what_was_cut() {
    let rules = "Keep every line of this long rule in mind.\n".repeat(1000);
    let mut session = Session::scripted(&[("AGENTS.md", &rules)]);
    let prompt = session.ok("prompt", json!({}));
    assert!(text(&prompt["prompt"]).ends_with("rejected") && prompt["cut"].is_null());

    (0..500).for_each(|number| session.write(&format!("stray/{number}.md"), "Stray\n"));
    let verdict = session.expect(&[], "needs_repair", &["RMD-107"]);
    assert_eq!(verdict["cut"], json!({"files_checked": 500, "issues": 500}));
    session.ok("repair", json!({}));
}
