//! This workspace, and running programs in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

pub(crate) fn metadata() -> Result<Value> {
    Ok(serde_json::from_str(&read(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?)?)
}

pub(crate) fn target() -> Result<PathBuf> {
    Ok(metadata()?["target_directory"].as_str().context("cargo names no target folder")?.into())
}

/// Builds the binary that users get, and returns its path. `PITCREW_BINARY` names one to take instead.
pub(crate) fn release() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("PITCREW_BINARY") {
        return Ok(std::path::absolute(given)?);
    }
    run(cargo().args(["build", "--release", "--locked", "--package=pitcrew"]))?;
    Ok(target()?.join("release/pitcrew"))
}

/// The same for the one that the tests use, which is then not built a second time.
pub(crate) fn debug() -> Result<PathBuf> {
    if std::env::var_os("PITCREW_BINARY").is_some() {
        return release();
    }
    run(cargo().args(["test", "--workspace", "--locked", "--no-run", "--quiet"]))?;
    Ok(target()?.join("debug/pitcrew"))
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

pub(crate) fn read(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    cargo
}
