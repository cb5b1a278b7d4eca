//! A commit as an archive, or as the proposal for a pull request.

use std::fs::File;

use flate2::read::GzDecoder;
use pitcrew_matrix_loop::PublishRequest;
use serde_json::json;

use crate::commit::passed;
use crate::session::{HELLO, PAGE, Session, assert_refused, text};

fn to_bundle() -> PublishRequest {
    let mut request = PublishRequest::default();
    request.target = Some("bundle".to_owned());
    request.for_real = true;
    request
}

fn committed() -> Session {
    let session = Session::with_page();
    session.expect(&[], "passed", &[]);
    session.commit();
    session
}

#[test]
fn an_archive_has_a_patch_that_makes_the_change() {
    let session = committed();
    let published = json!(session.open().publish(&to_bundle()).unwrap());
    let archive = GzDecoder::new(File::open(text(&published["artifact_path"])).unwrap());
    tar::Archive::new(archive).unpack(session.host.project.beside("out")).unwrap();
    assert!(session.read("../out/checksums.txt").contains("  contract/MATRIX_BLUEPRINT.yaml\n"));
    session.remove(PAGE);
    session.git(&["apply", "../out/change.patch"]);
    assert_eq!(session.read(PAGE), HELLO);
}

#[test]
fn an_edited_patch_is_not_published() {
    let session = committed();
    session.append(".matrix/patches/001.patch", "+more\n");
    assert_refused(session.open().publish(&to_bundle()), "has no patch to publish");
}

#[test]
fn a_proposal_is_for_exactly_the_newest_commit() {
    assert_refused(committed().open().proposal(None), "a ticket's branch");
    let session = passed();
    assert_refused(session.open().proposal(None), "nothing is committed");
    session.commit();
    let proposal = session.open().proposal(None).unwrap();
    assert_eq!(proposal.git_commit, session.git(&["rev-parse", "HEAD"]));

    assert_refused(session.open().proposal(Some("mc-0")), "only the newest commit");
    session.git(&["reset", "--soft", "HEAD^"]);
    assert_refused(session.open().proposal(None), "not at the last commit");
    session.append("src/cart.rs", "// More.\n");
    assert_refused(session.open().proposal(None), "files have changed");
}
