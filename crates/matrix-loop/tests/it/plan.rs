//! From a goal to a contract.

use pitcrew_agent_core::RepoPath;
use pitcrew_matrix_loop::{Boundary, Store};
use pitcrew_testkit::Project;
use serde_json::json;

use crate::session::{EDITED, GOAL, IDEA, SCRIPTED, Session, assert_refused, strings, text};

#[test]
fn a_contract_joins_the_goal_the_settings_and_the_project() {
    let mut session = Session::new(Project::new(SCRIPTED));
    session.host.settings.allowed = strings(&["./docs/"]);
    session.host.settings.forbidden = strings(&["src/keys/"]);
    let planned = session.open().plan(&format!("{GOAL} with the anyhow crate")).unwrap();
    assert_eq!(planned.commands(), ["make test"]);
    assert_eq!(json!(planned)["contract"]["dependencies"], json!(["anyhow"]));

    let boundary = Boundary::read(&Store::at(&session.folder), &session.state()).unwrap().unwrap();
    assert_eq!(boundary.places(), "docs/, src/");
    let [inside, forbidden, outside] =
        ["src/tax.rs", "src/keys/a.rs", "ops/run.sh"].map(|it| RepoPath::new(it).unwrap());
    assert!(boundary.allows(&inside) && boundary.forbids(&forbidden));
    assert!(!boundary.allows(&outside) && !boundary.forbids(&outside));
}

#[test]
fn a_contract_is_pinned_when_it_is_planned() {
    let mut session = Session::scripted(&[]);
    session.host.settings.allowed = strings(&["ops/"]);
    session.write("ops/run.sh", "true\n");
    session.expect(&[], "needs_repair", &["RMD-107"]);
}

#[test]
fn a_preview_has_the_id_of_the_plan_and_writes_nothing() {
    let session = Session::new(Project::new(SCRIPTED));
    let store = Store::at(&session.folder);
    let preview = store.preview(GOAL).unwrap();
    assert!(!store.exists());
    assert_eq!(session.open().plan(GOAL).unwrap().batch_id, preview.batch_id);
}

#[test]
fn deleting_the_store_and_planning_again_hides_no_change() {
    let session = Session::scripted(&[]);
    session.write("src/cart.rs", EDITED);
    std::fs::remove_dir_all(session.folder.join(".mb")).unwrap();
    let planned = json!(session.open().plan(GOAL).unwrap());
    assert!(text(&planned["notes"][0]).starts_with("Files have changed"));
    assert_eq!(session.check()["files_checked"], json!(["src/cart.rs"]));
}

#[test]
fn a_batch_that_the_ledger_does_not_know_is_adopted_with_its_work() {
    let session = Session::scripted(&[]);
    session.write("src/cart.rs", EDITED);
    std::fs::remove_dir_all(session.state()).unwrap();
    assert_eq!(session.expect(&[], "passed", &[])["files_checked"], json!(["src/cart.rs"]));
}

#[test]
fn a_store_that_is_in_git_is_no_part_of_an_adopted_batch() {
    let session = Session::scripted(&[]);
    session.git(&["add", "--force", ".mb"]);
    session.git(&["commit", "--message=Keep the store"]);
    session.write("src/cart.rs", EDITED);
    std::fs::remove_dir_all(session.state()).unwrap();
    assert_eq!(session.expect(&[], "passed", &[])["files_checked"], json!(["src/cart.rs"]));
}

#[test]
fn bad_input_is_refused() {
    let mut session = Session::hello(&[]);
    assert_refused(session.open().plan("Hi"), "characters");
    assert_refused(session.open().init(IDEA, Some("gold"), None), "is no quality");
    assert_refused(session.open().init(IDEA, None, None), "exists already");
    session.host.settings.allowed = strings(&["src/*.{rs"]);
    assert_refused(session.open().plan(GOAL), "is no path or glob");
}
