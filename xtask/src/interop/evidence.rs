use std::env;

use anyhow::Result;

use crate::{peers, workspace};

/// The tests install Vitest, Jest and pytest themselves, as a sandbox's set-up would.
pub(super) fn run() -> Result<()> {
    let bin = peers::conda(&["go-nocgo=1.26.3", "cargo-nextest=0.9.132"])?;
    let path = env::join_paths(
        [bin].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    )?;
    let tests =
        ["test", "--workspace", "--test=it", "--", "--ignored", "matrix::runners", "stacks::"];
    workspace::run(workspace::cargo().args(tests).env("PATH", path))
}
