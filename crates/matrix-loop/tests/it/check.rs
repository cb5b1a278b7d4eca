//! The verdicts that need no criteria: scope, forbidden paths, secrets, commands and the store.

use pitcrew_matrix_loop::{CheckRequest, Overview, Stage};
use pitcrew_testkit::Project;
use serde_json::json;

use crate::session::{
    BLUEPRINT, EDITED, GOAL, PAGE, SCRIPTED, Session, assert_refused, each, strings, text,
};

#[test]
fn a_forbidden_path_is_rejected_however_it_is_listed() {
    for (edited, listed) in [
        (BLUEPRINT, BLUEPRINT),
        (BLUEPRINT, PAGE),
        (BLUEPRINT, "frontend/../MATRIX_BLUEPRINT.yaml"),
        ("MATRIX_ALLOWED_CHANGES.md", PAGE),
        (".github/workflows/ci.yml", PAGE),
        (".GitHub/Workflows/ci.yml", PAGE),
    ] {
        let session = Session::with_page();
        session.write(edited, "changed: true\n");
        let verdict = session.expect(&[listed], "rejected", &["RMD-002"]);
        assert_eq!(
            (&verdict["exit_code"], text(&verdict["issues"][0]["path"])),
            (&json!(2), edited)
        );
    }
}

#[test]
fn a_claim_with_no_change_needs_repair() {
    let verdict = Session::hello(&[]).expect(&[PAGE], "needs_repair", &["no-change"]);
    assert_eq!(verdict["claim"]["unchanged"], json!([PAGE]));
}

#[test]
fn a_failing_test_and_a_deleted_one_need_repair() {
    let session = Session::hello(SCRIPTED);
    session.write("tests/new.sh", "exit 1\n");
    session.expect(&["tests/new.sh"], "needs_repair", &["check-failed"]);
    session.write("tests/new.sh", "true\n");
    session.remove("tests/cart.sh");
    session.expect(&["tests/cart.sh"], "needs_repair", &["test-deleted"]);
}

#[test]
fn a_secret_is_rejected_and_not_repeated() {
    let session = Session::with_page();
    let key = ["AKIA", "Q3ZR7K2M", "XW5TB4LN"].concat();
    session.write("frontend/app.js", &format!("\nconst key = '{key}';\n"));
    let verdict = session.expect(&[PAGE], "rejected", &["SEC-001"]);
    assert_eq!(verdict["issues"][0]["line"], 2);
    assert!(!format!("{verdict}{}", session.repair()).contains(&key));
}

#[test]
fn an_unapproved_dependency_needs_repair() {
    let session = Session::with_page();
    session.write("backend/requirements.txt", "requests==2.32.0\n");
    session.expect(&[], "needs_repair", &["RMD-116"]);
}

#[test]
fn an_edited_store_is_rejected_and_widens_nothing() {
    let session = Session::with_page();
    let blueprint = session.read(".mb/blueprint.json");
    session.write(
        ".mb/blueprint.json",
        &blueprint.replacen("\"frontend/\"", "\"frontend/\", \"ops/\"", 1),
    );
    session.write("ops/run.sh", "true\n");
    session.expect(&["ops/run.sh"], "rejected", &["RMD-001", "RMD-107"]);
    session.restore(&[".mb/blueprint.json", "ops/run.sh"]);
    session.expect(&[PAGE], "passed", &[]);
}

#[test]
fn a_git_commit_or_a_mark_in_the_index_hides_nothing() {
    let session = Session::scripted(&[(".github/workflows/ci.yml", "on: push\n")]);
    session.host.project.git(&["update-index", "--assume-unchanged", ".github/workflows/ci.yml"]);
    session.write(".github/workflows/ci.yml", "on: never\n");
    session.host.project.commit(&[("src/cart.rs", EDITED)]);
    let verdict = session.expect(&[], "rejected", &["RMD-002"]);
    assert_eq!(verdict["files_checked"], json!([".github/workflows/ci.yml", "src/cart.rs"]));
}

#[test]
fn the_users_earlier_work_is_no_part_of_the_change() {
    let project = Project::new(SCRIPTED);
    project.write("notes/draft.md", "Mine\n");
    let session = Session::planned(project, "Count the total in src/cart.rs");
    session.write("src/cart.rs", EDITED);
    assert_eq!(session.expect(&[], "passed", &[])["files_checked"], json!(["src/cart.rs"]));
    assert_eq!(session.host.project.git(&["diff", "--cached", "--name-only"]), "");
}

