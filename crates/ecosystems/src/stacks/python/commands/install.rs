//! Writes the script that installs all Python projects into one environment. Its functions are in
//! `install.sh`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::invocation::{Invocation, PythonRunner};
use super::needs::{self, Needs};
use super::project::{self, Project};
use super::{invocation, tox};
use crate::Files;
use crate::commands::folders::entries;
use crate::commands::{Install, Repository, shell, tasks};

/// The minor versions of Python 3 for which tox may name different packages.
const PYTHONS: RangeInclusive<u32> = 9..=15;
/// How a setting or option of pytest starts, and the plugin that it belongs to.
const PLUGINS: &[(&str, &str)] = &[
    ("--asyncio-", "pytest-asyncio"),
    ("--benchmark-", "pytest-benchmark"),
    ("--cov", "pytest-cov"),
    ("--disable-socket", "pytest-socket"),
    ("--dist", "pytest-xdist"),
    ("--ds", "pytest-django"),
    ("--numprocesses", "pytest-xdist"),
    ("--reruns", "pytest-rerunfailures"),
    ("--reuse-db", "pytest-django"),
    ("--timeout", "pytest-timeout"),
    ("-n", "pytest-xdist"),
    ("DJANGO_SETTINGS_MODULE", "pytest-django"),
    ("asyncio_", "pytest-asyncio"),
    ("timeout", "pytest-timeout"),
];
/// A project that names one of these takes its version from git's tags.
const VERSIONED_BY_TAGS: &[&str] =
    &["setuptools-scm", "hatch-vcs", "dynamic-versioning", "pdm-backend", "pbr"];

pub(super) fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let projects = project::all(files);
    let mut steps = Vec::new();
    let mut runners = BTreeSet::new();
    let mut locked: Vec<&Project<'_>> = Vec::new();
    for project in &projects {
        if let Some(invocation) = invocation(repository, project) {
            runners.extend(runner_packages(files, project, &invocation));
        }
        // A uv workspace installs its members too.
        let is_member = locked.iter().any(|outer| {
            project.folder.starts_with(&outer.folder)
                && !outer.pyproject["tool"]["uv"]["workspace"].is_null()
        });
        if !is_member {
            steps.extend(project_step(repository, project));
            locked.extend(manager(files, project).map(|_| project));
        }
    }
    if steps.is_empty() && runners.is_empty() {
        return Vec::new();
    }

    let runners = shell::line(&Vec::from_iter(runners));
    let mut lines = vec![include_str!("install.sh").to_owned()];
    if steps.is_empty() {
        lines.push(format!("[ -n \"$(missing {runners})\" ] || exit 0"));
    }
    let least = projects.iter().filter_map(least_python).max().unwrap_or_default();
    let place = locked.first().map(|project| shell::word(&format!("./{}.venv", project.folder)));
    lines.push(format!("make_environment {least} {} || exit", place.unwrap_or_default()));
    if projects.iter().any(|project| VERSIONED_BY_TAGS.iter().any(|it| project.mentions(files, it)))
    {
        lines.push("allow_for_missing_tags".to_owned());
    }
    // The projects may depend on each other, and must then get these and not the registry's.
    let packages: Vec<_> = projects.iter().filter(|it| needs::is_package(files, it)).collect();
    if packages.len() > 1 && locked.is_empty() {
        let folders = packages.iter().map(|it| shell::word(&format!("./{}", it.folder)));
        lines.extend(folders.map(|folder| format!("add --no-deps -e {folder}")));
    }
    lines.extend(steps);
    lines.push(format!("ensure {runners}\nexit \"$status\""));
    let label = locked.first().and_then(|it| manager(files, it)).unwrap_or("pip install");
    vec![Install::new("", label, &lines.join("\n"))]
}

/// The command that installs from the project's lockfile, if it has one.
fn manager(files: &Files<'_>, project: &Project<'_>) -> Option<&'static str> {
    let managers = [("uv.lock", "uv sync"), ("poetry.lock", "poetry install")];
    managers.into_iter().find(|(name, _)| project.has(files, name)).map(|(_, command)| command)
}

