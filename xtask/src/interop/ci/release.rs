//! A release, made by the release workflow's own script, as the Action and cargo-binstall find it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::act::Act;
use super::launcher;
use super::shop::Change;
use crate::{peers, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const REPOSITORY: &str = "local/pitcrew";
const SCRIPT: &str = ".github/release.sh";
const BINSTALL: &str = "cargo-binstall@1.24.0";

pub(super) fn is_used_by_the_action(pitcrew: &Path) -> Result<()> {
    let mut act = Act::new(pitcrew, Change::Passing)?;
    act.variables.clear();
    launcher::write(&act.action_folder(), pitcrew, VERSION)?;
    let archive = release(&act, pitcrew)?;
    let run = act.run()?;
    run.expect_verdict("PASSED", &act.shop.head)?;
    run.expect(!run.log().contains("Compiling"), "nothing is built")?;
    run.expect(run.kept("evidence.html").contains("the tax is a tenth"), "there is a page")?;

    act.variables.push(("SHA256", "0".repeat(64)));
    let run = act.run()?;
    run.expect(!run.is_passed && run.log().contains("in the input"), "the user's checksum holds")?;

    act.variables.clear();
    fs::write(&archive, [fs::read(&archive)?, vec![0]].concat())?;
    let run = act.run()?;
    run.expect(
        !run.is_passed && run.log().contains("does not have the checksum"),
        "it is refused",
    )?;

    fs::write(act.action_folder().join("crates/later.txt"), "A commit after the release.\n")?;
    let run = act.run()?;
    run.expect_verdict("PASSED", &act.shop.head)?;
    run.expect(run.log().contains("Compiling"), "other source than the release's is built")
}

pub(super) fn is_found_by_binstall(pitcrew: &Path) -> Result<()> {
    let act = Act::new(pitcrew, Change::Passing)?;
    let copy = act.action_folder();
    let list = ["ls-files", "Cargo.*", "rust-toolchain.toml", ".cargo", "crates", "xtask"];
    for name in
        workspace::read(Command::new("git").current_dir(workspace::root()).args(list))?.lines()
    {
        copy_in(&copy, name)?;
    }
    release(&act, pitcrew)?;
    workspace::run(script(&act).arg("address"))?;

    let root = act.shop.project.beside("installed");
    let mut binstall = peers::command(&act.shop.project, &binstall()?);
    binstall.args(["pitcrew", "--no-confirm", "--allow-insecure-http", "--disable-telemetry"]);
    binstall.args([
        "--no-discover-github-token",
        "--strategies=crate-meta-data",
        "--targets",
        &target()?,
    ]);
    binstall.env_remove("GITHUB_TOKEN").arg("--root").arg(&root);
    workspace::run(binstall.arg("--manifest-path").arg(copy.join("crates/mcp-server/Cargo.toml")))?;
    let version = workspace::read(Command::new(root.join("bin/pitcrew")).arg("--version"))?;
    ensure!(version.contains(VERSION), "cargo-binstall installed {version}");
    Ok(())
}

/// Makes a release of the action's folder where the server has it, and gives its archive. The program
/// in it only starts `pitcrew`, which would take long to compress.
fn release(act: &Act, pitcrew: &Path) -> Result<PathBuf> {
    for name in [SCRIPT, "LICENSE", "README.md"] {
        copy_in(&act.action_folder(), name)?;
    }
    let program = act.shop.project.beside("pitcrew");
    fs::write(&program, format!("#!/bin/sh\nexec {pitcrew:?} \"$@\"\n"))?;
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755))?;
    let folder = act.public_folder().join(format!("{REPOSITORY}/releases/download/v{VERSION}"));
    fs::create_dir_all(&folder)?;
    let target = target()?;
    workspace::run(script(act).current_dir(&folder).args(["pack", &target]).arg(program))?;
    workspace::run(script(act).current_dir(&folder).arg("describe"))?;
    Ok(folder.join(format!("pitcrew-{target}.tar.gz")))
}

fn script(act: &Act) -> Command {
    let mut bash = act.shop.project.command("bash");
    bash.arg(act.action_folder().join(SCRIPT)).env("GITHUB_REF_NAME", format!("v{VERSION}"));
    bash.env("GITHUB_SERVER_URL", &act.git_url).env("GITHUB_REPOSITORY", REPOSITORY);
    bash
}

/// Copies our file `name` to the same place below `folder`.
fn copy_in(folder: &Path, name: &str) -> Result<()> {
    fs::create_dir_all(folder.join(name).with_file_name(""))?;
    Ok(fs::copy(workspace::root().join(name), folder.join(name)).map(drop)?)
}

fn target() -> Result<String> {
    Ok(workspace::read(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned())
}

fn binstall() -> Result<PathBuf> {
    let folder = peers::once(&[BINSTALL], |folder| {
        let mut install = workspace::cargo();
        install.args([
            "install",
            "--quiet",
            "--locked",
            "--debug",
            BINSTALL,
            "--no-default-features",
        ]);
        // A crate of its build script asks for a newer Rust than it needs.
        install
            .arg("--ignore-rust-version")
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0");
        workspace::run(install.args(["--features=rustls", "--root"]).arg(folder))
    })?;
    Ok(folder.join("bin/cargo-binstall"))
}
