//! Matrix Builder's offline chain with every real program: agent-generator makes a bundle, pitcrew
//! plans its first batch, GitPilot writes the page, and pitcrew checks and commits it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use pitcrew_testkit::{Project, Site, Step};

use crate::{peers, workspace};

pub(super) const PAGE: &str = "frontend/index.html";
const IDEA: &str = "Create a simple Hello World website";
const GOAL: &str =
    "Write frontend/index.html, a complete HTML page whose h1 says \"Hello Matrix\".";
/// What its local loop imports. Its other requirements are far larger, and serve its server.
const REQUIREMENTS: &[&str] = &[
    "fastapi",
    "httpx",
    "pydantic",
    "pyjwt",
    "python-dotenv",
    "pyyaml",
    "requests",
    "rich",
    "typer",
    "uvicorn",
];

/// The `bin` folder of the environment that has GitPilot.
pub(super) fn install() -> Result<PathBuf> {
    let bin = peers::python(REQUIREMENTS)?;
    peers::once(&["gitcopilot==0.2.8"], |_| {
        workspace::run(Command::new(bin.join("pip")).args([
            "install",
            "--quiet",
            "--no-deps",
            "gitcopilot==0.2.8",
        ]))
    })?;
    Ok(bin)
}

pub(super) fn with_scripted_model(pitcrew: &Path) -> Result<()> {
    let model = Site::model(|request| match request.contains("Loop for ever") {
        true => (0..9).map(|it| Step::Run(format!("echo {it}"))).collect(),
        false => vec![
            Step::Run("touch ../escaped".to_owned()),
            Step::Write(PAGE.to_owned(), "<h1>Hello Matrix</h1>\n".to_owned()),
        ],
    });
    let variables = [
        ("GITPILOT_PROVIDER", "openai".to_owned()),
        ("OPENAI_BASE_URL", format!("{}/v1", model.url)),
        ("OPENAI_API_KEY", "made-up-key".to_owned()),
    ];
    let project = planned(pitcrew)?;
    workspace::run(runner(&project, pitcrew, "gpt-4o")?.envs(variables.clone()))?;
    ensure!(has_built_the_page(&project), "the page is not committed");
    ensure!(!project.beside("escaped").exists(), "GitPilot was not confined");

    workspace::read(project.command(pitcrew).args(["matrix", "next", "Loop for ever"]))?;
    let limits = ["--max-rounds=1", with_two_turns(&project)];
    let output = runner(&project, pitcrew, "gpt-4o")?.args(limits).envs(variables).output()?;
    ensure!(String::from_utf8_lossy(&output.stderr).contains("all 2 of its turns"), "{output:?}");
    println!("GitPilot, with a scripted model, builds the page of agent-generator's bundle");
    Ok(())
}

/// A new bundle whose first batch is planned.
pub(super) fn planned(pitcrew: &Path) -> Result<Project> {
    let generator = peers::python(&["agent-generator==0.2.0"])?.join("agent-generator");
    let project = Project::new(&[]);
    workspace::read(
        project.command(generator).args(["matrix", "generate", "--idea", IDEA, "--out", "."]),
    )?;
    project.commit(&[]);
    workspace::read(project.command(pitcrew).args(["matrix", "next", GOAL]))?;
    Ok(project)
}

/// The command that has GitPilot work on the planned batch.
pub(super) fn runner(project: &Project, pitcrew: &Path, model: &str) -> Result<Command> {
    let mut command = project.command(pitcrew);
    command.env("PATH", format!("{}:{}", install()?.display(), std::env::var("PATH")?));
    command.args(["run", "--runner=gitpilot", "--model", model]);
    Ok(command)
}

/// The argument that limits the coder of `project` to two turns.
pub(super) fn with_two_turns(project: &Project) -> &'static str {
    let fields = "name: brief\ndescription: Codes.\nmaxTurns: 2\npermissionMode: acceptEdits";
    project.write("../brief.md", &format!("---\n{fields}\n---\nBe brief.\n"));
    "--agent=../brief.md"
}

/// A model that only copies the goal has the words too, but not in a heading.
pub(super) fn has_built_the_page(project: &Project) -> bool {
    let page = std::fs::read_to_string(project.path().join(PAGE)).unwrap_or_default();
    page.contains("<h1>Hello Matrix") && project.path().join(".matrix/commits/001.json").is_file()
}
