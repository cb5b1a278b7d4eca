//! The commands that install and test a project. They depend on its files alone, and never on the
//! machine, so the same commit always gives the same commands.
//!
//! 1. Each stack finds its own projects by their manifests, and proposes a test command for each.
//!    It may take hints from the CI `workflows`.
//! 2. To judge a command, `trace` follows it through scripts and targets to the programs that it
//!    runs in the end. That tells a test runner from a formatter or a watch mode.
//! 3. A `test` target in a Make or just file replaces the proposals that it covers, if it is fit
//!    to run unattended. `tasks` decides that.
//!
//! What does depend on the machine, such as whether pnpm is there, is left to the install scripts.

pub(crate) mod folders;
pub(crate) mod manifests;
mod recipes;
pub(crate) mod shell;
pub(crate) mod tasks;
pub(crate) mod trace;
pub(crate) mod workflows;

use std::hash::{DefaultHasher, Hash, Hasher};

use pitcrew_agent_core::RepoPath;

use self::manifests::Manifest;
pub use self::manifests::{declared_packages, is_manifest};
use self::shell::ShellCall;
pub use self::shell::within;
use self::trace::{Meaning, Role};
use self::workflows::Job;
use crate::stacks::STACKS;
use crate::{Files, tools};

/// What an install makes outside the tree. It is in the run's home, or below `$PITCREW_INSTALL_DIR`.
pub const INSTALL_FOLDERS: [&str; 2] = ["venv", "offered"];
/// More commands than this could not be shown to a person, or run in a check's time.
const MAX_COMMANDS: usize = 12;

/// How the projects of one stack are recognised, installed and tested.
pub(crate) struct Commands {
    /// The stack's name, which no other stack may have.
    pub(crate) name: &'static str,
    /// The programs that its test commands start with.
    pub(crate) programs: &'static [&'static str],
    /// The files that list its dependencies.
    pub(crate) manifests: &'static [Manifest],
    /// The names of the other files that decide what is installed, such as lockfiles.
    pub(crate) install_inputs: &'static [&'static str],
    /// The servers that its installs fetch from, unless a mirror is set.
    pub(crate) registries: &'static [&'static str],
    /// A test command for each of its projects.
    pub(crate) tests: fn(&Repository<'_>) -> Vec<TestCommand>,
    /// What those commands need.
    pub(crate) installs: fn(&Repository<'_>) -> Vec<Install>,
    /// What a call does, if the program is one of this stack's.
    pub(crate) meaning: fn(&Files<'_>, &ShellCall) -> Option<Meaning>,
}

/// All that a stack is told about a repository.
pub(crate) struct Repository<'a> {
    pub(crate) files: Files<'a>,
    /// The jobs of its CI workflows.
    pub(crate) jobs: Vec<Job>,
}

/// A shell line that runs tests, and the folder that it runs in.
pub(crate) struct TestCommand {
    pub(crate) folder: String,
    pub(crate) line: String,
}

/// One step of installing a project's dependencies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Install {
    /// What a person is shown, such as `npm ci`.
    pub label: String,
    /// A bash script, to be run from the top of the tree. It may be run again in the same place.
    pub script: String,
    /// The files whose content decides what it installs. When one changes, it must run again.
    pub inputs: Vec<RepoPath>,
    /// Whether it runs a script of the project's own, which may make files from the source.
    pub may_build: bool,
}

/// What pitcrew learns about single tests from a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestResults {
    /// It leads to a runner that gives a result for each test, or it asks for a JUnit report.
    PerTest,
    /// It leads to a runner from which pitcrew gets only the exit code.
    ExitCodeOnly,
    /// It leads to a program that pitcrew does not know, which may or may not give results.
    UnknownRunner,
    /// It only builds, lints or prints.
    NoTests,
}

