//! A commit holds exactly what has passed.

use pitcrew_testkit::Project;
use serde_json::json;

use crate::session::{BLUEPRINT, EDITED, PAGE, SCRIPTED, Session, text};

/// A ticket whose change has passed.
pub(crate) fn passed() -> Session {
    let session = Session::on_ticket(Project::new(SCRIPTED), &[]);
    session.write("src/cart.rs", EDITED);
    session.expect(&[], "passed", &[]);
    session
}

#[test]
fn a_commit_needs_a_pass_on_the_present_content() {
    let session = Session::with_page();
    session.commit_is_refused("no check is on record");
    session.expect(&[PAGE], "passed", &[]);
    session.append(PAGE, "<p>More</p>\n");
    session.commit_is_refused("changed since the check");

    session.append(BLUEPRINT, "# edited\n");
    session.expect(&[PAGE], "rejected", &["RMD-002"]);
    session.repair();
    session.commit_is_refused("rejected");
    assert_eq!(session.records(), 0);

    session.restore(&[BLUEPRINT]);
    session.expect(&[PAGE], "passed", &[]);
    let ids = [(); 3].map(|()| session.commit()["matrix_commit_id"].take());
    assert!(ids.iter().all(|id| *id == ids[0]) && session.records() == 1);
}

#[test]
fn the_change_is_measured_from_the_merge_base() {
    let session = Session::on_ticket(Project::new(SCRIPTED), &[]);
    session.write("src/cart.rs", EDITED);
    session.git(&["commit", "-am", "Count"]);
    session.host.project.commit(&[(".github/workflows/ci.yml", "on: push\n")]);
    session.git(&["merge", "main"]);
    assert_eq!(session.expect(&[], "passed", &[])["files_checked"], json!(["src/cart.rs"]));
    assert_eq!(session.commit()["git_commit"], session.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_store_that_is_edited_after_the_pass_stops_the_commit() {
    let session = Session::with_page();
    session.expect(&[], "passed", &[]);
    let batch = session.read(".mb/batches/01/batch.json");
    session.write(".mb/batches/01/batch.json", &batch.replace("Hello World", "Goodbye"));
    session.commit_is_refused("the store or the settings were edited");
}

#[test]
fn a_commit_that_was_cut_short_is_finished_by_the_next_call() {
    let session = passed();
    let first = session.commit();
    std::fs::remove_file(text(&first["commit_path"])).unwrap();
    let second = session.commit();
    assert_eq!(second["already_committed"], true);
    assert_eq!(second["git_commit"], first["git_commit"]);
    assert!(session.read(text(&first["commit_path"])).contains(text(&first["git_commit"])));
    assert_eq!(session.git(&["log", "--format=%s", "main.."]), "SHOP-1: Count the total");
}

#[test]
fn a_ticket_is_committed_only_on_its_branch() {
    let session = passed();
    session.git(&["switch", "--create", "other"]);
    session.commit_is_refused("git switch feature/SHOP-1");
}

#[test]
fn what_the_hosts_hook_changes_is_checked_again() {
    let mut session = passed();
    session.host.hook = "echo '// Gone' >src/cart.rs";
    session.commit_is_refused("hook changed src/cart.rs, and that does not pass");

    let mut session = passed();
    session.host.hook = "echo '// Formatted' >>src/cart.rs";
    assert!(text(&session.commit()["warnings"][0]).ends_with("passed a new check"));
    assert_eq!(session.git(&["show", "HEAD:src/cart.rs"]), format!("{EDITED}// Formatted"));
}

#[test]
fn a_patch_is_not_written_through_a_link() {
    let session = Session::with_page();
    session.expect(&[PAGE], "passed", &[]);
    let project = &session.host.project;
    project.write("../outside", "");
    let patch = project.path().join(".matrix/patches/001.patch");
    std::fs::create_dir_all(patch.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(project.beside("outside"), &patch).unwrap();
    session.commit();
    assert_eq!(project.read("../outside"), "");
    assert!(
        !patch.is_symlink() && session.read(".matrix/patches/001.patch").contains("diff --git")
    );
}
