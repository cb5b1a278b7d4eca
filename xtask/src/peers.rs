//! Other people's programs, pinned, and installed under `target/peers`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::workspace::{self, run};

/// The `bin` folder of a Python environment that holds `packages`.
pub(crate) fn python(packages: &[&str]) -> Result<PathBuf> {
    let folder = once(packages, |folder| {
        run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        let pip = ["install", "--quiet", "--disable-pip-version-check"];
        run(Command::new(folder.join("bin/pip")).args(pip).args(packages))
    })?;
    Ok(folder.join("bin"))
}

/// The `.bin` folder of an npm project that holds `packages`.
pub(crate) fn node(packages: &[&str]) -> Result<PathBuf> {
    let npm = ["install", "--silent", "--ignore-scripts", "--no-audit", "--prefix"];
    let folder =
        once(packages, |folder| run(Command::new("npm").args(npm).arg(folder).args(packages)))?;
    Ok(folder.join("node_modules/.bin"))
}

/// The `bin` folder of an environment that holds `packages` from conda-forge.
pub(crate) fn conda(packages: &[&str]) -> Result<PathBuf> {
    let create = ["create", "--yes", "--quiet", "--channel=conda-forge", "--prefix"];
    let folder = once(packages, |folder| {
        run(Command::new("micromamba").args(create).arg(folder.join("env")).args(packages))
    })?;
    Ok(folder.join("env/bin"))
}

pub(crate) fn once(
    packages: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let name = packages.join("+").replace(['=', '@', '/'], "-");
    let folder = workspace::target()?.join("peers").join(name);
    let done = folder.join("installed");
    if !done.exists() {
        fs::create_dir_all(&folder)?;
        install(&folder)?;
        fs::write(done, "")?;
    }
    Ok(folder)
}
