//! The tests that need real test runners. They install those themselves, as a sandbox's set-up would.

use std::env;

use anyhow::Result;

use crate::{peers, toolbox, workspace};

/// One runner for each language, which is what CI has time for.
pub(super) fn of_each_language() -> Result<()> {
    let runners = ["cargo_nextest", "go_test", "mocha", "node_test", "unittest"];
    let names = runners.map(|runner| format!("matrix::runners::{runner}"));
    run(&[&["--exact".to_owned()], &names[..]].concat())
}

pub(super) fn of_all_tools() -> Result<()> {
    run(&["matrix::runners", "matrix::stacks"].map(str::to_owned))
}

/// It prints the verdict on each hollow and each honest change.
pub(super) fn of_labelled_changes() -> Result<()> {
    run(&["--nocapture", "matrix::proof"].map(str::to_owned))
}

fn run(filters: &[String]) -> Result<()> {
    let nextest = peers::conda(&["cargo-nextest=0.9.132"])?;
    let tools = toolbox::path()?;
    let path = env::join_paths([nextest].into_iter().chain(env::split_paths(&tools)))?;
    let tests = ["test", "--workspace", "--test=it", "--", "--ignored"];
    workspace::run(workspace::cargo().args(tests).args(filters).env("PATH", path))
}
