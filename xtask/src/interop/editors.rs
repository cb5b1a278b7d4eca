//! The wizard in a real terminal.

use std::path::Path;

use anyhow::{Result, ensure};
use pitcrew_testkit::services::TOKEN;
use pitcrew_testkit::{Project, Response, Site};
use serde_json::json;

use crate::{peers, workspace};

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let project = Project::new(&[("src/cart.rs", "fn total() {}\n")]);
    let scripts = workspace::root().join("xtask/scripts");
    let jira = Site::serve(|request| match request.header("authorization").ends_with(TOKEN) {
        true => Response::json(200, json!({"displayName": "test-bot"})),
        false => Response::json(401, json!({})),
    });
    project.write("../home/.cursor/mcp.json", "{}");
    let mut wizard = project.command(peers::python(&["pexpect==4.9.0"])?.join("python"));
    workspace::run(wizard.arg(scripts.join("wizard.py")).arg(pitcrew).args([&jira.url, TOKEN]))?;
    ensure!(project.read("../home/.cursor/mcp.json").contains("pitcrew"), "Cursor is not set up");
    ensure!(project.read("../home/pitcrew/config.json").contains(TOKEN), "the token is not saved");
    ensure!(project.read("AGENTS.md").contains("src/**/*.rs"), "there is no starter");
    Ok(())
}
