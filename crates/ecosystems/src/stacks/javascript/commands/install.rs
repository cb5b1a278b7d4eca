//! Writes the script that installs each JavaScript project. Its functions are in `install.sh`.

use serde_json::Value;

use super::package::{self, Manager, Package};
use super::{Project, projects};
use crate::Files;
use crate::commands::{Install, Repository, shell, trace};

pub(super) fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let projects = projects(repository);
    let needs_install = |project: &&Project| {
        project.root.has_something_to_install() || project.root.manager != Manager::Npm
    };
    projects.iter().filter(needs_install).map(|project| install(files, project)).collect()
}

fn install(files: &Files<'_>, project: &Project) -> Install {
    let root = &project.root;
    let (label, function) = match root.manager {
        Manager::Npm if root.is_locked => ("npm ci", "with_npm"),
        Manager::Npm => ("npm install", "with_npm"),
        Manager::Pnpm => ("pnpm install", "with_pnpm"),
        Manager::YarnClassic => ("yarn install", "with_yarn"),
        Manager::YarnBerry => ("yarn install", "with_berry"),
        Manager::Bun => ("bun install", "with_bun"),
    };
    let mut lines = vec![include_str!("install.sh").to_owned()];
    let version = shell::word(&manager_version(files, root));
    match root.manager {
        Manager::Npm => lines.extend(managers_in_scripts(root)),
        manager => lines.push(format!("provide {} {version} || exit", manager.program())),
    }
    lines.push(format!("install_packages {function} || exit"));
    let browsers = browsers(files, project);
    if !browsers.is_empty() {
        lines.push(format!("install_browsers {}", browsers.join(" ")));
    }
    Install {
        may_build: may_build(files, root),
        ..Install::new(&root.folder, label, &lines.join("\n"))
    }
}

/// Whether `root` or a package below it has an install script that does more than set hooks up.
fn may_build(files: &Files<'_>, root: &Package) -> bool {
    const HARMLESS: &[&str] =
        &["husky", "lefthook", "only-allow", "patch-package", "simple-git-hooks"];
    let builds =
        |script: &str| script.split("&&").any(|step| !HARMLESS.iter().any(|it| step.contains(it)));
    let mut manifests =
        files.below(&root.folder).iter().filter(|it| it.file_name() == "package.json");
    manifests.any(|file| {
        let manifest: Value = serde_json::from_str(&files.text(file.as_str())).unwrap_or_default();
        let scripts = ["preinstall", "install", "postinstall", "prepublish", "prepare"];
        scripts.iter().filter_map(|name| manifest["scripts"][name].as_str()).any(builds)
    })
}

/// The version of its package manager that `root` asks for. It is empty if any will do.
fn manager_version(files: &Files<'_>, root: &Package) -> String {
    let is_version = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
    };
    if let Some((_, version)) =
        package::declared_manager(&root.manifest).filter(|it| is_version(it.1))
    {
        return version.to_owned();
    }
    let lockfile =
        |name: &str| files.text(&format!("{}{name}", root.folder)).replace(['\'', '"'], "");
    let major = match root.manager {
        Manager::Pnpm if lockfile("pnpm-lock.yaml").starts_with("lockfileVersion: 5") => "7",
        Manager::Pnpm if lockfile("pnpm-lock.yaml").starts_with("lockfileVersion: 6") => "8",
        Manager::YarnBerry if lockfile("yarn.lock").contains("__metadata:\n  version: 6") => "3",
        Manager::YarnBerry => "4",
        Manager::YarnClassic => "1",
        _ => "",
    };
    major.to_owned()
}

/// A project that keeps no lockfile may still call Yarn or pnpm in its scripts.
fn managers_in_scripts(root: &Package) -> Vec<String> {
    let scripts = root.script_names().filter_map(|name| root.script(name));
    let calls: Vec<_> = scripts.flat_map(|script| shell::calls("", script)).collect();
    let called =
        ["pnpm", "yarn"].into_iter().filter(|name| calls.iter().any(|it| it.program() == *name));
    called.map(|name| format!("provide {name} ''")).collect()
}

/// The browsers that Playwright must fetch for the project's test commands.
fn browsers(files: &Files<'_>, project: &Project) -> Vec<&'static str> {
    let steps =
        project.commands.iter().flat_map(|it| trace::follow_line(files, &it.folder, &it.line));
    let mut settings = String::new();
    let mut uses_playwright = false;
    for step in steps.filter(trace::Step::runs_tests) {
        let program = step.call.program();
        let beside =
            files.below(&step.call.folder).iter().filter(|it| it.folder() == step.call.folder);
        let configs = beside.filter(|it| it.file_name().starts_with(&format!("{program}.config.")));
        let text: String = configs.map(|file| files.text(file.as_str())).collect();
        if program == "playwright" || program == "vitest" && text.contains("playwright") {
            uses_playwright = true;
            settings += &text;
        }
    }
    // A project that names the browser's program does not use Playwright's own.
    if !uses_playwright || settings.contains("executablePath") {
        return Vec::new();
    }
    let in_use: Vec<&str> =
        settings.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let is_named =
        |name: &&str| *name == "chromium" || in_use.iter().any(|line| line.contains(name));
    ["chromium", "firefox", "webkit"].into_iter().filter(is_named).collect()
}
