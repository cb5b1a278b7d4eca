//! Stand-ins for the services, written from what their makers document and as strict as that.

mod gitea;
mod github;
mod gitlab;
mod hosted;
mod jira;
mod linear;
mod sonar;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub use self::github::{GitHub, Hub};
pub use self::hosted::{Comment, Host, Hosted, Pull};
pub use self::jira::Jira;
pub use self::linear::Linear;
pub use self::sonar::Sonar;
use crate::{Project, Request, Response};

/// What every made-up token has in it. It has no form that a redactor knows.
pub const TOKEN: &str = "madeup4tests";

/// Those that most tests need, each at its own origin and with its own token.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "they are names")]
pub struct Services {
    pub jira: Jira,
    pub github: GitHub,
    pub sonar: Sonar,
}

impl Services {
    /// Jira Cloud, and a GitHub whose repository is the project's origin.
    pub fn start(project: &Project) -> Self {
        Self {
            jira: Jira::cloud(),
            github: GitHub::start(project.beside("origin.git")),
            sonar: Sonar::start(),
        }
    }

    /// `command` with the variables that lead to them.
    pub fn configure<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .envs([self.jira.variables(), self.github.variables(), self.sonar.variables()].concat())
    }
}

/// What git prints in the bare repository `origin`, if it succeeds.
fn git(origin: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let output = git.arg("--git-dir").arg(origin).args(arguments).output().unwrap();
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// One page of `items`. A page's size is in the parameter `name`, with a `usual` and a `largest` value.
fn paged(
    request: &Request,
    (name, usual, largest): (&str, usize, usize),
    items: &[Value],
    wrap: fn(Vec<Value>) -> Value,
) -> Response {
    let (page, size) = (request.number("page", 1), request.number(name, usual).min(largest));
    let listed = items.iter().skip((page - 1) * size).take(size).cloned().collect();
    let response = Response::json(200, wrap(listed));
    let mut next = request.url.clone();
    let others = request.url.query_pairs().filter(|(name, _)| name != "page");
    next.query_pairs_mut()
        .clear()
        .extend_pairs(others)
        .append_pair("page", &(page + 1).to_string());
    match page * size < items.len() {
        true => response.with("Link", &format!(r#"<{next}>; rel="next""#)),
        false => response,
    }
}
