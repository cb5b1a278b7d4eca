//! An idea's bundle, from the CLI and the tools' arguments to its commit and its archive.

use std::thread;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{HELLO, IDEA, PAGE, Session, call, serve, text};

const BLUEPRINT: &str = "MATRIX_BLUEPRINT.yaml";

fn with_page() -> Session {
    let session = Session::hello(&[]);
    session.write(PAGE, HELLO);
    session
}

#[test]
fn an_idea_becomes_a_bundle_a_batch_and_a_commit() {
    let mut session = with_page();
    assert!(!session.read(BLUEPRINT).contains("fastapi"));
    let prompt = session.ok("prompt", json!({}));
    assert!(text(&prompt["prompt"]).contains("MATRIX_STATUS:"));
    assert!(text(&prompt["rules_path"]).ends_with("/.gitpilotrules"));
    assert!(
        session.read(".mb/batches/01/prompts/gitpilot.md").contains("Add the Hello World page")
    );

    let verdict = session.expect(&[PAGE], "passed", &[]);
    assert_eq!((&verdict["files_checked"], session.records()), (&json!([PAGE]), 0));
    let commit = session.ok("commit", json!({"provider": "ollama", "model": "small"}));
    let record: Value = serde_json::from_str(&session.read(".matrix/commits/001.json")).unwrap();
    assert_eq!(record["matrix_commit_id"], commit["matrix_commit_id"]);
    assert_eq!(
        [&record["coder"], &record["model"], &record["status"]],
        ["gitpilot", "small", "approved"]
    );
    assert!(session.read(".mb/commits/001/manifest.json").contains(PAGE));
}

#[test]
fn a_file_out_of_scope_needs_repair_and_only_a_person_widens_a_bundle() {
    let mut session = with_page();
    session.write("scripts/deploy.sh", "echo deploy\n");
    session.expect(&["scripts/deploy.sh"], "needs_repair", &["RMD-107"]);
    session.refused(
        "check",
        json!({"widen": ["scripts/deploy.sh"], "reason": "To deploy"}),
        "pitcrew allow",
    );
    session.person(&["allow", "scripts/deploy.sh"]);
    assert_eq!(session.expect(&[], "passed", &[])["lifted"], json!(["scripts/deploy.sh"]));
}

#[test]
fn two_servers_commit_at_once() {
    let mut session = with_page();
    let mut other = serve(&session.project);
    for trial in 1..=30 {
        session.append(PAGE, "<br>\n");
        session.expect(&[PAGE], "passed", &[]);
        let (ours, theirs) = thread::scope(|scope| {
            let theirs = scope.spawn(|| call(&mut other, "commit", &json!({})));
            (session.ok("commit", json!({})), theirs.join().unwrap())
        });
        assert_eq!(
            (&ours["matrix_commit_id"], session.records()),
            (&theirs["matrix_commit_id"], trial)
        );
        session.ok("plan_batch", json!({"goal": format!("Add break {trial}")}));
    }
}

#[test]
fn an_honest_claim_may_be_spelt_in_any_way() {
    let mut session = with_page();
    let absolute = session.folder.join(PAGE);
    for listed in
        ["./frontend/index.html", absolute.to_str().unwrap(), "frontend\\index.html", "frontend/"]
    {
        assert!(session.expect(&[listed], "passed", &[])["claim"].is_null(), "{listed}");
    }
    session.write("result.json", r#"{"files_changed": ["frontend/other.html"]}"#);
    let verdict = session.call("check", json!({"result_json_path": "result.json"}));
    assert_eq!(
        (text(&verdict["status"]), &verdict["claim"]["unlisted"]),
        ("passed", &json!([PAGE]))
    );
}

#[test]
fn a_folder_with_no_git_works_and_gets_none() {
    let project = Project::new(&[]);
    std::fs::remove_dir_all(project.path().join(".git")).unwrap();
    let mut session = Session::new(project);
    session.person(&["matrix", "init", IDEA]);
    session.ok("plan_batch", json!({}));
    session.write(PAGE, HELLO);
    session.expect(&[], "passed", &[]);
    session.ok("commit", json!({}));
    session.append(BLUEPRINT, "# edited\n");
    assert_eq!(session.call("check", json!({}))["files_checked"], json!([BLUEPRINT]));
    assert!(!session.folder.join(".git").exists());
}

#[test]
fn publishing_is_a_dry_run_or_an_archive() {
    let mut session = with_page();
    session.refused("publish", json!({}), "nothing is committed");
    session.expect(&[], "passed", &[]);
    session.ok("commit", json!({}));
    assert_eq!(session.ok("publish", json!({"target": "bundle"}))["artifact_path"], Value::Null);
    session.refused("publish", json!({"dry_run": false}), "MatrixHub");
    session.refused("publish", json!({"matrix_commit_id": "mc-0"}), "no commit");

    let published = session.ok("publish", json!({"target": "bundle", "dry_run": false}));
    let unpack =
        format!("mkdir ../out && tar -xzf {} -C ../out", text(&published["artifact_path"]));
    assert!(session.project.command("sh").args(["-c", &unpack]).status().unwrap().success());
    let checksums = session.read("../out/checksums.txt");
    assert!(
        ["change.patch", BLUEPRINT, "reports/check.json"].iter().all(|it| checksums.contains(it))
    );
    session.remove(PAGE);
    session.project.git(&["apply", "../out/change.patch"]);
    assert_eq!(session.read(PAGE), HELLO);
}
