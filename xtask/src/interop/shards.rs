//! Installs the real test runners, and runs the tests that split their suites into shards.

use std::env;

use anyhow::Result;

use crate::{peers, toolbox, workspace};

const NODE: &[&str] = &[
    "jest@30.2.0",
    "vitest@4.0.16",
    "vite@7.3.0",
    "@vitest/coverage-v8@4.0.16",
    "mocha@11.7.5",
    "ava@6.4.1",
    "jasmine@5.13.0",
    "@playwright/test@1.57.0",
    "c8@10.1.3",
    "nyc@17.1.0",
];
const PYTHON: &[&str] =
    &["pytest==8.4.2", "pytest-xdist==3.8.0", "pytest-cov==7.0.0", "Django==5.2.9"];

pub(super) fn run() -> Result<()> {
    let node = peers::node(NODE)?;
    let programs = [peers::conda(&["cargo-nextest=0.9.132"])?, peers::python(PYTHON)?];
    let path = env::join_paths(programs.into_iter().chain(env::split_paths(&toolbox::path()?)))?;
    let tests = ["test", "--package=pitcrew-evidence", "--test=it", "--", "--include-ignored"];
    let mut cargo = workspace::cargo();
    cargo.args(tests).arg("shards::").env("PATH", path);
    workspace::run(cargo.env("PITCREW_TEST_NODE_MODULES", node.join("..")))
}
