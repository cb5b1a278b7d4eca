use std::path::PathBuf;
use std::{env, path};

use anyhow::{Context, Result};
use pitcrew_downstream::pool::start_command;

use crate::{peers, workspace};

/// Each preset, and the program that its package installs.
const PROGRAMS: &[(&str, &str)] = &[
    ("jira", "mcp-atlassian-jira"),
    ("confluence", "mcp-atlassian"),
    ("github", "mcp-server-github"),
    ("sonarqube", "sonarqube-mcp-server"),
    ("chrome", "chrome-devtools-mcp"),
];

/// Installs the very packages that the presets pin, so that the tests need no network.
pub(super) fn run() -> Result<()> {
    #[cfg(unix)]
    super::schemas::run()?;
    let mut tests = workspace::cargo();
    for (preset, program) in PROGRAMS {
        let bin = match start_command(preset).context("no such preset")? {
            ["uvx", .., package] => peers::python(&[package])?,
            start => peers::node(&start[start.len() - 1..])?,
        };
        tests.env(format!("PITCREW_TEST_{}", preset.to_uppercase()), bin.join(program));
    }
    let filter = ["test", "--workspace", "--test=it", "--", "--ignored", "services::peers"];
    workspace::run(tests.args(filter).env("PITCREW_TEST_CHROMIUM", chromium()?))
}

pub(super) fn chromium() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places = env::split_paths(&path)
        .flat_map(|folder| ["chromium", "google-chrome"].map(|it| folder.join(it)));
    Ok(path::absolute(
        places
            .find(|it| it.is_file())
            .context("install Chromium, as with `apt-get install chromium`")?,
    )?)
}
