//! A Cargo workspace is tested as one, with the features that its CI turns on.

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use crate::Files;
use crate::commands::manifests::{self, Manifest};
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{self, Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};

/// A call with one of these options tests one part or platform, so its features say little.
const NARROWING: &[&str] = &["-p", "--package", "--target", "--manifest-path", "--test"];

pub(super) const COMMANDS: Commands = Commands {
    name: "rust",
    programs: &["cargo"],
    manifests: &[Manifest {
        is_at: |path| path.file_name() == "Cargo.toml",
        packages: manifests::in_toml,
    }],
    registries: &["index.crates.io", "static.crates.io"],
    install_inputs: &["Cargo.lock"],
    tests,
    installs,
    meaning,
};

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let workspaces = folders::outermost(&repository.files, &["Cargo.toml"]);
    workspaces.into_iter().filter_map(|manifest| test_command(repository, manifest)).collect()
}

fn test_command(repository: &Repository<'_>, manifest: &RepoPath) -> Option<TestCommand> {
    let files = &repository.files;
    let folder = manifest.folder();
    let steps = repository.jobs.iter().flat_map(|job| trace::follow(files, &job.calls));
    let steps = steps.filter(|step| step.role == Role::Tests && step.call.program() == "cargo");
    let mut hints: Vec<ShellCall> =
        steps.map(|step| step.call).filter(|it| it.folder == folder).collect();

    // The tests of a Python extension do not link by themselves. Python's tests cover it.
    let content = files.toml(manifest.as_str());
    if names_feature(&content, "extension-module") && hints.is_empty() {
        return None;
    }
    hints.retain(|call| call.values(NARROWING).is_empty() && !call.has_any(&["+nightly"]));

    let mut words = vec!["cargo".to_owned(), "test".to_owned()];
    if content["workspace"].is_object() {
        words.push("--workspace".to_owned());
        let excluded = hints.first().map(|call| call.values(&["--exclude"])).unwrap_or_default();
        let excluded = excluded.into_iter().filter(|name| !name.contains('$'));
        words.extend(excluded.map(|name| format!("--exclude={name}")));
    }
    words.extend(features(&content, &hints));
    Some(TestCommand::in_folder(folder, shell::line(&words)))
}

/// Whether a manifest declares `feature` or turns it on, for itself or for any dependency.
fn names_feature(content: &Value, feature: &str) -> bool {
    match content {
        Value::String(text) => text.contains(feature),
        Value::Array(items) => items.iter().any(|item| names_feature(item, feature)),
        Value::Object(table) => {
            table.iter().any(|(key, value)| key.contains(feature) || names_feature(value, feature))
        }
        _ => false,
    }
}

/// The option for the most features that CI tests together.
fn features(content: &Value, hints: &[ShellCall]) -> Option<String> {
    let declared = &content["features"];
    let needs_nightly = |name: &str| name.contains("nightly");
    let has_nightly_feature = folders::entries(declared).any(|(name, _)| needs_nightly(name));
    if !has_nightly_feature && hints.iter().any(|call| call.has_any(&["--all-features"])) {
        return Some("--all-features".to_owned());
    }
    let is_usable = |name: &&str| {
        let is_declared = !declared[name].is_null() || !content["dependencies"][name].is_null();
        is_declared && !needs_nightly(name)
    };
    // Features that replace the default ones may not build together with them.
    let additive = hints.iter().filter(|call| !call.has_any(&["--no-default-features"]));
    let lists = additive.map(|call| {
        let values = call.values(&["--features", "-F"]);
        values.into_iter().flat_map(|it| it.split([' ', ','])).filter(is_usable).collect::<Vec<_>>()
    });
    let longest = lists.filter(|list| !list.is_empty()).max_by_key(Vec::len)?;
    Some(format!("--features={}", longest.join(",")))
}

/// Without a lockfile there is nothing to do ahead: Cargo fetches what it needs as it builds.
fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let workspaces = folders::outermost(files, &["Cargo.toml"]).into_iter().map(RepoPath::folder);
    let locked = workspaces.filter(|folder| files.has(&format!("{folder}Cargo.lock")));
    let script = "cargo fetch --locked || preserving Cargo.lock cargo fetch";
    locked.map(|folder| Install::new(folder, "cargo fetch --locked", script)).collect()
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    if call.program() != "cargo" {
        return None;
    }
    let arguments = call.arguments();
    let subcommand = arguments.iter().find(|it| !it.starts_with(['+', '-']))?;
    let role = match *subcommand {
        // Another toolchain than the machine's own would have to be installed first.
        _ if arguments[0].starts_with('+') => Role::Unfit,
        "test" | "t" if call.has_any(&["--no-run"]) => Role::Build,
        "test" | "t" | "nextest" => Role::Tests,
        "build" | "b" => Role::Build,
        "fmt" if !call.has_any(&["--check"]) => Role::Unfit,
        "watch" | "install" | "fix" | "update" => Role::Unfit,
        "fmt" | "check" | "clippy" | "doc" | "deny" | "audit" => Role::Lint,
        _ => Role::Unknown,
    };
    Some(Meaning::Does(role))
}
