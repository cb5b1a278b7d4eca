//! Tests of this crate alone. No coding program is started: a fake environment plays its part.
#![allow(clippy::unwrap_used)]

mod agent_files;
mod command_lines;
mod failures;
mod fake;
mod hook;
mod ollama;
mod outside_coder;
mod streams;

use std::process::Command;
use std::{env, thread};

use pitcrew_swarm::{Agent, CoderConfig};
use serde_json::{Value, json};

/// Runs `test` in a new process that has an empty home folder and only the given `variables`.
///
/// Coders read keys, logins and addresses from both, and those of the developer must not be used.
fn isolated(variables: &[(&str, &str)], test: impl Future<Output = ()>) {
    const MARKER: &str = "IS_ISOLATED_TEST";
    if env::var_os(MARKER).is_some() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        return runtime.unwrap().block_on(test);
    }
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env_clear()
        .envs(["HOME", "USERPROFILE", "TMPDIR", "TMP", MARKER].map(|name| (name, home.path())))
        // Windows opens no socket without this one.
        .envs(env::var_os("SYSTEMROOT").map(|value| ("SYSTEMROOT", value)))
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains(" 1 passed"), "{printed}");
}

fn agent(fields: &str) -> Agent {
    Agent::parse(&format!("---\nname: helper\ndescription: Helps.\n{fields}\n---\nBe brief."))
        .unwrap()
}

/// A config with these `settings`. Its command is a file that exists, and that nothing starts.
fn config(mut settings: Value) -> CoderConfig {
    if settings["command"].is_null() {
        settings["command"] = json!(env::current_exe().unwrap());
    }
    serde_json::from_value(settings).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
