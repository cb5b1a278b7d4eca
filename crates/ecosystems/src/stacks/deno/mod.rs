//! Deno. The JavaScript stack reads its source.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use serde_json::Value as Json;

use super::Stack;
use crate::Files;
use crate::commands::manifests::Manifest;
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{self, Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::reports::{Malformed, TestResult, junit};
use crate::runners::not_run::NOTHING_TO_TEST;
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::tools::{Tools, Value};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "deno",
    programs: &["deno"],
    manifests: &[Manifest { is_at: |path| SETTINGS_FILES.contains(&path.file_name()), packages }],
    registries: &["jsr.io", "deno.land", "registry.npmjs.org"],
    install_inputs: &["deno.lock"],
    tests,
    installs,
    meaning,
};

const TOOLS: Tools = Tools {
    installed_folders: &[".deno/bin"],
    looked_up_files: SETTINGS_FILES,
    dropped_variables: &["DENO_DIR"],
    run_variables: &[("DENO_NO_UPDATE_CHECK", Value::Text("1"))],
    mirror_variables: &["JSR_URL"],
    shared_caches: &[".cache/deno/remote", ".cache/deno/npm"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["deno.lock"],
    shared_settings: SETTINGS_FILES,
    test_selectors: SETTINGS_FILES,
    refusals: &[("No test modules found", NOTHING_TO_TEST)],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["deno"],
    shim: include_str!("probe/deno.sh"),
    runners: &[TestRunner { batch: TestRunner::by_file, narrow, ..TestRunner::new("deno") }],
    formats: &[("deno", results)],
    ..TestRunners::NONE
};

const SETTINGS_FILES: &[&str] = &["deno.json", "deno.jsonc"];

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let files = &repository.files;
    let command = |folder| {
        // A task starts Deno without looking on the `PATH`, where the probe is. So its own line runs.
        let steps = trace::follow_line(files, folder, "deno task test");
        let is_needed = |it: &&trace::Step| {
            ![Role::Lint, Role::Unfit].contains(&it.role) && it.call.folder == folder
        };
        let lines: Vec<_> =
            steps.iter().filter(is_needed).map(|it| it.call.text.as_str()).collect();
        let has_tests = steps.iter().filter(is_needed).any(|it| it.role == Role::Tests);
        let line = if has_tests { lines.join(" && ") } else { "deno test --allow-all".to_owned() };
        TestCommand::in_folder(folder, line)
    };
    projects(files).map(command).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let install =
        |folder| Install::new(folder, "deno install", "preserving deno.lock deno install");
    projects(&repository.files).map(install).collect()
}

/// A package with a test script is tested by that. Its `deno.json` may only be for publishing.
fn projects<'a>(files: &Files<'a>) -> impl Iterator<Item = &'a str> {
    let is_tested = |folder: &&str| {
        files.json(&format!("{folder}package.json"))["scripts"]["test"].is_null()
            && files.below(folder).iter().any(|it| it.is_test_code() && it.is_source())
    };
    folders::outermost(files, SETTINGS_FILES).into_iter().map(RepoPath::folder).filter(is_tested)
}

fn meaning(files: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = match (call.program(), &call.arguments()[..]) {
        ("deno", _) if call.has_any(&["--watch"]) => Role::Unfit,
        ("deno", ["test", ..]) => Role::Tests,
        ("deno", ["coverage" | "lint" | "check", ..]) => Role::Lint,
        ("deno", ["fmt", ..]) if call.has_any(&["--check"]) => Role::Lint,
        ("deno", ["fmt" | "install" | "publish", ..]) => Role::Unfit,
        ("deno", ["task", name, ..]) => {
            let line = SETTINGS_FILES.iter().find_map(|file| {
                let task = &files.jsonc(&format!("{}{file}", call.folder))["tasks"][name];
                task.as_str().or(task["command"].as_str()).map(str::to_owned)
            })?;
            return Some(Meaning::Runs(shell::calls(&call.folder, &line)));
        }
        _ => return None,
    };
    Some(Meaning::Does(role))
}

/// What the import map names outside the project, without versions.
fn packages(text: &str) -> Option<BTreeSet<String>> {
    let settings: Json = jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()?;
    let version = crate::regex(r"(\w)@.*");
    let targets = folders::entries(&settings["imports"]).filter_map(|(_, target)| target.as_str());
    Some(
        targets
            .filter(|it| it.contains(':'))
            .map(|it| version.replace(it, "$1").into_owned())
            .collect(),
    )
}

/// The suite is the file, and a step's name has the names of its test and outer steps before it.
fn results(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    junit::read(xml, |mut case, suites| {
        case.file = suites.last().map(|suite| suite.name.clone());
        vec![case.result(case.name.split(" > "), "")]
    })
}

fn narrow(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    words.remove(&["--coverage", "--fail-fast", "--doc"], &["--junit-path"]);
    if words.is_by_name {
        let names = tests.iter().filter_map(|test| Some(regex::escape(test.result.path.first()?)));
        words.all.push(format!("--filter=/^({})$/", Vec::from_iter(names).join("|")));
    }
    // Apart from a few such as `--config`, Deno's options take a value only after `=`.
    let takes_value = ["-c", "--config", "--import-map", "--preload", "--lock", "--cert"];
    let all = words.all.clone();
    let flags: Vec<_> =
        all.iter().map(String::as_str).filter(|it| !takes_value.contains(it)).collect();
    words.with_files(tests, 2, &flags)
}
