//! Checks with cargo-semver-checks that every library still offers what it did when it was released.
//!
//! The tool reads one crate's rustdoc JSON, and so takes an item that is re-exported from another crate
//! for missing. It is therefore given each side as a single crate: see [`merge`].

mod merge;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{peers, workspace};

const CHECKER: &str = "cargo-semver-checks@0.51.0";
/// The commit of the last release.
const RELEASED: &str = "7e3b31bec3af3d87c78c54f098ad02b42f0f87a2";

/// Stands in for rustdoc, to unlock its JSON output on a stable toolchain.
///
/// Were the variable given to cargo itself, many dependencies would be built again.
const RUSTDOC: &str = r#"#!/bin/sh
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Zunstable-options --output-format=json \
    --document-hidden-items --cap-lints=allow
"#;

pub(crate) fn run() -> Result<()> {
    let checker = peers::cargo(CHECKER)?.join("cargo-semver-checks");
    let baseline = baseline()?;
    let current = workspace::target()?.join("semver/current.json");
    let mut description = describe(workspace::cargo())?;
    show_hidden_items(&mut description);
    fs::write(&current, description.to_string())?;

    let mut check = Command::new(checker);
    check.args(["semver-checks", "--release-type=minor"]);
    check.arg("--baseline-rustdoc").arg(baseline).arg("--current-rustdoc").arg(current);
    workspace::run(&mut check)
}

/// The description of the released libraries, which is made once for each version of rustdoc.
fn baseline() -> Result<PathBuf> {
    let rustdoc = workspace::read(Command::new("rustdoc").arg("--version"))?;
    let version = rustdoc.split(' ').nth(1).context("rustdoc gives no version")?;
    let folder = peers::once(&["released", RELEASED, version], |folder| {
        let source = tempfile::tempdir()?;
        let archive = source.path().join("released.tar");
        let mut git = Command::new("git");
        git.current_dir(workspace::root()).args(["archive", RELEASED, "--output"]).arg(&archive);
        workspace::run(&mut git).context("a shallow clone needs `git fetch --unshallow` first")?;
        workspace::run(Command::new("tar").arg("-xmf").arg(&archive).current_dir(&source))?;

        // The two sides share their built dependencies. Cargo would also take one side's own crates
        // for the other's, but it keeps apart what was built through a wrapper.
        let mut cargo = workspace::cargo();
        cargo.current_dir(&source).env("RUSTC_WORKSPACE_WRAPPER", "env");
        Ok(fs::write(folder.join("released.json"), describe(cargo)?.to_string())?)
    })?;
    Ok(folder.join("released.json"))
}

/// The checker takes an item that is hidden from the docs for removed. An old name is hidden and
/// must still work, so the checker is shown every item, and compares it with what was released.
fn show_hidden_items(description: &mut Value) {
    for item in description["index"].as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
        if let Some(attributes) = item["attrs"].as_array_mut() {
            attributes.retain(|it| !it.to_string().contains("doc(hidden)"));
        }
    }
}

/// The merged rustdoc JSON of all libraries in the workspace where `cargo` runs.
fn describe(mut cargo: Command) -> Result<Value> {
    let target = workspace::target()?;
    let rustdoc = target.join("semver/rustdoc");
    fs::create_dir_all(target.join("semver"))?;
    fs::write(&rustdoc, RUSTDOC)?;
    fs::set_permissions(&rustdoc, fs::Permissions::from_mode(0o755))?;

    // A file from an earlier run could be that of the other side, or of a crate that is gone.
    let documents = target.join("doc");
    json_files(&documents).iter().try_for_each(fs::remove_file)?;
    cargo.args(["doc", "--quiet", "--locked", "--workspace", "--lib", "--all-features"]);
    cargo.args(["--no-deps", "--document-private-items"]);
    workspace::run(cargo.env("RUSTDOC", rustdoc).env("CARGO_TARGET_DIR", &target))?;

    let mut crates: Vec<Value> = Vec::new();
    for file in json_files(&documents) {
        crates.push(serde_json::from_slice(&fs::read(file)?)?);
    }
    merge::merge(crates)
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = pitcrew_testkit::files_under(folder);
    files.retain(|file| file.parent() == Some(folder) && file.extension() == Some("json".as_ref()));
    files
}
