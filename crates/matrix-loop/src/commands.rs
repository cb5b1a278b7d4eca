//! The commands that check a project, and what can be told about one without running it.

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::paths::is_source;
use pitcrew_ecosystems::{Files, commands};
use pitcrew_sandbox::is_installed;
use serde_json::Value;

const BUILT_IN: &[&str] = &[
    "cd", "echo", "test", "[", "true", "false", "exit", "export", "set", "source", ".", "for", "if",
];

/// The commands that test a project, by its sorted `files` and the manifests among them.
pub fn infer(files: &[RepoPath], read: impl Fn(&str) -> Option<String>) -> Vec<String> {
    commands::test_commands(&Files::new(files, &read))
}

/// Why `command` cannot start, where that can be told without trying.
pub(crate) fn why_cannot_start(
    command: &str,
    read: impl Fn(&str) -> Option<String>,
) -> Option<&'static str> {
    let is_plain = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "./_-:".contains(c));
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["npm" | "pnpm", "run", name] | ["npm" | "pnpm" | "yarn", name @ "test"]
            if is_plain(name) =>
        {
            match read("package.json") {
                None => Some("there is no package.json"),
                Some(manifest) => {
                    script(&manifest, name).is_none().then_some("there is no such script")
                }
            }
        }
        ["sh" | "bash", file, ..] | [file, ..]
            if file.contains('/')
                && !file.starts_with('/')
                && !file.contains("bin/")
                && is_plain(file) =>
        {
            read(file.trim_start_matches("./")).is_none().then_some("there is no such script")
        }
        _ => None,
    }
}

/// Whether a change to `file` can affect `command`, which is one of a bundle's stock commands.
pub(crate) fn reads(command: &str, file: &RepoPath) -> bool {
    let is_python = file.extension() == "py";
    if command.contains("npm ") {
        !is_python && is_source(file) && file.extension() != "html"
    } else {
        is_python
    }
}

/// Whether the first word of `command` is a program that is not on the `PATH`.
pub(crate) fn lacks_program(command: &str) -> bool {
    let program = command.split_whitespace().next().unwrap_or_default();
    program.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        && !BUILT_IN.contains(&program)
        && !is_installed(program)
}

fn script(manifest: &str, name: &str) -> Option<String> {
    let manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{FEFF}')).ok()?;
    manifest["scripts"][name].as_str().map(str::to_owned)
}
