//! The tests of a ticket's life in git, with a recent git and its real extensions.

use std::env;

use anyhow::Result;

use crate::{peers, workspace};

pub(super) fn run() -> Result<()> {
    let programs = [peers::conda(&["git=2.56.0", "git-lfs=3.7.1"])?, peers::debian("git-crypt")?];
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(programs.into_iter().chain(env::split_paths(&inherited)))?;
    let tests = ["test", "--workspace", "--test=it", "--", "--include-ignored", "lifecycle::"];
    workspace::run(workspace::cargo().args(tests).env("PATH", path))
}
