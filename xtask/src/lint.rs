//! The usual linter for all that clippy does not read: scripts, workflows and manifests.

use std::fs;
use std::process::Command;

use anyhow::Result;
use pitcrew_testkit::files_under;

use crate::bench::signatures::TYPESCRIPT;
use crate::interop::MCP;
use crate::interop::editors::PUPPETEER;
use crate::{peers, workspace};

const SCRIPTS: &str = "xtask/scripts";
const DETOUR: &str = "crates/matrix-loop/src/evidence/detour.cjs";
const SHELL_SCRIPTS: &[&str] = &[
    ".ci/run",
    "crates/ecosystems/src/commands/install.sh",
    "crates/ecosystems/src/stacks/javascript/commands/install.sh",
    "crates/ecosystems/src/stacks/python/commands/install.sh",
    "crates/matrix-loop/src/evidence/probe.sh",
    "crates/mcp-server/tests/it/agents/stand_in.sh",
];

pub(crate) fn run() -> Result<()> {
    let run = |command: &mut Command| workspace::run(command.current_dir(workspace::root()));
    let conda = peers::conda(&[
        "shellcheck=0.11.0",
        "actionlint=1.7.12",
        "cargo-deny=0.19.0",
        "cargo-machete=0.9.1",
    ])?;
    run(Command::new(conda.join("shellcheck")).args(SHELL_SCRIPTS))?;
    run(Command::new(conda.join("actionlint")).arg("-shellcheck").arg(conda.join("shellcheck")))?;
    run(Command::new(conda.join("cargo-deny")).args(["--locked", "check", "licenses", "sources"]))?;
    // It takes itself for a subcommand when it sees this variable.
    run(Command::new(conda.join("cargo-machete")).env_remove("CARGO").args(["crates", "xtask"]))?;

    let python =
        peers::python(&[MCP, "ruff==0.14.10", "mypy==1.19.1", "types-pexpect==4.9.0.20250916"])?;
    run(Command::new(python.join("ruff")).args(["check", "--no-cache", SCRIPTS]))?;
    run(Command::new(python.join("ruff")).args(["format", "--check", "--no-cache", SCRIPTS]))?;
    run(Command::new(python.join("mypy")).args(["--strict", "--cache-dir=/dev/null", SCRIPTS]))?;

    let node = peers::node(&[TYPESCRIPT, PUPPETEER, "@types/node@24.10.4", "oxlint@1.36.0"])?;
    run(Command::new(node.join("oxlint")).args(["--deny-warnings", SCRIPTS, DETOUR]))?;
    // The compiler looks for packages only above a script.
    let beside = node.join("../..");
    let mut tsc = Command::new(node.join("tsc"));
    let scripts = files_under(&workspace::root().join(SCRIPTS))
        .into_iter()
        .chain([workspace::root().join(DETOUR)]);
    for script in scripts.filter(|it| it.extension().is_some_and(|it| it == "cjs")) {
        let name = script.file_name().unwrap_or_default();
        fs::copy(&script, beside.join(name))?;
        tsc.arg(name);
    }
    let options = [
        "--noEmit",
        "--checkJs",
        "--strict",
        "--skipLibCheck",
        "--target",
        "es2022",
        "--module",
        "nodenext",
    ];
    workspace::run(tsc.args(options).current_dir(beside))
}
