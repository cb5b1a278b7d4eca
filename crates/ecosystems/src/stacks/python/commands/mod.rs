//! A Python project is tested by calling its test runner directly, in one environment.
//!
//! tox, nox and CI would build a matrix of environments for Pythons that are not here. So `hints`
//! only reads from them how the runner is called, and `needs` reads what it must have installed.

mod hints;
mod ini;
mod install;
mod invocation;
mod manifests;
mod needs;
mod nox;
mod programs;
mod project;
mod tox;

use self::invocation::{Invocation, PythonRunner};
use self::project::Project;
use crate::Files;
use crate::commands::{Commands, Repository, TestCommand};

const DJANGO_TEST_SETTINGS: &[&str] = &[
    "tests/settings.py",
    "tests/test_settings.py",
    "tests/settings/__init__.py",
    "test_settings.py",
];

pub(super) const COMMANDS: Commands = Commands {
    name: "python",
    programs: &["python3", "python", "pytest", "coverage", "uv", "poetry", "tox", "nox"],
    manifests: manifests::MANIFESTS,
    registries: &["pypi.org", "files.pythonhosted.org"],
    install_inputs: &[
        "Pipfile.lock",
        "noxfile.py",
        "poetry.lock",
        "pytest.ini",
        "tox.ini",
        "tox.toml",
        "uv.lock",
    ],
    tests,
    installs: install::installs,
    meaning: programs::meaning,
};

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let projects = project::all(&repository.files);
    let invocations = projects.iter().filter_map(|project| invocation(repository, project));
    invocations.map(|it| TestCommand::in_folder(&it.folder, it.line())).collect()
}

/// How `project` is tested: as it says itself, or else as its files suggest.
fn invocation(repository: &Repository<'_>, project: &Project<'_>) -> Option<Invocation> {
    let files = &repository.files;
    let hinted = hints::calls(repository, project)
        .iter()
        .find_map(|call| Invocation::from_call(files, project, call));
    let mut invocation = hinted.or_else(|| by_convention(files, project))?;
    invocation.complete(files, project);
    Some(invocation)
}

fn by_convention(files: &Files<'_>, project: &Project<'_>) -> Option<Invocation> {
    if project.tests.is_empty() {
        return None;
    }
    let folder = &project.folder;
    let mentions_pytest = project.mentions(files, "pytest");
    let is_for_django =
        project.mentions(files, "pytest-django") || project.pytest_knows_django(files);
    let script = ["runtests.py", "tests/runtests.py", "run_tests.py"]
        .into_iter()
        .find(|name| project.has(files, name));
    let uses_django = project.uses_django(files);

    if !is_for_django {
        if let Some(script) = script.filter(|_| uses_django || !mentions_pytest) {
            return Some(Invocation::new(folder, PythonRunner::Script(script.to_owned()), &[]));
        }
        if let Some(manage) = project.manage_py(files) {
            return Some(Invocation::new(
                manage.folder(),
                PythonRunner::Script("manage.py".to_owned()),
                &["test"],
            ));
        }
        if let Some(module) =
            django_settings(files, project).filter(|_| uses_django && !mentions_pytest)
        {
            return Some(Invocation::new(
                folder,
                PythonRunner::Django,
                &["test", &format!("--settings={module}")],
            ));
        }
    }
    let first = project.tests[0];
    let is_unittest = |text: &str| {
        text.contains("unittest") && !text.contains("pytest") && !text.contains("\ndef test")
    };
    let is_plain = !mentions_pytest
        && project
            .tests
            .iter()
            .all(|file| file.folder() == first.folder() && file.file_name().starts_with("test"))
        && project.tests.iter().all(|file| is_unittest(&files.text(file.as_str())));
    Some(match project.relative(first.folder()).trim_end_matches('/') {
        _ if !is_plain => Invocation::new(folder, PythonRunner::Pytest, &[]),
        "" => Invocation::new(folder, PythonRunner::Unittest, &["-v"]),
        tests => Invocation::new(folder, PythonRunner::Unittest, &["discover", "-v", "-s", tests]),
    })
}

/// The module that holds the Django settings of a reusable app's tests.
fn django_settings(files: &Files<'_>, project: &Project<'_>) -> Option<String> {
    let is_settings = |name: &&&str| project.text(files, name).contains("INSTALLED_APPS");
    let path = DJANGO_TEST_SETTINGS.iter().find(is_settings)?;
    Some(path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', "."))
}
