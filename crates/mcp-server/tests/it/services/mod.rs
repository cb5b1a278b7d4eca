//! The agents against stand-ins for the services.

mod faults;
mod hosts;
mod journey;
mod peers;
mod pool;
mod refactor;
mod review;
mod trackers;

use std::fs;
use std::path::Path;
use std::process::Command;

use pitcrew_testkit::services::{Services, TOKEN};
use pitcrew_testkit::{Client, Project};
use serde_json::Value;

use crate::{assert_has, show, with_rust};

const BRANCH: &str = "feature/SHOP-1";
const CART: &str = "pub fn total(prices: &[u64]) -> u64 {\n    prices.iter().sum()\n}\n";

/// A project with an origin, the services, and the ready ticket SHOP-1 in Jira.
struct Team {
    project: Project,
    services: Services,
    variables: Vec<(&'static str, String)>,
}

impl Team {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Project::new(&[&[("src/cart.rs", CART)], files].concat()).with_origin();
        let services = Services::start(&project);
        services.jira.put(
            "SHOP-1",
            "Refuse a free cart",
            "Change src/cart.rs.",
            &["A total of 0 is rejected"],
        );
        Self { project, services, variables: Vec::new() }
    }

    /// The same, with a teammate's pull request that this clone knows nothing of.
    fn with_pull(files: &[(&str, &str)]) -> Self {
        let team = Self::new(&[]);
        team.project.git(&["clone", "../origin.git", "../theirs"]);
        team.push(files);
        team.services.github.hub().open(BRANCH);
        team
    }

    /// Makes `files` the teammate's one commit on the newest `main`, as a rebase would.
    fn push(&self, files: &[(&str, &str)]) {
        let git = |arguments: &[&str]| {
            self.project.git(
                &[
                    &[
                        "-C",
                        "../theirs",
                        "-c",
                        "user.name=Test",
                        "-c",
                        "user.email=test@example.com",
                    ],
                    arguments,
                ]
                .concat(),
            )
        };
        git(&["fetch"]);
        git(&["checkout", "-B", BRANCH, "origin/main"]);
        files
            .iter()
            .for_each(|(name, content)| self.project.write(&format!("../theirs/{name}"), content));
        git(&["add", "--all"]);
        git(&["commit", "--message=Their change"]);
        git(&["push", "--force", "origin", BRANCH, "HEAD:refs/pull/1/head"]);
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = with_rust(&self.project, arguments);
        self.services.configure(&mut command).envs(self.variables.clone());
        command
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> String {
        let shown = show(&self.project, &mut self.command(arguments));
        assert!(!shown.contains(TOKEN), "{shown}");
        shown
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        let shown = self.run(&[arguments, &["--json"]].concat());
        let value = serde_json::Deserializer::from_str(&shown).into_iter().next();
        value.and_then(Result::ok).unwrap_or_else(|| panic!("{shown}"))
    }

    fn client(&self) -> Client {
        Client::legacy(&mut self.command(&["serve"]))
    }

    fn configure(&self, config: &Value) {
        self.project.write("../home/pitcrew/config.json", &config.to_string());
    }

    fn edit(&self, name: &str, content: &str) {
        self.project.write(&format!("../sandbox-SHOP-1/{name}"), content);
    }

    fn plan(&self) -> String {
        self.project.read("../sandbox-SHOP-1/.mcp-plan-SHOP-1.md")
    }
}

/// Every test ends by making sure that no token has reached a file.
impl Drop for Team {
    fn drop(&mut self) {
        fn search(path: &Path) {
            let is_given = path.ends_with("pitcrew/config.json")
                || path.ends_with("target")
                || path.is_symlink();
            if let Some(entries) = fs::read_dir(path).ok().filter(|_| !is_given) {
                entries.flatten().for_each(|entry| search(&entry.path()));
            } else if !is_given {
                assert!(
                    !String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(TOKEN),
                    "{path:?}"
                );
            }
        }
        if !std::thread::panicking() {
            search(&self.project.beside(""));
        }
    }
}

/// The `field` of each of `items`.
fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}
