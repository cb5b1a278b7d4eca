use std::path::Path;
use std::time::Instant;
use std::{env, thread};

use anyhow::Result;
use pitcrew_testkit::{Client, Listening, Project, Site, Step, model_variables};
use serde_json::json;

use super::{Sample, Target, compare, peak_mib, startup, whole_process};
use crate::interop::{coders, collections, transports};

const AGENTS: usize = 400;
const CLIENTS: usize = 50;
const CALLS_EACH: usize = 10;
const MAX_MIB: f64 = 100.0;

pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    Ok(many_agents(pitcrew)? & one_run(pitcrew)? & many_clients(pitcrew)?)
}

fn many_agents(pitcrew: &Path) -> Result<bool> {
    let project = Project::new(&[]);
    collections::install_all(&project)?;
    let count = || -> Result<usize> {
        let listed =
            project.command(pitcrew).args(["agents", collections::FOLDER]).output()?.stdout;
        Ok(String::from_utf8(listed)?.split(' ').next().unwrap_or_default().parse()?)
    };
    for n in count()?..AGENTS {
        project.write(
            &format!("{}/{n}.md", collections::FOLDER),
            &format!("---\nname: extra-{n}\ndescription: One more.\n---\n"),
        );
    }
    let target = Target { times_faster: None, peak_mib: f64::INFINITY };
    compare(&format!("Spawn to tools/list with {} agents, beside none", count()?), target, || {
        Ok([
            startup::sample(&project, pitcrew, &["--agentsDir", collections::FOLDER])?,
            startup::sample(&project, pitcrew, &[])?,
        ])
    })
}

fn one_run(pitcrew: &Path) -> Result<bool> {
    let project = Project::new(&[(
        "agents/a.md",
        "---\nname: helper\ndescription: Helps.\ncwd: .\n---\nBe brief.",
    )]);
    let (programs, model) = (coders::programs()?, Site::model(|_| vec![Step::Say("Hello.")]));
    let path = format!("{}:{}", programs.display(), env::var("PATH")?);
    let mut client = Client::legacy(
        project
            .command(pitcrew)
            .arg("--agentsDir=agents")
            .envs(model_variables(&model))
            .env("PATH", path),
    );
    let target = Target { times_faster: Some(1.0 / 1.1), peak_mib: f64::INFINITY };
    compare("An agent's call, beside Claude Code alone", target, || {
        let started = Instant::now();
        client.call("helper", json!({"prompt": "Go."})).map_err(anyhow::Error::msg)?;
        let ours = Sample { took: started.elapsed(), peak_mib: peak_mib(client.pid())? };
        let mut bare = project.command(programs.join("claude"));
        bare.args([
            "-p",
            "--output-format=stream-json",
            "--verbose",
            "--append-system-prompt=Be brief.",
        ])
        .envs(model_variables(&model));
        Ok([ours, whole_process(&mut bare, "Go.", "Hello.")?])
    })
}

fn many_clients(pitcrew: &Path) -> Result<bool> {
    let project = Project::new(&[("AGENTS.md", "No floats.\n")]);
    let server = Listening::start(project.command(pitcrew).args(transports::ON_ANY_PORT));
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}});
    let answered = |client: usize| {
        let (_, opened) = server.post(
            "/mcp",
            &[],
            &json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}),
        );
        let session =
            opened.lines().find(|line| line.starts_with("mcp-session-id")).unwrap_or("no: session");
        server.post(
            "/mcp",
            &[session],
            &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        );
        // No two calls are the same, so none joins another.
        let call = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "show_rules", "arguments": {"paths": [format!("{client}/{id}")]}}});
        (1..=CALLS_EACH)
            .filter(|id| server.post("/mcp", &[session], &call(*id)).1.contains("No floats."))
            .count()
    };
    let answered: usize = thread::scope(|scope| {
        let clients =
            Vec::from_iter((0..CLIENTS).map(|client| scope.spawn(move || answered(client))));
        clients.into_iter().map(|client| client.join().unwrap_or(0)).sum()
    });
    let peak = peak_mib(server.pid())?;
    let met = answered == CLIENTS * CALLS_EACH && peak < MAX_MIB;
    println!(
        "{CLIENTS} HTTP clients at once: {answered} of {} calls answered, in {peak:.1} MiB",
        CLIENTS * CALLS_EACH
    );
    println!("  the target of all, under {MAX_MIB} MiB, is {}", if met { "met" } else { "MISSED" });
    Ok(met)
}