/// The part of the script that installs one project, if it declares anything.
fn project_step(repository: &Repository<'_>, project: &Project<'_>) -> Option<String> {
    let files = &repository.files;
    let needs = needs::of(repository, project, tox::USUAL_PYTHON);
    let manager = manager(files, project);
    if manager.is_none()
        && [&needs.running, &needs.testing, &needs.developing].iter().all(|it| it.is_empty())
    {
        return None;
    }
    let mut lines = vec![
        format!("cd {} || exit", shell::word(&format!("./{}", project.folder))),
        array("running", &needs.running),
        array("declared", &needs::dependencies(files, project)),
        array("testing", &needs.testing),
        array("developing", &needs.developing),
    ];
    let usual = tox::environment(files, &project.folder, tox::USUAL_PYTHON);
    for minor in PYTHONS.filter(|minor| tox::environment(files, &project.folder, *minor) != usual) {
        let testing = array("testing", &needs::of(repository, project, minor).testing);
        lines.push(format!("[ \"$minor\" != {minor} ] || {testing}"));
    }
    lines.push(match manager {
        Some("uv sync") => format!("with_uv {} || with_pip", uv_options(project, &needs)),
        Some(_) => format!("with_poetry {} || with_pip", poetry_options(&needs)),
        None => "with_pip".to_owned(),
    });
    Some(format!("(\n{}\n) || status=1", lines.join("\n")))
}

fn array(name: &str, items: &[String]) -> String {
    format!("{name}=({})", shell::line(items))
}

fn uv_options(project: &Project<'_>, needs: &Needs) -> String {
    let tool = &project.pyproject["tool"]["uv"];
    // Groups that conflict are one for each version of a library, and the one that tox uses for
    // another Python may not suit this one. The first of them is the oldest, which suits most.
    let conflicts =
        tool["conflicts"].as_array().into_iter().flatten().filter_map(|it| it.as_array());
    let mut groups = needs.groups.clone();
    for alternatives in conflicts {
        let names: Vec<&str> = alternatives.iter().filter_map(|it| it["group"].as_str()).collect();
        let before = groups.len();
        groups.retain(|group| !names.contains(&group.as_str()));
        if groups.len() < before {
            groups.push(names[0].to_owned());
        }
    }
    let is_standard = |name: &&String| {
        entries(&project.pyproject["dependency-groups"]).any(|(it, _)| it == *name)
    };
    let mut options: Vec<String> =
        groups.iter().filter(is_standard).map(|name| format!("--group={name}")).collect();
    options.extend(needs.extras.iter().map(|name| format!("--extra={name}")));
    if needs.developing.iter().any(|line| line == "-e .[dev]") {
        options.push("--extra=dev".to_owned());
    }
    if !tool["workspace"].is_null() {
        options.push("--all-packages".to_owned());
    }
    shell::line(&options)
}

fn poetry_options(needs: &Needs) -> String {
    let groups = needs.groups.iter().map(|name| format!("--with={name}"));
    let extras = needs.extras.iter().map(|name| format!("--extras={name}"));
    shell::line(&groups.chain(extras).collect::<Vec<_>>())
}

/// The least minor version of Python 3 that the project runs on.
fn least_python(project: &Project<'_>) -> Option<u32> {
    let for_poetry = &project.pyproject["tool"]["poetry"]["dependencies"]["python"];
    let range = project.pyproject["project"]["requires-python"].as_str().or(for_poetry.as_str())?;
    let lower_bound = range.split(',').find(|it| !it.contains(['<', '!']))?;
    let (_, minor) = lower_bound.split_once("3.")?;
    minor.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The packages without which the test command could not start, whether declared or not.
fn runner_packages(
    files: &Files<'_>,
    project: &Project<'_>,
    invocation: &Invocation,
) -> Vec<String> {
    let target =
        tasks::test_target(files, &project.folder).map(|(_, steps)| steps).unwrap_or_default();
    let mut packages = Vec::new();
    if target.iter().any(|step| step.callers.iter().any(|it| it == "coverage")) {
        packages.push("coverage".to_owned());
    }
    if project.uses_django(files) {
        packages.push("django".to_owned());
    }
    if invocation.runner != PythonRunner::Pytest {
        return packages;
    }
    packages.push("pytest".to_owned());
    let mut words = invocation.arguments.clone();
    words.extend(
        target.into_iter().filter(|it| it.call.program() == "pytest").flat_map(|it| it.call.words),
    );
    words.extend(invocation.names_django_settings().then(|| "--ds".to_owned()));
    for (key, value) in project.pytest_settings(files) {
        let items = value.split_whitespace().map(str::to_owned);
        match key.as_str() {
            "addopts" => words.extend(items),
            "required_plugins" => {
                packages.extend(items.filter_map(|it| crate::commands::manifests::requirement(&it)))
            }
            "env" => packages.push("pytest-env".to_owned()),
            _ => words.push(key),
        }
    }
    let used = PLUGINS.iter().filter(|(start, _)| words.iter().any(|word| word.starts_with(start)));
    packages.extend(used.map(|(_, plugin)| (*plugin).to_owned()));
    packages
}
