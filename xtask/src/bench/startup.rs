use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};
use pitcrew_testkit::{Client, Project};
use serde_json::json;

use super::{Sample, Target, compare, peak_mib};
use crate::peers;

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let mb = peers::python(&["agent-generator==0.2.0"])?.join("mb");
    let project = Project::new(&[]);
    let target = Target { times_faster: Some(50.0), peak_mib: 20.0 };
    compare("Spawn to tools/list, beside `mb mcp serve`", target, || {
        Ok([sample(&project, pitcrew, &[])?, sample(&project, &mb, &[])?])
    })
}

pub(super) fn sample(project: &Project, server: &Path, flags: &[&str]) -> Result<Sample> {
    let started = Instant::now();
    let mut client = Client::legacy(
        project.command(server).args(["mcp", "serve"]).args(flags).stderr(Stdio::null()),
    );
    client.begin("tools/list", json!({}));
    let listed = client.receive_line();
    let took = started.elapsed();
    ensure!(listed.contains("inputSchema"), "{} lists no tools", server.display());
    Ok(Sample { took, peak_mib: peak_mib(client.pid())? })
}
