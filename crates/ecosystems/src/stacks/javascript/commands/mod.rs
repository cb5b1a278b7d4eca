//! A JavaScript project is tested by one of its own scripts, through its own package manager.

mod build;
mod install;
mod package;
mod programs;
mod scripts;

use self::package::{Manager, Package};
use self::scripts::Choice;
use crate::Files;
use crate::commands::manifests::{self, Manifest};
use crate::commands::{Commands, Repository, TestCommand, folders, shell, trace};

/// A workspace with more tested packages than this gets one command for all of them, if it can.
const MAX_SEPARATE_MEMBERS: usize = 8;
/// How each runner is started in a package that has it but has no script for it.
const BARE_RUNNERS: &[(&str, &str)] = &[
    ("vitest", "npx vitest run"),
    ("jest", "npx jest"),
    ("mocha", "npx mocha"),
    ("ava", "npx ava"),
    ("jasmine", "npx jasmine"),
    ("@playwright/test", "npx playwright test"),
];

pub(super) const COMMANDS: Commands = Commands {
    name: "javascript",
    programs: &["npm", "npx", "pnpm", "yarn", "bun", "node"],
    manifests: &[Manifest {
        is_at: |path| path.file_name() == "package.json",
        packages: manifests::in_json,
    }],
    registries: &[
        "registry.npmjs.org",
        "registry.yarnpkg.com",
        "repo.yarnpkg.com",
        "cdn.playwright.dev",
    ],
    install_inputs: &[
        ".npmrc",
        ".yarnrc.yml",
        "bun.lock",
        "bun.lockb",
        "npm-shrinkwrap.json",
        "package-lock.json",
        "pnpm-lock.yaml",
        "pnpm-workspace.yaml",
        "yarn.lock",
    ],
    tests,
    installs: install::installs,
    meaning: programs::meaning,
};

/// A package that is installed by itself, with its workspace's members if it has any.
struct Project {
    root: Package,
    commands: Vec<TestCommand>,
}

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let mut commands: Vec<_> =
        projects(repository).into_iter().flat_map(|it| it.commands).collect();
    if commands.is_empty() && has_node_tests(&repository.files) {
        commands.push(TestCommand::in_folder("", "node --test"));
    }
    commands
}

fn projects(repository: &Repository<'_>) -> Vec<Project> {
    let files = &repository.files;
    let mut found: Vec<Project> = Vec::new();
    for manifest in folders::manifests(files, &["package.json"]) {
        let folder = manifest.folder();
        if found.iter().any(|outer| outer.root.has_member(folder)) {
            continue;
        }
        let root = Package::open(files, folder);
        let outer = found.iter().filter(|outer| folder.starts_with(&outer.root.folder));
        let outer_commands: Vec<_> = outer.flat_map(|outer| &outer.commands).collect();
        let is_reached = outer_commands.iter().any(|command| {
            let steps = trace::follow_line(files, &command.folder, &command.line);
            steps.iter().any(|step| step.call.folder.starts_with(folder))
        });
        // With no lockfile of its own, a nested package is most likely tested from above.
        if is_reached {
            found.push(Project { root, commands: Vec::new() });
        } else if outer_commands.is_empty() || root.is_locked {
            found.push(Project { commands: commands(repository, &root), root });
        }
    }
    found
}

fn commands(repository: &Repository<'_>, root: &Package) -> Vec<TestCommand> {
    let files = &repository.files;
    let choice = scripts::choose(repository, root);
    let runs_tests = choice.as_ref().is_some_and(|it| it.may_run_tests);
    let own = choice.map(|it| it.command(root));
    // A root's browser tests do not stand for its members' tests, unless they are its `test` script.
    let is_side_suite = root.script("test").is_none()
        && own.as_ref().is_some_and(|command| runs_only_playwright(files, command));
    let mut commands =
        if runs_tests && !is_side_suite { Vec::new() } else { member_commands(repository, root) };
    if commands.is_empty() {
        commands.extend(if runs_tests { own } else { bare_runner(files, root).or(own) });
    }
    build::add_where_needed(repository, root, &mut commands);
    commands
}

fn runs_only_playwright(files: &Files<'_>, command: &TestCommand) -> bool {
    let steps = trace::follow_line(files, &command.folder, &command.line);
    steps.iter().filter(|step| step.runs_tests()).all(|step| step.call.program() == "playwright")
}

/// The commands for a workspace whose root has no test script.
fn member_commands(repository: &Repository<'_>, root: &Package) -> Vec<TestCommand> {
    let members = root.members(&repository.files);
    let product = members.iter().filter(|member| folders::is_product(&member.folder));
    let chosen: Vec<(&Package, Choice)> = product
        .filter_map(|member| Some((member, scripts::choose(repository, member)?)))
        .filter(|(_, choice)| choice.may_run_tests)
        .collect();

    // One command for all would also run the script of that name in examples and in unfit packages.
    let script = chosen.first().and_then(|(_, choice)| choice.script.as_deref());
    let shared =
        script.filter(|name| chosen.iter().all(|(_, it)| it.script.as_deref() == Some(name)));
    let shared = shared.filter(|name| {
        let reached = members.iter().filter(|member| member.script(name).is_some()).count();
        reached == chosen.len() || chosen.len() > MAX_SEPARATE_MEMBERS
    });
    match shared {
        Some(name) => {
            vec![TestCommand::in_folder(&root.folder, in_every_member(root.manager, name))]
        }
        None => chosen.into_iter().map(|(member, choice)| choice.command(member)).collect(),
    }
}

/// The line that runs a script in each member that has it. A failure does not stop the others.
fn in_every_member(manager: Manager, script: &str) -> String {
    let script = shell::word(script);
    match manager {
        Manager::Pnpm => format!("pnpm -r --no-bail run {script}"),
        Manager::YarnBerry => format!("yarn workspaces foreach -A run {script}"),
        // Yarn 1 fails at a member without the script, and npm can run what Yarn has installed.
        Manager::Npm | Manager::YarnClassic | Manager::Bun => {
            format!("npm run {script} --workspaces --if-present")
        }
    }
}

fn bare_runner(files: &Files<'_>, package: &Package) -> Option<TestCommand> {
    let (_, line) = BARE_RUNNERS.iter().find(|(name, _)| package.depends_on(name))?;
    let has_tests = package.tests(files).next().is_some();
    has_tests.then(|| TestCommand::in_folder(&package.folder, *line))
}

fn has_node_tests(files: &Files<'_>) -> bool {
    let tests =
        files.paths().iter().filter(|file| file.is_test() && folders::is_product(file.folder()));
    let mut scripts = tests.filter(|file| matches!(file.extension(), "js" | "mjs" | "cjs"));
    scripts.any(|file| files.text(file.as_str()).contains("node:test"))
}
