//! Bun's own test runner. The JavaScript stack installs a Bun project and runs its scripts.

use super::Stack;
use crate::Files;
use crate::commands::shell::ShellCall;
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Repository, TestCommand, folders};
use crate::conventions::Conventions;
use crate::reports::{Malformed, TestResult, junit};
use crate::runners::{TestRunner, TestRunners, Wanted, Words};
use crate::tools::{HomeFile, Tools, settings};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    syntax: &[],
    runners: &TEST_RUNNERS,
};

const COMMANDS: Commands = Commands {
    name: "bun",
    programs: &[],
    manifests: &[],
    registries: &[],
    install_inputs: &[],
    tests,
    installs: |_| Vec::new(),
    meaning,
};

const TOOLS: Tools = Tools {
    installed_folders: &[".bun/bin"],
    settings_files: &[HomeFile::at(".bunfig.toml").filtered(only_registry)],
    lists_folders_above: PROJECT_FILES,
    dropped_variables: &["BUN_INSTALL", "BUN_INSTALL_CACHE_DIR"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    shared_settings: &["bunfig.toml"],
    test_selectors: &["bunfig.toml"],
    ..Conventions::NONE
};

const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["bun"],
    shim: include_str!("probe/bun.sh"),
    runners: &[TestRunner { narrow, ..TestRunner::new("bun") }],
    formats: &[("bun", results)],
    ..TestRunners::NONE
};

const PROJECT_FILES: &[&str] = &["bun.lock", "bun.lockb", "bunfig.toml"];

/// `bun test` needs no script, so many projects have none.
fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let files = &repository.files;
    let needs_command = |folder: &&str| {
        let below = || files.below(folder).iter().filter(|it| folders::is_product(it.folder()));
        let mut manifests = below().filter(|it| it.file_name() == "package.json");
        let mut tests = below().filter(|it| it.is_test_code() && it.is_source());
        manifests.all(|it| files.json(it.as_str())["scripts"]["test"].is_null())
            && tests.any(|it| files.text(it.as_str()).contains("bun:test"))
    };
    let projects = folders::outermost(files, &[PROJECT_FILES, &["package.json"]].concat());
    let folders = projects.into_iter().map(|it| it.folder()).filter(needs_command);
    folders.map(|folder| TestCommand::in_folder(folder, "bun test")).collect()
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = if call.has_any(&["--watch", "--update-snapshots", "-u"]) {
        Role::Unfit
    } else {
        Role::Tests
    };
    (call.program() == "bun" && call.arguments().first() == Some(&"test"))
        .then_some(Meaning::Does(role))
}

fn only_registry(text: &str) -> Option<String> {
    let all: serde_json::Value = toml_edit::de::from_str(&settings::without_logins(text)).ok()?;
    let registry = &all["install"]["registry"];
    let address = Some(registry.get("url").unwrap_or(registry)).filter(|it| it.is_string())?;
    Some(format!("[install]\nregistry = {address}\n"))
}

/// The outermost suite is the file.
fn results(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    junit::read(xml, |case, suites| {
        let suites = suites.iter().skip(1).map(|suite| suite.name.as_str());
        vec![case.result(suites.chain([case.name.as_str()]), "")]
    })
}

fn narrow(mut words: Words<'_>, tests: &[Wanted<'_>]) -> Vec<String> {
    words.remove(&["--coverage", "--bail"], &["--reporter", "--reporter-outfile"]);
    if words.is_by_name {
        let names = tests.iter().filter_map(|test| Some(regex::escape(test.result.path.last()?)));
        words.all.push(format!("--test-name-pattern=({})$", Vec::from_iter(names).join("|")));
    }
    words.with_files(tests, 2, &[])
}
