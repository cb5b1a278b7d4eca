//! Pasted text for a ticket that also has a file.

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{EDITED, SCRIPTED, text};
use crate::{assert_has, pitcrew, run};

const FILE: &str = ".tickets/SHOP-1.md";
const PASTED: &str = "# Count the total\n\nIn src/cart.rs.\n\nDone when:\n- total() gives 1\n";

fn planned_from_text(file: &str) -> Project {
    let project = Project::new(&[SCRIPTED, &[(FILE, file)]].concat());
    run(&project, &["do", "SHOP-1", "--text", PASTED]);
    project.write("../sandbox-SHOP-1/src/cart.rs", EDITED);
    project
}

fn check(project: &Project) -> Value {
    let output = pitcrew(project, &["check", "SHOP-1", "--json"]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[track_caller]
fn assert_held_to(verdict: &Value, criterion: &str) {
    let evidence = verdict["evidence"].as_array().unwrap();
    let criteria: Vec<_> = evidence.iter().map(|it| text(&it["text"])).collect();
    assert_eq!(json!([verdict["status"], criteria]), json!(["needs_repair", [criterion]]));
}

#[test]
fn the_check_holds_the_change_to_the_criteria_that_were_planned() {
    for file in ["# Count\n\nIt is too low.\n", "# Count\n\nDone when:\n- A bad price is refused\n"]
    {
        let project = planned_from_text(file);
        assert_held_to(&check(&project), "total() gives 1");

        project.write(FILE, &file.replace('\n', "\r\n"));
        run(&project, &["do", "SHOP-1"]);
        run(&project, &["do", "SHOP-1", "--text", "# Count\n\nNothing is decided."]);
        let verdict = check(&project);
        assert_held_to(&verdict, "total() gives 1");
        assert_eq!(verdict["warnings"], Value::Null);
    }
}

#[test]
fn an_edited_file_takes_over_once_it_is_planned() {
    let project = planned_from_text("# Count\n\nIt is too low.\n");
    project.write(FILE, "# Count\n\nIt is far too low.\n");
    run(&project, &["do", "SHOP-1"]);
    assert_held_to(&check(&project), "total() gives 1");

    project.write(FILE, "# Count\n\nIn src/cart.rs.\n\nDone when:\n- A bad price is refused\n");
    let verdict = check(&project);
    assert_held_to(&verdict, "total() gives 1");
    assert_has(text(&verdict["warnings"][0]), &[FILE, "`do SHOP-1` takes that instead"]);
    run(&project, &["do", "SHOP-1"]);
    assert_held_to(&check(&project), "A bad price is refused");
}
