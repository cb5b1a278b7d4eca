//! Matrix Builder and GitPilot themselves, on the same files as pitcrew.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pitcrew_testkit::{Client, Project};
use serde_json::{Value, json};

use super::gitpilot;
use crate::{peers, workspace};

const IDEA: &str = "Create a simple Hello World website";
const PAGE: &str = "frontend/index.html";
const LOAD_RULES: &str =
    "import pathlib, gitpilot.rules as it; print(it.load_rules(workspace_path=pathlib.Path.cwd()))";

struct Peers {
    pitcrew: PathBuf,
    mb: PathBuf,
}

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let bin = peers::python(&["agent-generator==0.2.0", "pytest==8.4.2", "ruff==0.14.10"])?;
    let peers = Peers { pitcrew: pitcrew.to_owned(), mb: bin.join("mb") };
    for has_tools in [false, true] {
        let project = Project::new(&[]);
        let generate = ["matrix", "generate", "--idea", IDEA, "--out", "."];
        workspace::read(project.command(bin.join("agent-generator")).args(generate))?;
        project.commit(&[]);
        peers.build_the_page(&project, has_tools.then_some(&bin))?;
        println!(
            "agent-generator's bundle: passed and committed, {} pytest and ruff",
            if has_tools { "with" } else { "without" }
        );
    }
    let project = Project::new(&[]);
    workspace::read(project.command(pitcrew).args(["matrix", "init", IDEA]))?;
    peers.build_the_page(&project, None)?;
    let mut theirs = Client::legacy(project.command(&peers.mb).args(["mcp", "serve"]));
    call(&mut theirs, "plan_batch", json!({"goal": "Add a second page"}))?;
    peers.expect_in_timelines(&project, &[&finish(&mut theirs, &project, "frontend/two.html")?])?;
    println!("mb reads and continues our store");

    peers.take_turns(&Project::new(&[]))?;
    println!("pitcrew continues a store of mb's");
    peers.load_rules()?;
    gitpilot::with_scripted_model(pitcrew)
}

impl Peers {
    fn build_the_page(&self, project: &Project, tools: Option<&PathBuf>) -> Result<()> {
        let mut server = project.command(&self.pitcrew);
        if let Some(tools) = tools {
            server.env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH")?));
        }
        let mut ours =
            Client::legacy(server.args(["mcp", "serve", "--transport", "stdio", "--project", "."]));
        let batch = call(&mut ours, "plan_batch", json!({"goal": "Add the Hello World page"}))?;
        ensure!(batch["batch_number"] == 1, "{batch}");
        call(&mut ours, "prompt", json!({"coder": "gitpilot"}))?;
        let commit = finish(&mut ours, project, PAGE)?;
        ensure!(project.path().join(".matrix/commits/001.json").is_file());
        self.expect_in_timelines(project, &[&commit])
    }

    /// `mb` commits a batch and plans another, which pitcrew finishes. Then the reverse.
    fn take_turns(&self, project: &Project) -> Result<()> {
        let [mut ours, mut theirs] = [&self.pitcrew, &self.mb]
            .map(|it| Client::legacy(project.command(it).args(["mcp", "serve"])));
        call(&mut theirs, "plan_batch", json!({"goal": "Add a first page"}))?;
        let one = finish(&mut theirs, project, "frontend/one.html")?;
        call(&mut theirs, "plan_batch", json!({"goal": "Add a second page"}))?;
        call(&mut theirs, "prompt", json!({"coder": "claude"}))?;
        let two = finish(&mut ours, project, "frontend/two.html")?;

        let batch = call(&mut ours, "plan_batch", json!({"goal": "Add a third page"}))?;
        ensure!(batch["batch_number"] == 3, "{batch}");
        ensure!(call(&mut ours, "check", json!({}))?["status"] == "needs_repair");
        call(&mut theirs, "prompt", json!({"write_files": false}))?;
        let three = finish(&mut theirs, project, "frontend/three.html")?;
        self.expect_in_timelines(project, &[&one, &two, &three])
    }

    fn expect_in_timelines(&self, project: &Project, commits: &[&str]) -> Result<()> {
        let theirs =
            workspace::read(project.command(&self.mb).arg("timeline").env("COLUMNS", "200"))?;
        let ours = workspace::read(project.command(&self.pitcrew).args(["matrix", "timeline"]))?;
        ensure!(
            commits.iter().all(|it| theirs.contains(it) && ours.contains(it)),
            "{commits:?}\n{theirs}\n{ours}"
        );
        Ok(())
    }

    fn load_rules(&self) -> Result<()> {
        let python = gitpilot::install()?.join("python");
        let project = Project::new(&[(".gitpilotrules", "No floats.\n")]);
        workspace::read(project.command(&self.pitcrew).args(["matrix", "next", IDEA]))?;
        workspace::read(
            project.command(&self.pitcrew).args(["matrix", "prompt", "--coder", "gitpilot"]),
        )?;
        let rules = workspace::read(project.command(python).args(["-c", LOAD_RULES]))?;
        ensure!(
            ["No floats.", IDEA, "MATRIX_STATUS"].iter().all(|it| rules.contains(it)),
            "{rules}"
        );
        println!("GitPilot's loader reads the user's rules and ours");
        Ok(())
    }
}

/// Writes `page`, and has it checked and committed. Gives the commit's id.
fn finish(server: &mut Client, project: &Project, page: &str) -> Result<String> {
    project.write(page, "<h1>Hello Matrix</h1>\n");
    let verdict = call(server, "check", json!({"changed_files": [page]}))?;
    ensure!(
        verdict["status"] == "passed" && verdict["files_checked"] == json!([page]),
        "{verdict:#}"
    );
    let commit = call(server, "commit", json!({"files_changed": [page]}))?;
    Ok(commit["matrix_commit_id"].as_str().unwrap_or_default().to_owned())
}

fn call(server: &mut Client, tool: &str, arguments: Value) -> Result<Value> {
    let reply = server.call(&format!("matrix_{tool}"), arguments);
    Ok(serde_json::from_str(&reply.map_err(|error| anyhow::anyhow!("{tool}: {error}"))?)?)
}
