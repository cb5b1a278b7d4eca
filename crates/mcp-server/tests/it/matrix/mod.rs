//! The build loop over MCP.

mod brief;
mod bundle;
pub(crate) mod evidence;
mod existing;
mod failures;
mod faults;
mod hooks;
mod pasted;
mod proof;
mod reports;
mod reruns;
mod runners;
mod specs;
mod speed;
mod stacks;
mod terminal;
mod ticket;
mod toolchains;

use std::fs;
use std::path::PathBuf;

use pitcrew_testkit::{Client, Project};
use serde_json::{Value, json};

use crate::with_rust;

pub(crate) const IDEA: &str = "Create a simple Hello World website";
const PAGE: &str = "frontend/index.html";
const HELLO: &str = "<h1>Hello Matrix</h1>\n";

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";
const LIBRARY: &str = "pub fn total(prices: &[u64]) -> u64 {\n    prices.iter().sum()\n}\n";
const TEST: &str = "#[test]\nfn adds() {\n    assert_eq!(shop::total(&[1, 2]), 3);\n}\n";
const CRATE: &[(&str, &str)] = &[
    ("Cargo.toml", MANIFEST),
    ("src/lib.rs", LIBRARY),
    ("tests/total.rs", TEST),
    (".gitignore", "/target\n"),
];

/// A project whose `make test` runs the scripts in `tests/`, which is quicker than a compiler.
const SCRIPTED: &[(&str, &str)] = &[
    ("Makefile", "test:\n\t@for test in tests/*.sh; do sh $$test || exit; done\n"),
    ("src/cart.rs", "pub fn total() -> u64 {\n    0\n}\n"),
    ("tests/cart.sh", "grep -q 'fn total' src/cart.rs || { echo 'FAILED: no total'; exit 1; }\n"),
];
pub(crate) const EDITED: &str = "pub fn total() -> u64 {\n    1\n}\n";

/// A project, a server for it, and the folder that the coder works in.
struct Session {
    client: Client,
    project: Project,
    folder: PathBuf,
    ticket: Option<&'static str>,
}

impl Session {
    fn new(project: Project) -> Self {
        Self { client: serve(&project), folder: project.path(), project, ticket: None }
    }

    fn planned(project: Project, goal: &str) -> Self {
        let mut session = Self::new(project);
        session.ok("plan_batch", json!({"goal": goal}));
        session
    }

    fn on_ticket(project: Project) -> Self {
        let mut session = Self::new(project);
        session.client.call("agent_developer", json!({"ticket": "SHOP-1"})).unwrap();
        (session.folder, session.ticket) =
            (session.project.beside("sandbox-SHOP-1"), Some("SHOP-1"));
        session
    }

    /// The bundle of the idea, committed, with one batch planned.
    fn hello(files: &[(&str, &str)]) -> Self {
        let project = Project::new(files);
        assert!(
            crate::pitcrew(&project, &["matrix", "init", IDEA]).output().unwrap().status.success()
        );
        project.commit(&[]);
        Self::planned(project, "Add the Hello World page")
    }

    fn scripted(files: &[(&str, &str)]) -> Self {
        Self::planned(Project::new(&[SCRIPTED, files].concat()), "Count the total in src/cart.rs")
    }

    fn call(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["ticket"] = self.ticket.into();
        call(&mut self.client, tool, &arguments)
    }

    #[track_caller]
    fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        assert_eq!(reply["status"], "ok", "{reply:#}");
        reply
    }

    #[track_caller]
    fn refused(&mut self, tool: &str, arguments: Value, cause: &str) {
        let reply = self.call(tool, arguments);
        assert!(reply["status"] == "error" && text(&reply["message"]).contains(cause), "{reply:#}");
    }

    /// Checks with `listed` as the claim, and insists on the status and on exactly these rules.
    #[track_caller]
    fn expect(&mut self, listed: &[&str], status: &str, rules: &[&str]) -> Value {
        let verdict = self.call("check", json!({"changed_files": listed}));
        let mut found: Vec<_> = verdict["issues"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| text(&it["rule"]))
            .collect();
        found.dedup();
        assert_eq!((text(&verdict["status"]), &found[..]), (status, rules), "{verdict:#}");
        if status != "passed" {
            self.refused("commit", json!({"files_changed": listed}), "nothing was committed");
        }
        verdict
    }

    fn write(&self, name: &str, content: &str) {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap()
    }

    fn append(&self, name: &str, more: &str) {
        self.write(name, &(self.read(name) + more));
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.folder.join(name)).unwrap();
    }

    /// What a person does in a terminal.
    #[track_caller]
    fn person(&self, arguments: &[&str]) {
        let output = crate::pitcrew(&self.project, arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// Insists that the evidence page quotes why the first criterion's test failed on the base, and
    /// names the stub that it noticed.
    #[track_caller]
    fn expect_explained(&self) {
        let page = crate::run(&self.project, &["report", "--out=-"]);
        let first = page.split(r#"<details class="claim""#).nth(1).unwrap();
        crate::assert_has(first, &["On the base it failed:", "noticed wrong code"]);
    }

    fn records(&self) -> usize {
        self.folder.join(".matrix/commits").read_dir().map_or(0, Iterator::count)
    }
}

fn serve(project: &Project) -> Client {
    Client::legacy(&mut with_rust(
        project,
        &["mcp", "serve", "--transport", "stdio", "--project", "."],
    ))
}

fn call(client: &mut Client, tool: &str, arguments: &Value) -> Value {
    loop {
        let result = client.call(&format!("matrix_{tool}"), arguments.clone());
        let (Ok(printed) | Err(printed)) = &result;
        let reply: Value = serde_json::from_str(printed).unwrap();
        assert!(printed.chars().count() <= 8000);
        assert_eq!(result.is_err(), reply["status"] == "error", "{reply}");
        if reply["status"] != "running" {
            return reply;
        }
    }
}

#[track_caller]
fn states(verdict: &Value) -> Vec<&str> {
    let evidence = verdict["evidence"].as_array().unwrap_or_else(|| panic!("{verdict:#}"));
    evidence.iter().map(|it| text(&it["state"])).collect()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
