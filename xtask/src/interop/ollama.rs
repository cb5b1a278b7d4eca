//! A bundle from agent-generator, built by a real small model with no cloud key.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, ensure};
use pitcrew_testkit::Project;

use super::gitpilot;
use crate::{peers, workspace};

const MODEL: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";
const FILES: &[&str] = &[
    "config.json",
    "generation_config.json",
    "merges.txt",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
];
const NAME: &str = "smol360m";

struct Ollama {
    server: Child,
    host: String,
}

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let project = gitpilot::planned(pitcrew)?;
    let ollama = Ollama::start(&project)?;
    workspace::read(project.command(pitcrew).args(["matrix", "prompt", "--coder=gitpilot"]))?;
    ensure!(
        project.read(".gitpilotrules").contains("Hello Matrix"),
        "the prompt is not in .gitpilotrules"
    );

    let arguments = ["run", "--runner=ollama", "--model", NAME];
    workspace::run(project.command(pitcrew).args(arguments).env("OLLAMA_HOST", &ollama.host))?;
    println!("{}", project.read(gitpilot::PAGE));
    ensure!(gitpilot::has_built_the_page(&project), "the page is wrong, or not committed");

    // This is only a trial, since GitPilot's loop asks more of a model than so small a one can give.
    let project = gitpilot::planned(pitcrew)?;
    let mut trial = gitpilot::runner(&project, pitcrew, NAME)?;
    trial.args(["--max-rounds=1", gitpilot::with_two_turns(&project), "--timeout=150"]);
    trial.env("OLLAMA_BASE_URL", format!("http://{}", ollama.host)).status()?;
    let outcome = if gitpilot::has_built_the_page(&project) { "builds" } else { "does NOT build" };
    println!("GitPilot, with {MODEL}, {outcome} the page");
    Ok(())
}

impl Ollama {
    fn start(project: &Project) -> Result<Self> {
        let program = peers::conda(&["ollama=0.24.0=cpu*"])?.join("ollama");
        let (weights, host) =
            (weights()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string());
        let command = |arguments: &[&str]| {
            let mut command = project.command(&program);
            command
                .args(arguments)
                .env("OLLAMA_HOST", &host)
                .env("OLLAMA_NO_CLOUD", "1")
                .env("OLLAMA_MODELS", weights.join("imported"));
            command.stdout(Stdio::null()).stderr(Stdio::null());
            command
        };
        let ollama = Self { server: command(&["serve"]).spawn()?, host: host.clone() };
        let works = |arguments: &[&str]| command(arguments).status().is_ok_and(|it| it.success());
        let is_up = (0..100).any(|_| {
            thread::sleep(Duration::from_millis(200));
            works(&["list"])
        });
        ensure!(is_up, "Ollama did not start");
        let recipe = weights.join("Modelfile");
        fs::write(&recipe, "FROM ./source\n")?;
        ensure!(
            works(&["show", NAME]) || works(&["create", NAME, "-f", &recipe.to_string_lossy()]),
            "Ollama did not import the model"
        );
        Ok(ollama)
    }
}

impl Drop for Ollama {
    /// Asked politely, it ends its model's process too.
    fn drop(&mut self) {
        let _ = Command::new("kill")
            .arg(self.server.id().to_string())
            .status()
            .and_then(|_| self.server.wait());
    }
}

fn weights() -> Result<PathBuf> {
    peers::once(&[MODEL], |folder| {
        let urls =
            FILES.iter().map(|file| format!("https://huggingface.co/{MODEL}/resolve/main/{file}"));
        let options = [
            "--silent",
            "--show-error",
            "--fail",
            "--location",
            "--create-dirs",
            "--remote-name-all",
            "--output-dir",
        ];
        workspace::run(Command::new("curl").args(options).arg(folder.join("source")).args(urls))
    })
}
