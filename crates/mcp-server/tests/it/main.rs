//! The real binary, on real repositories, in a home of its own.
#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod agents;
mod cli;
#[cfg(target_os = "linux")]
mod confined;
mod context;
#[cfg(unix)]
mod editors;
mod guard;
#[cfg(target_os = "linux")]
mod lifecycle;
#[cfg(target_os = "linux")]
mod manual;
#[cfg(unix)]
mod matrix;
mod mcp;
#[cfg(target_os = "linux")]
mod promises;
#[cfg(target_os = "linux")]
mod services;
#[cfg(target_os = "linux")]
mod verify;

use std::env;
use std::process::Command;

use pitcrew_testkit::Project;

const READY: &str = "# Round totals\n\nChange `src/cart.rs`.\n\nDone when:\n\
                     - Totals have two decimals\n- A negative price is rejected\n";

fn shop() -> Project {
    Project::new(&[
        (".tickets/SHOP-1.md", READY),
        (".tickets/SHOP-2.md", "# Search\n\nDone when:\n- Search is fast\n- A bad query fails\n"),
        ("AGENTS.md", "No floats.\n"),
        ("src/cart.rs", "pub fn total() -> u64 {\n    0\n}\n"),
    ])
}

fn pitcrew(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_pitcrew"));
    command.args(arguments);
    command
}

/// The same, able to reach the toolchain that runs these tests, and the registries.
fn with_rust(project: &Project, arguments: &[&str]) -> Command {
    let mut command = pitcrew(project, arguments);
    let rustup = env::var_os("RUSTUP_HOME")
        .unwrap_or_else(|| env::home_dir().unwrap().join(".rustup").into());
    let kept = ["RUSTUP_TOOLCHAIN", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"];
    command
        .env("RUSTUP_HOME", rustup)
        .envs(kept.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command
}

/// What a terminal would show, and the exit code unless it is 0.
fn show(project: &Project, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let mut shown = String::from_utf8(output.stdout).unwrap();
    if !output.stderr.is_empty() {
        shown += &format!("[stderr] {}", String::from_utf8(output.stderr).unwrap());
    }
    if !output.status.success() {
        shown += &format!("[exit {}]", output.status.code().unwrap());
    }
    let commit = project.git(&["rev-parse", "HEAD"]);
    project.scrub(&shown).replace(&commit, "<commit>").replace(&commit[..10], "<commit>")
}

fn run(project: &Project, arguments: &[&str]) -> String {
    show(project, &mut pitcrew(project, arguments))
}

#[cfg(unix)]
#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Waits for something that another process does.
#[cfg(target_os = "linux")]
#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let pauses = (0..1200).map(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
    assert!(pauses.into_iter().any(|()| is_so()), "it never happened");
}
