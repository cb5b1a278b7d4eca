//! The usual linter for all that clippy does not read: scripts, workflows and manifests.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::bench::signatures::TYPESCRIPT;
use crate::interop::MCP;
use crate::interop::page::PUPPETEER;
use crate::{peers, workspace};

/// The folders whose scripts are ours. Those in a crate's tests may be samples with faults.
const SCRIPT_FOLDERS: &[&str] =
    &[".github", "action", "xtask/scripts", "crates/*/src", "crates/*/templates"];
const OTHER_SHELL_SCRIPTS: &[&str] = &[".ci/run", "crates/mcp-server/tests/it/agents/stand_in.sh"];
const TEST_WORKFLOWS: &[&str] = &["xtask/scripts/ci/one_job.yml", "xtask/scripts/ci/shards.yml"];
/// Files that no linter reads, each after the name of its schema.
const WITH_SCHEMAS: &[[&str; 2]] =
    &[["vendor.github-actions", "action.yml"], ["vendor.gitlab-ci", "pitcrew.gitlab-ci.yml"]];

pub(crate) fn run() -> Result<()> {
    let conda = peers::conda(&[
        "shellcheck=0.11.0",
        "actionlint=1.7.12",
        "cargo-deny=0.19.0",
        "cargo-machete=0.9.1",
    ])?;
    let shellcheck = conda.join("shellcheck");
    at_root(
        Command::new(&shellcheck)
            .arg("--source-path=SCRIPTDIR")
            .arg("--external-sources")
            .args(OTHER_SHELL_SCRIPTS)
            .args(scripts(&["sh"])?),
    )?;
    at_root(Command::new(conda.join("actionlint")).arg("-shellcheck").arg(&shellcheck))?;
    let mut workflows = Command::new(conda.join("actionlint"));
    at_root(workflows.arg("-shellcheck").arg(&shellcheck).args(TEST_WORKFLOWS))?;
    schemas()?;
    python()?;
    javascript()?;
    #[cfg(unix)]
    ruby()?;

    let licences = ["--locked", "check", "licenses", "sources"];
    at_root(Command::new(conda.join("cargo-deny")).args(licences))?;
    let mut machete = Command::new(conda.join("cargo-machete"));
    // It takes itself for a subcommand when it sees this variable.
    at_root(machete.env_remove("CARGO").args(["crates", "xtask"]))
}

fn schemas() -> Result<()> {
    let checker = peers::python(&["check-jsonschema==0.39.0"])?.join("check-jsonschema");
    for [schema, file] in WITH_SCHEMAS {
        let mut check = Command::new(&checker);
        // The transform reads GitLab's tag `!reference`, and changes nothing in other files.
        at_root(check.args(["--data-transform=gitlab-ci", "--builtin-schema", schema, file]))?;
    }
    Ok(())
}

fn python() -> Result<()> {
    let bin = peers::python(&[
        MCP,
        "ruff==0.14.10",
        "mypy==1.19.1",
        "types-pexpect==4.9.0.20250916",
        "graphql-core==3.2.6",
        "types-jsonschema==4.25.1.20251009",
    ])?;
    let scripts = scripts(&["py"])?;
    at_root(Command::new(bin.join("ruff")).args(["check", "--no-cache"]).args(&scripts))?;
    let format = ["format", "--check", "--no-cache"];
    at_root(Command::new(bin.join("ruff")).args(format).args(&scripts))?;
    // The scripts of one folder import one another by their plain names.
    let folders: BTreeSet<_> = scripts.iter().filter_map(|it| Path::new(it).parent()).collect();
    for folder in folders {
        let own = scripts.iter().filter(|it| Path::new(it).parent() == Some(folder));
        at_root(
            Command::new(bin.join("mypy")).args(["--strict", "--cache-dir=/dev/null"]).args(own),
        )?;
    }
    Ok(())
}

fn javascript() -> Result<()> {
    let bin = peers::node(&[TYPESCRIPT, PUPPETEER, "@types/node@24.10.4", "oxlint@1.36.0"])?;
    let scripts = scripts(&["cjs", "mjs", "js"])?;
    at_root(Command::new(bin.join("oxlint")).arg("--deny-warnings").args(&scripts))?;

    // The compiler looks for packages only above a script, so it gets copies below them.
    let copies = tempfile::tempdir_in(bin.join("../.."))?;
    for script in &scripts {
        let copy = copies.path().join(script);
        fs::create_dir_all(copy.parent().context("a script is in a folder")?)?;
        fs::copy(workspace::root().join(script), copy)?;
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
    workspace::run(Command::new(bin.join("tsc")).args(options).args(&scripts).current_dir(&copies))
}

#[cfg(unix)]
fn ruby() -> Result<()> {
    peers::system(&["rubocop"])?;
    let options = ["--cache=false", "--config=xtask/scripts/rubocop.yml"];
    at_root(Command::new("rubocop").args(options).args(scripts(&["rb"])?))
}

/// Our scripts that have one of `extensions`, by their paths from the root.
fn scripts(extensions: &[&str]) -> Result<Vec<String>> {
    let mut git = Command::new("git");
    git.current_dir(workspace::root());
    git.args(["ls-files", "--cached", "--others", "--exclude-standard"]);
    for folder in SCRIPT_FOLDERS {
        git.args(extensions.iter().map(|extension| format!(":(glob){folder}/**/*.{extension}")));
    }
    let listed = workspace::read(&mut git)?;
    let present = listed.lines().filter(|script| workspace::root().join(script).exists());
    Ok(present.map(str::to_owned).collect())
}

fn at_root(command: &mut Command) -> Result<()> {
    workspace::run(command.current_dir(workspace::root()))
}
