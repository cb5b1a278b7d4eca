//! Markdown agents and `pitcrew run`. CI has a stand-in for the coding program, and
//! `cargo xtask interop runners` has the three real ones take the same steps.

mod acp;
mod conduct;
mod files;
mod limits;
mod network;
mod ollama;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use pitcrew_testkit::{Client, Project, Site, Step, codex_config, model_variables};
use serde_json::{Value, json};

use crate::{show, with_rust};

const TICKET: &str =
    "# Say hello\n\nAdd `src/hello.rs`.\n\nDone when:\n- An empty name is rejected\n";

/// A project, and a coding program whose model follows a script.
struct Fixture {
    project: Project,
    runner: &'static str,
    model: Site,
    /// The steps of a first attempt, and those of a repair.
    scripts: Arc<Mutex<[Vec<Step>; 2]>>,
    is_real: bool,
}

impl Fixture {
    fn stand_in() -> Self {
        let fixture = Self::new("claude", false);
        fixture.project.write("../bin/claude", include_str!("stand_in.sh"));
        fs::set_permissions(fixture.project.beside("bin/claude"), PermissionsExt::from_mode(0o755))
            .unwrap();
        fixture
    }

    fn real(runner: &'static str) -> Self {
        let fixture = Self::new(runner, true);
        fixture.project.write("../home/.codex/config.toml", &codex_config(&fixture.model));
        fixture
    }

    fn new(runner: &'static str, is_real: bool) -> Self {
        let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\npath = \"src/hello.rs\"\ndoctest = false\n";
        let files = [
            ("Cargo.toml", manifest),
            (".gitignore", "/target\nCargo.lock\n"),
            ("src/hello.rs", ""),
            (".tickets/SHOP-1.md", TICKET),
        ];
        let scripts = Arc::<Mutex<[Vec<Step>; 2]>>::default();
        let shared = Arc::clone(&scripts);
        let model = Site::model(move |request| {
            shared.lock().unwrap()[usize::from(request.contains("# Repair"))].clone()
        });
        Self { project: Project::new(&files), runner, model, scripts, is_real }
    }

    fn script(&self, first: &[Step], repair: &[Step]) {
        *self.scripts.lock().unwrap() = [first.to_vec(), repair.to_vec()];
        let line = |step: &Step| match step {
            Step::Run(command) => format!("run\t{command}\n"),
            Step::Write(path, content) => {
                format!("write\t{path}\t{}\n", content.replace('\n', "\\n"))
            }
            Step::Say(words) => format!("say\t{words}\n"),
            other => format!("fail\t{other:?}\n"),
        };
        for (name, steps) in [("first", first), ("repair", repair)] {
            self.project
                .write(&format!("../scripts/{name}"), &steps.iter().map(line).collect::<String>());
        }
    }

    /// Makes the agent `helper`, with more front matter.
    fn agent(&self, fields: &str) {
        let file = format!(
            "---\ntoolName: helper\ndescription: Helps.\nrunner: {}\ncwd: .\n{fields}\n---\nYou are MARK_OF_HELPER.\n",
            self.runner
        );
        self.project.write("../agents/helper.md", &file);
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let programs = match self.is_real {
            true => {
                env::var("PITCREW_TEST_PROGRAMS").expect("run `cargo xtask interop runners`").into()
            }
            false => self.project.beside("bin"),
        };
        let mut command = with_rust(&self.project, arguments);
        command.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
        command.envs(model_variables(&self.model)).env("SCRIPTS", self.project.beside("scripts"));
        command
    }

    fn client(&self) -> Client {
        Client::legacy(&mut self.command(&["--agentsDir=../agents"]))
    }

    /// Whether the call is an error, its answer, and what it took.
    fn ask(&self) -> (bool, String, String) {
        let reply = self.client().request(
            "tools/call",
            json!({"name": "helper", "arguments": {"prompt": "/do Go on."}}),
        );
        let text = |at: usize| {
            reply["result"]["content"][at]["text"].as_str().unwrap_or_default().to_owned()
        };
        (reply["result"]["isError"] == true, text(0), text(1))
    }

    fn run(&self, arguments: &[&str]) -> String {
        show(
            &self.project,
            &mut self.command(&[&["run", "--runner", self.runner], arguments].concat()),
        )
    }

    fn results(&self, arguments: &[&str]) -> Value {
        let shown = self.run(&[arguments, &["--json"]].concat());
        let report = serde_json::Deserializer::from_str(&shown)
            .into_iter::<Value>()
            .next()
            .and_then(Result::ok);
        report.unwrap_or_else(|| panic!("{shown}"))["results"].take()
    }

    /// A step that writes a file, by its path from the checkout.
    fn write(&self, name: &str, content: &str) -> Step {
        let path = name
            .strip_prefix("../")
            .map_or_else(|| self.project.path().join(name), |it| self.project.beside(it));
        Step::Write(path.to_str().unwrap().to_owned(), content.to_owned())
    }

    fn has(&self, name: &str) -> bool {
        self.project.path().join(name).exists()
    }
}

fn run(command: &str) -> Step {
    Step::Run(command.to_owned())
}
