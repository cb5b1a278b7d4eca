use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use pitcrew_testkit::{Client, Project};
use serde_json::json;

use super::{Sample, Target, compare};
use crate::peers;

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let mb = peers::python(&["agent-generator==0.2.0"])?.join("mb");
    let project = Project::new(&[]);
    let target = Target { times_faster: 50.0, peak_mib: 20.0 };
    compare("Spawn to tools/list, beside `mb mcp serve`", target, || {
        Ok([sample(&project, pitcrew)?, sample(&project, &mb)?])
    })
}

fn sample(project: &Project, server: &Path) -> Result<Sample> {
    let started = Instant::now();
    let mut client = Client::legacy(project.command(server).args(["mcp", "serve"]));
    let listed = client.request("tools/list", json!({}));
    let took = started.elapsed();
    ensure!(listed["result"]["tools"][0].is_object(), "{} lists no tools", server.display());

    let status = fs::read_to_string(format!("/proc/{}/status", client.pid()))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let peak_kib: f64 = peak.context("the system reports no peak memory")?.trim().parse()?;
    Ok(Sample { took, peak_mib: peak_kib / 1024.0 })
}
