//! The programs that a developer usually has installed, besides Rust, Node and Python.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;

use crate::peers;

const CONDA: &[&str] = &["go-nocgo=1.26.3", "uv=0.12.21", "just=1.48.1"];
/// pnpm is the version that the listed project asks for, so that it need not download another.
const NODE: &[&str] = &["pnpm@10.33.0", "yarn@1.22.22"];
const PYTHON: &[&str] = &["poetry==2.5.3", "tox==4.71.1", "nox==2026.12.24"];

/// The user's `PATH` with the pinned programs before it.
pub(crate) fn path() -> Result<OsString> {
    let conda = peers::conda(CONDA)?;
    enable_cgo(&conda.join("../go/go.env"))?;
    let installed = [
        (conda, ["go", "gofmt", "uv", "uvx", "just"].as_slice()),
        (peers::node(NODE)?, &["pnpm", "yarn"]),
        (peers::python(PYTHON)?, &["poetry", "tox", "nox"]),
    ];
    // Each is linked by name, because Poetry's folder also holds a `python3` that has its packages.
    let links = peers::once(&[CONDA, NODE, PYTHON].concat(), |links| {
        for (folder, programs) in &installed {
            for program in *programs {
                let link = links.join(program);
                if link.is_symlink() {
                    fs::remove_file(&link)?;
                }
                symlink(folder.join(program), link)?;
            }
        }
        Ok(())
    })?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths([links].into_iter().chain(env::split_paths(&inherited)))?)
}

/// Gives this build of Go the defaults of the official one. Without cgo, `go test -race` does not run.
fn enable_cgo(defaults_file: &Path) -> Result<()> {
    const CGO: &str = "\nCGO_ENABLED=1\nCC=cc\nCXX=c++\n";
    let defaults = fs::read_to_string(defaults_file)?;
    if !defaults.ends_with(CGO) {
        // The file may be a hard link into conda's cache, which must stay as it is.
        fs::remove_file(defaults_file)?;
        fs::write(defaults_file, defaults + CGO)?;
    }
    Ok(())
}
