use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{peers, workspace};

const PROGRAMS: &[&str] = &[
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "@qwen-code/qwen-code@0.24.4",
];

/// The folder that holds the coding programs.
pub(crate) fn programs() -> Result<PathBuf> {
    let bin = peers::node(PROGRAMS)?;
    // Until its install script has run, `claude` is a stub.
    peers::once(&[PROGRAMS[0], "linked"], |_| {
        workspace::run(
            Command::new("node").arg(bin.join("../@anthropic-ai/claude-code/install.cjs")),
        )
    })?;
    Ok(bin)
}

/// Runs the tests of `module` that need them, two at a time.
pub(super) fn test(module: &str) -> Result<()> {
    let tests = ["test", "--workspace", "--test=it", "--", "--ignored", "--test-threads=2", module];
    workspace::run(workspace::cargo().args(tests).env("PITCREW_TEST_PROGRAMS", programs()?))
}
