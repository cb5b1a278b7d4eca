//! `verify` on branches that pitcrew has had no part in.

mod branches;
mod changed_tests;
mod in_ci;
mod page;
mod tickets;

use std::process::Command;

use pitcrew_testkit::Project;
use serde_json::Value;

use crate::lifecycle::RUNNER;
use crate::pitcrew;

const LOWER_RATE: [(&str, &str); 2] =
    [("src/prices.sh", "rate=9\nvat=19\n"), ("tests/rate.case", "is lower:src/prices.sh:rate=9\n")];

/// A project whose tests need only a shell, on a new branch with no commit of its own.
fn shop(files: &[(&str, &str)]) -> Project {
    let usual = [
        ("Makefile", "test:\n\t@sh tests/run.sh\n"),
        ("src/prices.sh", "rate=10\nvat=19\n"),
        ("tests/run.sh", RUNNER),
        ("tests/vat.case", "there is a tax:src/prices.sh:vat=\n"),
    ];
    let project = Project::new(&[&usual, files].concat());
    project.git(&["switch", "--create", "work"]);
    project
}

fn verify(project: &Project, arguments: &[&str]) -> Value {
    json_of(pitcrew(project, &["verify"]).args(arguments))
}

/// The verdict that `command` prints, which must agree with its exit code.
#[track_caller]
fn json_of(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    let verdict: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(verdict["exit_code"], output.status.code().unwrap(), "{verdict:#}");
    verdict
}

/// One `field` of each item of the verdict's `list`.
fn each<'a>(verdict: &'a Value, list: &str, field: &str) -> Vec<&'a str> {
    verdict[list].as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}
