//! `cargo test` and cargo-nextest.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use crate::Files;
use crate::reports::TestResult;
use crate::runners::{TestRunner, TestRunners, Wanted, Words, without};

pub(super) const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["cargo"],
    shim: include_str!("probe/cargo.sh"),
    files: &[
        ("cargo/cargo_shard.sh", include_str!("probe/cargo_shard.sh")),
        ("cargo/rustdoc.sh", include_str!("probe/rustdoc.sh")),
        ("cargo/test_binary.sh", include_str!("probe/test_binary.sh")),
    ],
    // The user's settings may name one build folder for all trees.
    in_copy: "export CARGO_TARGET_DIR=\"$PWD/target\"\n",
    kept_in_copy: &["target"],
    runners: &[
        TestRunner { batch, narrow, isolates_files, builds: true, ..TestRunner::new("cargo") },
        TestRunner { batch, narrow, isolates_files, builds: true, ..TestRunner::new("nextest") },
    ],
    package_folder,
    ..TestRunners::NONE
};

/// Options that choose targets, and take no value.
const TARGET_FLAGS: &[&str] =
    &["--all-targets", "--lib", "--bins", "--tests", "--benches", "--examples", "--doc"];
const TARGET_OPTIONS: &[&str] = &["--test", "--bin", "--target-dir"];
const PACKAGE_FLAGS: &[&str] = &["--workspace", "--all"];
const PACKAGE_OPTIONS: &[&str] = &["-p", "--package", "--exclude", "--manifest-path"];

fn batch(test: &TestResult) -> String {
    format!("{} {}", test.package, test.unit)
}

/// A test may start an example, and only a run of all targets builds those. One package by itself may
/// have other features than it has in its workspace.
fn isolates_files(test: &TestResult, files: &[RepoPath]) -> bool {
    let is_example =
        |file: &RepoPath| file.extension() == "rs" && file.folder().contains("examples/");
    let packages = files.iter().filter(|file| file.file_name() == "Cargo.toml").count();
    !files.iter().any(is_example) && (packages == 1 || !needs_own_package(test))
}

/// Whether the options for the target of `test` would build the unit tests of every package.
fn needs_own_package(test: &TestResult) -> bool {
    !["--test", "--doc"].contains(&target_of(test)[0])
}

/// Only the target that holds `tests` is built, so another that does not compile does not matter.
fn narrow(words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    let Some(first) = tests.first().map(|test| test.result) else { return words.all };
    let end = words.all.iter().position(|word| word == "--").unwrap_or(words.all.len());
    let (for_cargo, for_tests) = words.all.split_at(end);

    let mut line = without(for_cargo, TARGET_FLAGS, TARGET_OPTIONS);
    // Other packages would mean other features, and so a new build of the dependencies. A target of
    // its own can be had without that.
    if let Some(folder) = first.folder.as_ref().filter(|_| needs_own_package(first)) {
        line = without(&line, PACKAGE_FLAGS, PACKAGE_OPTIONS);
        let manifest = words.top.join(folder).join("Cargo.toml");
        line.push(format!("--manifest-path={}", manifest.display()));
    }
    line.extend(target_of(first).into_iter().chain(["--"]).map(str::to_owned));
    line.extend(for_tests.iter().skip(1).cloned());
    if words.is_by_name {
        line.retain(|word| word != "--exact");
        line.extend((first.unit != "doc").then(|| "--exact".to_owned()));
        line.extend(tests.iter().map(|test| filter(test.result)).collect::<BTreeSet<_>>());
    }
    line
}

/// A doctest is named as in `src/lib.rs - Cart::add`, and rustdoc splits a filter at its blanks.
fn filter(test: &TestResult) -> String {
    let name = test.path.join("::");
    let item = name.trim_end_matches([' ', '-']).rsplit(' ').next().filter(|_| test.unit == "doc");
    item.unwrap_or(&name).to_owned()
}

/// The options that choose the target of `test`.
fn target_of(test: &TestResult) -> Vec<&str> {
    let parts: Vec<_> = test.unit.trim_end_matches(".rs").split('/').collect();
    match parts[..] {
        ["doc"] => vec!["--doc"],
        ["tests", name] | ["tests", name, "main"] => vec!["--test", name],
        ["src", "main"] | ["src", "bin", ..] => vec!["--bins"],
        ["src", _] => vec!["--lib"],
        // A target at a path of the manifest's choosing goes by the name of its binary.
        ["tests", ..] if !test.package.is_empty() => vec!["--test", &test.package],
        _ => vec!["--all-targets"],
    }
}

/// The folder of the one crate that `result` can be from.
fn package_folder(result: &TestResult, files: &Files<'_>) -> Option<String> {
    if !result.unit.ends_with(".rs") {
        return None;
    }
    let has_target = |manifest: &&RepoPath| {
        manifest.file_name() == "Cargo.toml"
            && files.has(&format!("{}{}", manifest.folder(), result.unit))
    };
    let has_name = |manifest: &&RepoPath| {
        let text = files.read(manifest.as_str()).unwrap_or_default();
        let tables: Value = toml_edit::de::from_str(&text).unwrap_or_default();
        let binaries = tables["bin"].as_array().into_iter().flatten();
        [&tables["package"], &tables["lib"]]
            .into_iter()
            .chain(binaries)
            .filter_map(|table| table["name"].as_str())
            .any(|name| name.replace('-', "_") == result.package.replace('-', "_"))
    };
    let mut manifests: Vec<_> = files.paths().iter().filter(has_target).collect();
    if manifests.len() > 1 {
        manifests.retain(has_name);
    }
    let [manifest] = manifests[..] else { return None };
    Some(manifest.folder().to_owned())
}
