//! A ticket that is named by the path of its spec.

use std::fs;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::evidence::counting;
use super::{EDITED, states, text};
use crate::{assert_has, pitcrew, run};

const FILE: &str = "specs/001-total/spec.md";
const SPEC: &str = "# Count the total\n\nIn `src/cart.rs`.\n\n**Acceptance Scenarios**:\n\n1. **Given** a cart, **Then** the total is 1\n";

fn reply(project: &Project, folder: &str, arguments: &[&str]) -> Value {
    let mut command = pitcrew(project, arguments);
    let output = command.arg("--json").current_dir(project.path().join(folder)).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn the_key_reads_the_checkouts_spec_again() {
    let project = counting(&json!({}));
    project.commit(&[(FILE, SPEC)]);
    let preview = reply(&project, "specs", &["do", "001-total", "--dry-run"]);
    let key = text(&preview["ticket"]["key"]);
    assert_eq!(reply(&project, "", &["do", key, "--dry-run"])["ticket"], preview["ticket"]);

    run(&project, &["do", FILE]);
    let sandbox = format!("../sandbox-{key}");
    project.write(&format!("{sandbox}/src/cart.rs"), EDITED);
    project.write(&format!("{sandbox}/tests/list"), &format!("{key} AC1 is one: 1$\n"));
    assert_eq!(states(&reply(&project, "", &["check", key])), ["proven"]);

    project.write(FILE, &format!("{SPEC}2. **Given** no cart, **Then** it fails\n"));
    assert_eq!(states(&reply(&project, &sandbox, &["check"])), ["proven", "missing"]);

    // A spec that has been archived leaves the criteria as they were planned.
    fs::remove_file(project.path().join(FILE)).unwrap();
    assert_eq!(states(&reply(&project, "", &["check", key]))[0], "proven");
}

#[test]
fn a_wrong_path_is_told_from_a_wrong_key() {
    let project = Project::new(&[]);
    for (given, wanted) in [("specs/a", "no file or folder specs/a"), ("SHOP", "not a ticket key")]
    {
        let output = pitcrew(&project, &["do", given]).output().unwrap();
        assert_has(&String::from_utf8_lossy(&output.stderr), &[wanted]);
    }
}
