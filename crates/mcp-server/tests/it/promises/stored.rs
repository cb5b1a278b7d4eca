//! `fixtures/stored/v1` has a committed ticket, a pasted one that a conversation is working on, and a loop with no ticket.

use std::fs::{self, File};

use pitcrew_testkit::{Project, files_under};
use serde_json::json;

use super::{json, workspace};
use crate::editors::Chat;
use crate::{assert_has, run};

/// The folder that the sample was made in.
const ORIGIN: &str = "/srv/shop";

fn thawed() -> Project {
    let (project, sample) = (Project::new(&[]), workspace("fixtures/stored/v1"));
    let history = File::open(sample.join("history.txt")).unwrap();
    assert!(
        project
            .command("git")
            .args(["fast-import", "--quiet", "--force"])
            .stdin(history)
            .status()
            .unwrap()
            .success()
    );
    project.git(&["reset", "--hard"]);
    for key in ["SHOP-1", "SHOP-2"] {
        project.git(&["worktree", "add", &format!("../sandbox-{key}"), &format!("feature/{key}")]);
    }
    let top = project.path().parent().unwrap().display().to_string();
    for (part, place) in [("checkout", "."), ("state", ".git/pitcrew"), ("home", "../home/pitcrew")]
    {
        for file in files_under(&sample.join(part)) {
            let name = file.strip_prefix(sample.join(part)).unwrap().to_str().unwrap();
            let text = fs::read_to_string(&file).unwrap();
            // Reports are sealed by their digests.
            let text = if name.contains(".matrix/") { text } else { text.replace(ORIGIN, &top) };
            project.write(&format!("{place}/{name}"), &text);
        }
    }
    // A tree that no commit holds cannot be exported.
    project.git(&["add", "src"]);
    project.git(&["update-ref", "refs/pitcrew/baseline", &project.git(&["write-tree"])]);
    project
}

#[test]
fn tickets_go_on_where_they_were() {
    let project = thawed();
    assert_has(
        &run(&project, &["status"]),
        &["SHOP-1  committed  1 of 2", "SHOP-2  planned", "Name the shop"],
    );
    assert_has(
        &run(&project, &["commit", "SHOP-1", "--json"]),
        &[r#""already_committed": true"#, "mc-1408056e3911", "090c7cafe5"],
    );
    // The sample's runner only searches the source for text, so its test notices no stub.
    assert_has(
        &run(&project, &["check", "SHOP-1"]),
        &["AC1  hollow   is one", "It takes a printer."],
    );
    run(&project, &["discard", "SHOP-1", "notes.txt", "--restore"]);
    assert_eq!(project.read("../sandbox-SHOP-1/notes.txt"), "To do.\n");

    assert_has(&Chat(&project, "monday").runs("git push --force"), &["deny", "SHOP-2"]);
    let resumed = json(&project, &["do", "SHOP-2"]);
    assert_eq!(
        resumed["readiness"]["criteria"][1],
        json!({"id": "AC2", "text": "An empty name is rejected"})
    );
    assert_eq!(resumed["sandbox"]["state"], "resumed");
}

#[test]
fn the_loop_with_no_ticket_goes_on() {
    let project = thawed();
    assert_has(&run(&project, &["matrix", "timeline"]), &["commit 1  mc-da9fdacc201c  1 file"]);
    assert_has(&run(&project, &["matrix", "next", "Tidy src/cart.rs"]), &["Planned batch 2"]);
    project.write("src/cart.rs", crate::matrix::EDITED);
    assert_has(&run(&project, &["check"]), &["Passed: batch 2, 1 file changed"]);
    assert_has(&run(&project, &["commit"]), &["Committed as", "commits/002.json"]);
}

#[test]
fn rules_trust_and_the_log_are_whole() {
    let project = thawed();
    assert_has(&run(&project, &["audit"]), &["68 events", "git commit: 1 time"]);
    assert_has(
        &run(&project, &["rules", "--learned"]),
        &["R1 (2 uses): Prices are in cents [pattern: f64]"],
    );
    assert_has(&run(&project, &["rules"]), &["AGENTS.md: your"]);
    assert_eq!(json(&project, &["check-command", "--", "just test cart"])["rule"], "team-allow");
}
