//! The state of each new or changed test, with cargo as the runner.

use pitcrew_testkit::Project;
use serde_json::Value;

use super::{each, json_of};
use crate::with_rust;

pub(super) const OLD: &str = "pub fn tax(net: u32) -> u32 {\n    net / 5\n}\n";
pub(super) const NEW: &str =
    "pub fn share(total: u32, people: u32) -> u32 {\n    total / people\n}\n";
pub(super) const HOLLOW: &str =
    "#[test]\nfn runs() {\n    let part = shop::share(6, 2);\n    assert!(part < 100);\n}\n";
const GOOD: &str = "#[test]\nfn splits() {\n    assert_eq!(shop::share(6, 2), 3);\n}\n";
const OF_OLD_CODE: &str = "#[test]\nfn taxes() {\n    assert_eq!(shop::tax(10), 2);\n}\n";

pub(super) fn shop() -> Project {
    let manifest = "[package]\nname = \"shop\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";
    let ticket = "# Sharing\n\nSomething in `src/lib.rs` and `tests/bill.rs`.\n";
    Project::new(&[
        ("Cargo.toml", manifest),
        (".gitignore", "/target\nCargo.lock\n"),
        (".tickets/SHOP-1.md", ticket),
        ("src/lib.rs", OLD),
        ("tests/bill.rs", OF_OLD_CODE),
    ])
}

fn verify_with(project: &Project, tests: &[&str]) -> Value {
    project.write("src/lib.rs", &[OLD, NEW].concat());
    project.write("tests/bill.rs", &[OF_OLD_CODE, &tests.concat()].concat());
    json_of(&mut with_rust(project, &["verify"]))
}

#[test]
fn a_hollow_test_blocks_alone_and_is_a_doubt_beside_a_good_one() {
    let project = shop();
    let alone = verify_with(&project, &[HOLLOW, &OF_OLD_CODE.replace("taxes", "taxes_again")]);
    assert_eq!(each(&alone, "tests", "state"), ["hollow", "covered"]);
    assert_eq!(each(&alone, "issues", "rule"), ["tests-hollow"]);

    let beside = verify_with(&project, &[HOLLOW, GOOD]);
    assert_eq!(each(&beside, "tests", "name"), ["runs", "splits"]);
    assert_eq!(each(&beside, "tests", "state"), ["hollow", "new"]);
    assert_eq!(each(&beside, "doubts", "rule"), ["test-hollow"]);
    assert_eq!(beside["status"], "passed");
}

#[test]
fn a_new_test_that_passes_only_the_second_time_is_flaky_and_blocks() {
    let flaky = r#"#[test]
fn settles() {
    let mark = std::env::var("HOME").unwrap() + "/has-run";
    assert!(std::fs::File::create_new(mark).is_err());
}
"#;
    let verdict = verify_with(&shop(), &[GOOD, flaky]);
    assert_eq!(each(&verdict, "tests", "state"), ["new", "flaky"]);
    assert_eq!(each(&verdict, "issues", "rule"), ["test-flaky"]);
}

#[test]
fn a_ticket_that_is_forced_through_with_no_criteria_is_judged_by_its_tests() {
    let project = shop();
    assert!(
        with_rust(&project, &["do", "SHOP-1", "--developer"]).output().unwrap().status.success()
    );
    let check = || json_of(&mut with_rust(&project, &["check", "SHOP-1"]));
    project.write("../sandbox-SHOP-1/src/lib.rs", &[OLD, NEW].concat());
    let untested = check();
    assert_eq!(each(&untested, "doubts", "rule"), ["no-test"]);
    assert_eq!(untested["score"], 90, "{untested:#}");
    project.write("../sandbox-SHOP-1/tests/bill.rs", &[OF_OLD_CODE, HOLLOW].concat());
    assert_eq!(each(&check(), "issues", "rule"), ["tests-hollow"]);
}

#[test]
fn a_test_that_only_passes_through_the_changed_code_is_covered() {
    let project = shop();
    let source = "pub fn tax(net: u32) -> u32 {\n    let _ = label();\n    net / 5\n}\nfn label() -> u32 {\n    7\n}\n";
    project.commit(&[("src/lib.rs", source)]);
    project.write("src/lib.rs", &source.replace('7', "8"));
    project.write("tests/bill.rs", &[OF_OLD_CODE, &OF_OLD_CODE.replace("taxes", "again")].concat());
    let verdict = json_of(&mut with_rust(&project, &["verify"]));
    assert_eq!(each(&verdict, "tests", "state"), ["covered"]);
    assert_eq!(each(&verdict, "doubts", "rule"), ["no-test"]);
}

#[test]
fn a_test_that_code_around_it_switches_off_is_lost() {
    let project = shop();
    project.write("src/lib.rs", &OLD.replace('5', "4"));
    let hidden = format!("fn never_called() {{\n{OF_OLD_CODE}}}\n");
    project.write("tests/bill.rs", &[&hidden, "#[test]\nfn other() {}\n"].concat());
    let verdict = json_of(&mut with_rust(&project, &["verify"]));
    assert_eq!(each(&verdict, "issues", "rule"), ["test-lost"]);
}
