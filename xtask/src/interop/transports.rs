//! The official clients and the conformance suite, over each transport.

use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::{Listening, Project};

use super::{MCP, TICKET};
use crate::{peers, workspace};

/// The suite needs a newer Node than many machines have.
pub(super) const NODE: &str = "nodejs=24.16.0";
const CLIENTS: &[&str] =
    &["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/client@2.6.0"];
const CONFORMANCE: &str = "@modelcontextprotocol/conformance@0.2.0-alpha.12";
pub(crate) const ON_ANY_PORT: &[&str] =
    &["--enableHttpTransport", "--mcpHttpPort=0", "--enableRestServer", "--restHttpPort=0"];

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let project = Project::new(&[(".tickets/SHOP-1.md", TICKET), ("cart.rs", "fn total() {}\n")]);
    let server = Listening::start(project.command(pitcrew).args(ON_ANY_PORT));
    let (scripts, url) =
        (workspace::root().join("xtask/scripts"), format!("http://{}", server.mcp));
    let drive = |program: &Path, script: &str, packages: &Path| {
        let mut client = project.command(program);
        client
            .arg(scripts.join(script))
            .arg(pitcrew)
            .args([&url, Listening::TOKEN])
            .env("NODE_PATH", packages.join(".."));
        workspace::run(&mut client)
    };
    drive(&peers::python(&[MCP])?.join("python"), "mcp_network.py", "".as_ref())?;
    let node = peers::conda(&[NODE])?.join("node");
    drive(&node, "mcp_clients.cjs", &peers::node(CLIENTS)?)?;
    drive(&node, "conformance.cjs", &peers::node(&[CONFORMANCE])?)
}