/// The commands that test the project, to be run from the top of the tree.
pub fn test_commands(files: &Files<'_>) -> Vec<String> {
    let repository = Repository::new(files);
    let mut lines = tasks::choose(files, &repository.proposals());
    lines.dedup();
    lines.truncate(MAX_COMMANDS);
    lines
}

/// What installs the project's dependencies, in order. A step does not need the ones before it to
/// have worked.
pub fn installs(files: &Files<'_>) -> Vec<Install> {
    let repository = Repository::new(files);
    let mut installs = Vec::new();
    for stack in stacks() {
        let inputs = stack.inputs(files);
        let with_inputs = |install| Install { inputs: inputs.clone(), ..install };
        installs.extend((stack.installs)(&repository).into_iter().map(with_inputs));
    }
    installs.extend(tasks::install(&repository));
    installs
}

/// Whether the result of every install still works when it is copied elsewhere with its paths corrected.
pub fn can_move_installs(files: &Files<'_>) -> bool {
    let repository = Repository::new(files);
    let mut fixed =
        STACKS.iter().filter(|it| !it.tools.is_install_movable).filter_map(|it| it.commands);
    fixed.all(|stack| (stack.installs)(&repository).is_empty())
        && tasks::install(&repository).is_none()
}

/// The commands that build all that `checks` would and run no test, if the project has dependencies.
/// `has_common_home` says whether the homes of all its runs have the same path.
pub fn builds_ahead(files: &Files<'_>, checks: &[String], has_common_home: bool) -> Vec<String> {
    let has_packages = |file: &RepoPath| {
        declared_packages(file, &files.text(file.as_str())).is_some_and(|it| !it.is_empty())
    };
    let build_of = |check: &String| {
        let builds = tools::all(|tools| tools.ahead_builds);
        let mut builds = builds.filter(|it| has_common_home || !it.needs_common_home);
        let is_one_call = check.chars().all(|c| c.is_alphanumeric() || " ./_=,-".contains(c));
        builds.find_map(|build| {
            let rest = format!("{check} ").strip_prefix(build.start)?.to_owned();
            is_one_call.then(|| format!("{}{} {rest}", build.start, build.option))
        })
    };
    let builds = Vec::from_iter(checks.iter().filter_map(build_of));
    let is_worth_it = !builds.is_empty() && install_inputs(files).iter().any(has_packages);
    if is_worth_it { builds } else { Vec::new() }
}

/// The programs that the test commands of all stacks start with.
pub fn programs() -> impl Iterator<Item = &'static str> {
    stacks().flat_map(|stack| stack.programs).copied()
}

/// The manifests and lockfiles whose content decides what is installed.
pub fn install_inputs(files: &Files<'_>) -> Vec<RepoPath> {
    let mut inputs: Vec<RepoPath> = stacks().flat_map(|stack| stack.inputs(files)).collect();
    inputs.sort();
    inputs.dedup();
    inputs
}

/// The servers that the installs of the project's stacks fetch from, unless a mirror is set.
pub fn registries(files: &Files<'_>) -> Vec<String> {
    let in_use = stacks().filter(|stack| !stack.inputs(files).is_empty());
    in_use.flat_map(|stack| stack.registries).map(|host| (*host).to_owned()).collect()
}

/// Whether `command` does nothing that its tests could depend on, such as a build or a migration.
pub fn only_tests(files: &Files<'_>, command: &str) -> bool {
    let steps = trace::follow_line(files, "", command);
    steps.iter().all(|step| [Role::Tests, Role::Lint].contains(&step.role))
}

/// Whether `command` is expected to give a result for each test.
pub fn test_results(files: &Files<'_>, command: &str) -> TestResults {
    let steps = trace::follow_line(files, "", command);
    let has = |role| steps.iter().any(|step| step.role == role);
    let asks_for_report = |step: &trace::Step| {
        let text = step.call.text.to_lowercase();
        text.contains("junit") || text.contains("pitcrew_reports")
    };
    if has(Role::Tests) || steps.iter().any(asks_for_report) {
        TestResults::PerTest
    } else if has(Role::TestsWithoutResults) {
        TestResults::ExitCodeOnly
    } else if has(Role::Unknown) || has(Role::Unfit) {
        TestResults::UnknownRunner
    } else {
        TestResults::NoTests
    }
}

