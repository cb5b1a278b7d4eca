//! Other people's programs, pinned, and installed under `target/peers`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use pitcrew_testkit::Project;

use crate::workspace::{self, run};

/// What reaching a registry or finding the toolchain may take. None is a credential.
const PASSED_ON: &[&str] =
    &["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE", "RUSTUP_TOOLCHAIN"];

/// A command in `project` with a fresh home, a made-up token, and none of the user's variables but those.
pub(crate) fn command(project: &Project, program: &Path) -> Command {
    let mut command = project.command(program);
    command.envs(PASSED_ON.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    let rustup =
        env::var_os("RUSTUP_HOME").or_else(|| Some(env::home_dir()?.join(".rustup").into()));
    command.envs(rustup.map(|home| ("RUSTUP_HOME", home))).env("GITHUB_TOKEN", "made-up");
    command
}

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

/// A folder with the files of each npm package in `N/package`, where `N` is its place in the list.
/// What those packages depend on is left out.
#[cfg(unix)]
pub(crate) fn node_files(packages: &[&str]) -> Result<PathBuf> {
    once(packages, |folder| {
        for (at, package) in packages.iter().enumerate() {
            let own = folder.join(at.to_string());
            fs::create_dir_all(&own)?;
            let archive = workspace::read(
                Command::new("npm").current_dir(&own).args(["pack", "--silent", package]),
            )?;
            run(Command::new("tar").current_dir(&own).args(["-xzf", archive.trim()]))?;
        }
        Ok(())
    })
}

/// The `bin` folder of an environment that holds `packages` from conda-forge.
pub(crate) fn conda(packages: &[&str]) -> Result<PathBuf> {
    let create = ["create", "--yes", "--quiet", "--channel=conda-forge", "--prefix"];
    let folder = once(packages, |folder| {
        run(Command::new("micromamba").args(create).arg(folder.join("env")).args(packages))
    })?;
    Ok(folder.join("env/bin"))
}

/// The `bin` folder of a Debian package, in the version that the system's release has. It is
/// unpacked and not installed, so it needs no root.
pub(crate) fn debian(package: &str) -> Result<PathBuf> {
    let folder = once(&["debian", package], |folder| {
        fs::create_dir_all(folder.join("lists/partial"))?;
        let lists = format!("--option=Dir::State::Lists={}", folder.join("lists").display());
        let options = [&lists, "--option=Dir::Cache=/dev/null", "--quiet", "--quiet"];
        for step in [&["update"][..], &["download", package]] {
            run(Command::new("apt-get").current_dir(folder).args(options).args(step))?;
        }
        run(Command::new("sh").current_dir(folder).args(["-c", "dpkg --extract ./*.deb ."]))
    })?;
    Ok(folder.join("usr/bin"))
}

/// Installs those of Debian's `packages` that the system lacks. This is for programs that look for
/// their libraries in the system's own folders. Anyone but root is asked by `sudo`.
#[cfg(unix)]
pub(crate) fn system(packages: &[&str]) -> Result<()> {
    let is_installed = |package: &&str| {
        let status = ["--show", "--showformat=${db:Status-Status}", package];
        Command::new("dpkg-query").args(status).output().is_ok_and(|it| it.stdout == b"installed")
    };
    if packages.iter().all(is_installed) {
        return Ok(());
    }
    let is_root = workspace::read(Command::new("id").arg("-u"))?.trim() == "0";
    let apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--quiet"];
    let launcher = || Command::new(if is_root { "env" } else { "sudo" });
    run(launcher().args(apt).arg("update"))?;
    run(launcher().args(apt).args(["install", "--no-install-recommends"]).args(packages))
}

/// The `bin` folder that holds the programs of `package` from crates.io, given as `name@version`.
pub(crate) fn cargo(package: &str) -> Result<PathBuf> {
    let folder = once(&[package], |folder| {
        // Optimising the program would take longer than all its runs together.
        let install = ["install", "--quiet", "--locked", "--debug", package, "--root"];
        run(workspace::cargo().args(install).arg(folder).env("CARGO_PROFILE_DEV_DEBUG", "false"))
    })?;
    Ok(folder.join("bin"))
}

pub(crate) fn once(
    packages: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let name = packages.join("+").replace(['=', '@', '/', '*'], "-");
    let folder = workspace::target()?.join("peers").join(name);
    let done = folder.join("installed");
    if !done.exists() {
        fs::create_dir_all(&folder)?;
        install(&folder)?;
        fs::write(done, "")?;
    }
    Ok(folder)
}
