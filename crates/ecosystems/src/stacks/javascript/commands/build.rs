//! Puts a build before the tests that need one. It is part of the command and not of the install,
//! so that the tests never see what was built from older source.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::package::Package;
use super::programs;
use crate::commands::trace::{self, Role, Step};
use crate::commands::{Repository, TestCommand, folders};
use crate::{Files, regex};

const SCRIPTS: &[&str] = &["build", "compile"];
const OUTPUT_FOLDERS: &[&str] =
    &["build", "cjs", "dist", "distribution", "es", "esm", "lib", "out"];
const MAX_TESTS_READ: usize = 60;

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:\bfrom\s*|\brequire\(|\bimport\(?\s*)["']([^"'\n]+)["']"#));

pub(super) fn add_where_needed(
    repository: &Repository<'_>,
    root: &Package,
    commands: &mut [TestCommand],
) {
    let files = &repository.files;
    let Some(script) = SCRIPTS.iter().find(|name| root.script(name).is_some()) else { return };
    let build = trace::follow(files, &programs::script(root, script, &[]));
    if commands.is_empty() || !is_needed(repository, root, &build) {
        return;
    }
    for command in commands {
        let steps = trace::follow_line(files, &command.folder, &command.line);
        // Turborepo and Nx build what a task depends on by themselves.
        let is_planned = |step: &Step| {
            step.callers
                .iter()
                .map(String::as_str)
                .chain([step.call.program()])
                .any(|it| it == "turbo" || it == "nx")
        };
        if !builds_first(&steps, &build) && !steps.iter().any(is_planned) {
            let folder = command.folder.strip_prefix(&root.folder).unwrap_or_default();
            let tests = crate::commands::within(folder, &command.line);
            *command = TestCommand::in_folder(
                &root.folder,
                format!("{} && {tests}", root.manager.run(script)),
            );
        }
    }
}

fn is_needed(repository: &Repository<'_>, root: &Package, build: &[Step]) -> bool {
    let files = &repository.files;
    let imports = imports(files, root);
    if imports.iter().any(|path| is_output(files, path)) {
        return true;
    }
    let jobs = repository.jobs.iter().map(|job| trace::follow(files, &job.calls));
    let tests_here = |step: &Step| step.runs_tests() && step.call.folder.starts_with(&root.folder);
    let jobs: Vec<Vec<Step>> = jobs.filter(|steps| steps.iter().any(tests_here)).collect();
    let ci_builds_first = !jobs.is_empty() && jobs.iter().all(|steps| builds_first(steps, build));

    let members = root.members(files);
    if members.is_empty() {
        // Tests that read the source need no build, though CI may make one to see that it works.
        let source = format!("{}src", root.folder);
        let reads_source =
            imports.iter().any(|path| path.starts_with(&source) && !path.contains("test"));
        return ci_builds_first && !reads_source;
    }
    let is_needed_built = |member: &Package| {
        entry_is_output(files, member)
            && members.iter().any(|other| other.depends_on(member.name()))
    };
    ci_builds_first || jobs.is_empty() && members.iter().any(is_needed_built)
}

/// Whether a step of `build`, or another build, comes before the first tests among `steps`.
fn builds_first(steps: &[Step], build: &[Step]) -> bool {
    let is_of_build = |step: &Step| {
        let mut work = build.iter().filter(|it| matches!(it.role, Role::Build | Role::Unknown));
        work.any(|it| {
            it.call.words.first() == step.call.words.first()
                && (it.role == Role::Build || it.call.words == step.call.words)
        })
    };
    steps.iter().take_while(|step| !step.runs_tests()).any(is_of_build)
}

/// The paths in the repository that the tests of `root` import.
fn imports(files: &Files<'_>, root: &Package) -> Vec<String> {
    let top = root.folder.trim_end_matches('/');
    let mut found = Vec::new();
    // Tests of types and of the packed package are run by other scripts.
    let is_usual =
        |path: &str| !["type", "e2e", "smoke", "dist"].iter().any(|it| path.contains(it));
    for file in root.tests(files).filter(|it| is_usual(it.as_str())).take(MAX_TESTS_READ) {
        for import in IMPORT.captures_iter(&files.text(file.as_str())) {
            let path = Some(&import[1]).filter(|it| it.starts_with('.'));
            match path.and_then(|it| folders::resolve(file.folder(), it)) {
                Some(path) if path == top => found.extend(entry(root)),
                path => found.extend(path),
            }
        }
    }
    found
}

/// The file that importing `package` leads to.
fn entry(package: &Package) -> Option<String> {
    let manifest = &package.manifest;
    let mut export = manifest["exports"].get(".").unwrap_or(&manifest["exports"]);
    while let Some(inner) = ["import", "default", "require"].iter().find_map(|it| export.get(it)) {
        export = inner;
    }
    let path = [export, &manifest["main"]].into_iter().find_map(Value::as_str)?;
    folders::resolve(&package.folder, path)
}

fn entry_is_output(files: &Files<'_>, package: &Package) -> bool {
    entry(package).is_some_and(|path| is_output(files, &path))
}

/// Whether `path` leads into a folder that a build makes.
fn is_output(files: &Files<'_>, path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let is_missing_output = |at: usize| {
        let folder = parts[..=at].join("/");
        let holds_source = files.below(&folder).iter().any(|file| file.is_source());
        OUTPUT_FOLDERS.contains(&parts[at]) && !holds_source
    };
    (0..parts.len()).any(is_missing_output)
}