#[test]
fn ignored_code_and_a_secret_in_an_earlier_commit_are_found() {
    let session =
        Session::on_ticket(Project::new(&[SCRIPTED, &[(".gitignore", "lib/\n")]].concat()), &[]);
    session.write("src/lib/tax.rs", "pub fn tax() {}\n");
    session.append("src/cart.rs", "use crate::lib::tax;\n");
    session.expect(&[], "needs_repair", &["hidden-file"]);

    session.write("src/cart.rs", &format!("{EDITED}// AKIA{}\n", "Q7".repeat(8)));
    session.git(&["commit", "-am", "Count"]);
    session.write("src/cart.rs", EDITED);
    session.expect(&[], "needs_repair", &["secret-in-history"]);
    session.git(&["reset", "--soft", "HEAD^"]);
    session.expect(&[], "passed", &[]);
}

#[test]
fn a_coder_widens_to_an_ordinary_file_with_a_reason() {
    let session = Session::scripted(&[]);
    let widen = |path: &str, reason: Option<&str>| {
        let mut request = CheckRequest::default();
        request.widen = strings(&[path]);
        request.reason = reason.map(str::to_owned);
        session.open().check(&request)
    };
    session.write("docs/cart.md", "The total.\n");
    session.write("tests/deep/new.sh", "true\n");
    session.expect(&[], "needs_repair", &["RMD-107"]);
    assert_refused(widen("docs/cart.md", None), "reason");
    assert_refused(widen(".mcp-agent.json", Some("Why not")), "forbidden");
    widen("docs/cart.md", Some("It describes the total")).unwrap();
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(
        verdict["widened"],
        json!([{"path": "docs/cart.md", "reason": "It describes the total"}])
    );
}

#[test]
fn the_host_says_which_ci_files_are_forbidden() {
    for (path, status, rule) in [
        (".gitea/workflows/ci.yml", "rejected", "RMD-002"),
        (".gitlab-ci.yml", "rejected", "RMD-002"),
        (".github/workflows/ci.yml", "needs_repair", "RMD-107"),
    ] {
        let mut session = Session::new(Project::new(SCRIPTED));
        session.host.ci_paths = strings(&[".gitea/workflows/", ".gitlab-ci.yml"]);
        session.open().plan(GOAL).unwrap();
        session.write(path, "on: push\n");
        session.expect(&[], status, &[rule]);
    }
}

#[test]
fn a_new_ignore_rule_cannot_hide_the_hosts_ci_files() {
    let files = [".gitea/actions/ci.yml", ".github/actions/ci.yml", ".gitlab-ci.yml"];
    let ci_paths = [".gitea/workflows/", ".github/workflows/", ".gitlab-ci.yml"];
    for (hidden, ci_path) in files.into_iter().zip(ci_paths) {
        let mut session = Session::scripted(&[]);
        session.host.ci_paths = strings(&[ci_path]);
        session.write(".gitignore", "*.yml\n");
        files.iter().for_each(|file| session.write(file, "on: push\n"));
        let verdict = session.expect(&[], "needs_repair", &["hidden-file"]);
        assert_eq!(each(&verdict["issues"], "path"), [hidden]);
    }
}

#[test]
fn nothing_is_run_for_a_rejected_change_or_without_trust() {
    let mut session = Session::new(Project::new(SCRIPTED));
    session.host.settings.commands = Some(strings(&["sh tests/cart.sh"]));
    session.open().plan(GOAL).unwrap();
    session.write("src/cart.rs", EDITED);
    session.write(".github/workflows/ci.yml", "on: push\n");
    let verdict = session.expect(&[], "rejected", &["RMD-002"]);
    assert_eq!(each(&verdict["commands"], "reason"), ["the change is rejected"]);

    session.remove(".github/workflows/ci.yml");
    session.host.is_trusting = false;
    session.expect(&[], "needs_repair", &["check-untrusted"]);
    assert!(session.host.lines.borrow().is_empty());
}

#[test]
fn a_pass_that_needs_an_ignored_file_is_no_pass() {
    let project = Project::new(&[SCRIPTED, &[(".gitignore", "*.local\n")]].concat());
    let session = Session::on_ticket(project, &[]);
    session.write("rates.local", "20\n");
    session.write("tests/rates.sh", "cat rates.local\n");
    let verdict = session.expect(&[], "needs_repair", &["hidden-file"]);
    assert!(text(&verdict["issues"][0]["message"]).ends_with("No commit would have rates.local."));

    session.write("tests/rates.sh", "echo 20 >rates.local; cat rates.local\n");
    session.expect(&[], "passed", &[]);
}

#[test]
fn the_overview_follows_the_change() {
    let session = Session::scripted(&[]);
    let stage = || Overview::of(session.location(), &session.host).unwrap().stage;
    assert_eq!(stage(), Stage::Planned);
    session.write("src/cart.rs", "// Gone\n");
    assert_eq!(stage(), Stage::Unchecked);
    session.check();
    assert_eq!(stage(), Stage::NeedsRepair);
    session.write("src/cart.rs", EDITED);
    session.check();
    assert_eq!(stage(), Stage::Passed);
    session.commit();
    assert_eq!(stage(), Stage::Committed);
}