/// `pinned`, followed by those of `more` that test a stack which `pinned` does not.
pub fn completed(pinned: &[String], more: Vec<String>) -> Vec<String> {
    let covered: Vec<String> = pinned.iter().map(|line| stack_of(line)).collect();
    // A target may test any stack, so nothing is known to be missing.
    let has_target = covered.iter().any(|it| it == "make" || it == "just");
    let missing = more.into_iter().filter(|line| !has_target && !covered.contains(&stack_of(line)));
    pinned.iter().cloned().chain(missing).collect()
}

/// The name of the stack that the last program in `line` belongs to, or else that program's.
fn stack_of(line: &str) -> String {
    let calls = shell::calls("", line);
    let program = calls.last().map_or("", ShellCall::program);
    let stack = stacks().find(|stack| stack.programs.contains(&program));
    stack.map_or(program, |stack| stack.name).to_owned()
}

fn stacks() -> impl Iterator<Item = &'static Commands> {
    STACKS.iter().filter_map(|stack| stack.commands)
}

impl Commands {
    /// The files that decide what this stack installs. Package managers apply those in `patches/`.
    fn inputs(&self, files: &Files<'_>) -> Vec<RepoPath> {
        let is_input = |file: &&RepoPath| {
            self.install_inputs.contains(&file.file_name())
                || self.manifests.iter().any(|manifest| (manifest.is_at)(file))
                || file.extension() == "patch" && file.folder().ends_with("patches/")
        };
        let inputs = files.paths().iter().filter(is_input);
        inputs.filter(|file| !folders::is_test_data(file.folder())).cloned().collect()
    }
}

impl<'a> Repository<'a> {
    fn new(files: &Files<'a>) -> Self {
        Self { files: *files, jobs: workflows::jobs(files) }
    }

    /// The test commands of all stacks, each with its stack's name.
    fn proposals(&self) -> Vec<(&'static str, TestCommand)> {
        let of_stack = |stack: &'static Commands| {
            (stack.tests)(self).into_iter().map(|command| (stack.name, command))
        };
        stacks().flat_map(of_stack).collect()
    }
}

impl TestCommand {
    pub(crate) fn in_folder(folder: &str, line: impl Into<String>) -> Self {
        Self { folder: folder.to_owned(), line: line.into() }
    }
}

impl Install {
    /// Runs `body` in `folder`, where it may call the functions of `install.sh`.
    pub(crate) fn new(folder: &str, label: &str, body: &str) -> Self {
        let functions = include_str!("install.sh");
        let start = shell::word(&format!("./{folder}"));
        Self {
            label: shell::within(folder, label),
            script: format!("{functions}\ncd {start} || exit\n{body}\n"),
            inputs: Vec::new(),
            may_build: false,
        }
    }

    /// For a tool that fetches what it lacks into the run's home, whenever it runs. `line` has it do
    /// so ahead of the first check, once for each version of the manifests of `stack`. It counts as
    /// failed only if its output matches `failure`, since the code is not what is judged here.
    pub(crate) fn fetching(
        stack: &Commands,
        files: &Files<'_>,
        folder: &str,
        label: &str,
        line: &str,
        failure: &str,
    ) -> Self {
        let mut hasher = DefaultHasher::new();
        (folder, line).hash(&mut hasher);
        stack.inputs(files).iter().for_each(|file| files.text(file.as_str()).hash(&mut hasher));
        let body = format!("fetch_once {:x} {} {line}", hasher.finish(), shell::word(failure));
        Self::new(folder, label, &body)
    }
}
