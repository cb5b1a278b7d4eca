use std::env;

use anyhow::Result;

use crate::{peers, toolbox, workspace};

/// The tests install their runners themselves, as a sandbox's set-up would.
pub(super) fn run() -> Result<()> {
    let nextest = peers::conda(&["cargo-nextest=0.9.132"])?;
    let tools = toolbox::path()?;
    let path = env::join_paths([nextest].into_iter().chain(env::split_paths(&tools)))?;
    let tests =
        ["test", "--workspace", "--test=it", "--", "--ignored", "matrix::runners", "stacks::"];
    workspace::run(workspace::cargo().args(tests).env("PATH", path))
}
