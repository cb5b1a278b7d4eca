//! What a Python project needs installed, by its manifests, tox, nox and CI.

use serde_json::Value;

use super::manifests::setup_lists;
use super::project::Project;
use super::{ini, nox, tox};
use crate::Files;
use crate::commands::folders::{self, entries, strings};
use crate::commands::manifests::requirement;
use crate::commands::shell::ShellCall;
use crate::commands::{Repository, trace};

/// An extra, group or requirements file with one of these words in its name is for that purpose.
const FOR_TESTS: &[&str] = &["test", "tests", "testing", "pytest"];
const FOR_DEVELOPMENT: &[&str] = &["dev", "develop", "development", "local"];
const FOR_RUNNING: &[&str] = &["base", "common", "main", "default"];
/// CI and tox install these to run other things than the tests.
const TOOLING: &[&str] = &[
    "build",
    "codecov",
    "coveralls",
    "hatch",
    "nox",
    "pdm",
    "pip",
    "pipenv",
    "pipx",
    "poetry",
    "pre-commit",
    "tox",
    "twine",
    "uv",
    "virtualenv",
    "wheel",
];
const MAX_GROUP_NESTING: usize = 5;

/// Each item is a line as in a requirements file: a package, `-r FILE` or `-e FOLDER`.
#[derive(Default)]
pub(super) struct Needs {
    /// What the product itself needs. The install fails without it.
    pub(super) running: Vec<String>,
    /// What the tests need.
    pub(super) testing: Vec<String>,
    /// What people who work on the project have, which its tests and hooks may rely on.
    pub(super) developing: Vec<String>,
    /// The extras and groups that `testing` includes, for a manager that installs them by name.
    pub(super) extras: Vec<String>,
    pub(super) groups: Vec<String>,
}

/// What `project` needs on Python 3.`minor`.
pub(super) fn of(repository: &Repository<'_>, project: &Project<'_>, minor: u32) -> Needs {
    let files = &repository.files;
    let mut needs = Needs::default();
    needs.add_requirement_files(files, project);
    needs.add_declared(files, project);

    let environment = tox::environment(files, &project.folder, minor);
    needs.extras.extend(environment.extras);
    needs.groups.extend(environment.groups);
    for line in &environment.deps {
        needs.add_hint(files, project, &project.folder, line);
    }
    let jobs = repository.jobs.iter().map(|job| trace::follow(files, &job.calls));
    let tests_here = |it: &trace::Step| {
        it.runs_tests() && it.stack == Some("python") && it.call.folder.starts_with(&project.folder)
    };
    let job = jobs.into_iter().find(|steps| steps.iter().any(tests_here)).unwrap_or_default();
    let in_ci = job.into_iter().take_while(|step| !tests_here(step)).map(|step| step.call);
    for call in nox::session(files, &project.folder).into_iter().chain(in_ci) {
        needs.add_installed_by(files, project, &call);
    }
    needs.resolve_names(files, project);
    needs
}

/// Whether pip can install the project itself. An application often cannot be built.
pub(super) fn is_package(files: &Files<'_>, project: &Project<'_>) -> bool {
    let tool = &project.pyproject["tool"];
    let is_refused = tool["poetry"]["package-mode"] == false || tool["uv"]["package"] == false;
    let has_backend = !project.pyproject["build-system"].is_null();
    !is_refused && (has_backend || project.text(files, "setup.py").contains("setup("))
}

fn is_for(name: &str, purpose: &[&str]) -> bool {
    purpose.contains(&name.to_lowercase().as_str())
}

impl Needs {
    fn add_requirement_files(&mut self, files: &Files<'_>, project: &Project<'_>) {
        for file in project.requirement_files(files) {
            let path = project.relative(file.as_str());
            let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            // `x.in` is what `x.txt` was compiled from.
            if file.extension() == "in" && project.has(files, &format!("{stem}.txt")) {
                continue;
            }
            let stem = stem.to_lowercase();
            let words: Vec<&str> =
                stem.split(['/', '-', '_', '.']).filter(|it| *it != "requirements").collect();
            let all_are =
                |lists: &[&[&str]]| words.iter().all(|word| lists.concat().contains(word));
            if all_are(&[FOR_RUNNING]) {
                // Beside a package's own metadata, this file mostly lists its developers' tools.
                let list =
                    if is_package(files, project) { &mut self.testing } else { &mut self.running };
                list.push(format!("-r {path}"));
            } else if all_are(&[FOR_RUNNING, FOR_TESTS]) {
                self.testing.push(format!("-r {path}"));
            } else if all_are(&[FOR_RUNNING, FOR_TESTS, FOR_DEVELOPMENT]) {
                self.developing.push(format!("-r {path}"));
            }
        }
    }

    fn add_declared(&mut self, files: &Files<'_>, project: &Project<'_>) {
        let pyproject = &project.pyproject;
        let tool = &pyproject["tool"];
        if is_package(files, project) {
            self.running.push("-e .".to_owned());
        } else {
            self.running.extend(dependencies(files, project));
        }
        self.extras.extend(FOR_TESTS.iter().map(|it| (*it).to_owned()));
        self.groups.extend(FOR_TESTS.iter().map(|it| (*it).to_owned()));
        for name in FOR_DEVELOPMENT {
            self.developing.extend(extra(files, project, name));
            self.developing.extend(group(pyproject, name, 0));
        }
        self.testing.extend(setup_lists(&project.text(files, "setup.py"), "tests_require"));
        for name in ["default", "test", "hatch-test"] {
            let environment = &tool["hatch"]["envs"][name];
            self.testing.extend(strings(&environment["dependencies"]));
            self.testing.extend(strings(&environment["extra-dependencies"]));
            self.extras.extend(strings(&environment["features"]));
        }

        let pipfile = files.toml(&format!("{}Pipfile", project.folder));
        let locked = files.json(&format!("{}Pipfile.lock", project.folder));
        let pinned = |table: &str, locked: &Value| -> Vec<String> {
            let packages = entries(&pipfile[table]);
            packages
                .filter_map(|(name, spec)| {
                    table_entry(name, locked.get(name.to_lowercase()).unwrap_or(spec))
                })
                .collect()
        };
        self.running.extend(pinned("packages", &locked["default"]));
        self.testing.extend(pinned("dev-packages", &locked["develop"]));
    }

    /// Adds what a call such as `pip install` or `uv sync` installs.
    fn add_installed_by(&mut self, files: &Files<'_>, project: &Project<'_>, call: &ShellCall) {
        if !["pip", "pip3", "uv", "poetry", "pdm"].contains(&call.program()) {
            return;
        }
        let names = |options: &[&str]| -> Vec<String> {
            call.values(options)
                .iter()
                .flat_map(|it| it.split([',', ' ']))
                .map(str::to_owned)
                .collect()
        };
        self.extras.extend(names(&["--extra", "--extras", "-E"]));
        self.groups.extend(names(&["--group", "--only-group", "--with", "-G"]));
        if call.has_any(&["--all-extras"]) {
            let declared = entries(&project.pyproject["project"]["optional-dependencies"]);
            let for_poetry = entries(&project.pyproject["tool"]["poetry"]["extras"]);
            self.extras.extend(declared.chain(for_poetry).map(|(name, _)| name.clone()));
        }
        if !call.program().starts_with("pip") && !call.has_any(&["pip"]) {
            return;
        }
        let mut words = call.arguments().into_iter().skip_while(|it| *it != "install").skip(1);
        while let Some(word) = words.next() {
            match word {
                "-r" | "--requirement" => {
                    let line = format!("-r {}", words.next().unwrap_or_default());
                    self.add_hint(files, project, &call.folder, &line);
                }
                "-c" | "-f" | "-i" | "--group" | "--python" | "--no-binary" | "--only-binary"
                | "--upgrade-strategy" => {
                    words.next();
                }
                _ => self.add_hint(files, project, &call.folder, word),
            }
        }
    }

    /// Adds a requirements `line` that was written for `folder`, unless it is of no use to tests.
    fn add_hint(&mut self, files: &Files<'_>, project: &Project<'_>, folder: &str, line: &str) {
        let line = line.trim_start_matches("-e").trim();
        if let Some(path) = line.strip_prefix("-r") {
            let path = folders::resolve(folder, path.trim()).filter(|it| files.has(it));
            let inside = path.as_deref().and_then(|it| it.strip_prefix(&project.folder));
            self.testing
                .extend(inside.filter(|it| !it.contains("tox")).map(|path| format!("-r {path}")));
        } else if let Some(extras) = line.strip_prefix(".[").or(line.strip_prefix("./[")) {
            self.extras
                .extend(extras.trim_end_matches(']').split(',').map(|it| it.trim().to_owned()));
        } else if let Some(name) = requirement(line).filter(|_| !line.contains(['$', '/', '`'])) {
            let is_tooling = is_for(&name, TOOLING) || name.starts_with("tox-");
            if !is_tooling {
                self.testing.push(line.to_owned());
            }
        }
    }

    /// Keeps the extras and groups that exist, and adds their packages to `testing`.
    fn resolve_names(&mut self, files: &Files<'_>, project: &Project<'_>) {
        for names in [&mut self.extras, &mut self.groups] {
            names.sort();
            names.dedup();
        }
        self.extras.retain(|name| !extra(files, project, name).is_empty());
        self.groups.retain(|name| !group(&project.pyproject, name, 0).is_empty());
        self.testing.extend(self.extras.iter().flat_map(|name| extra(files, project, name)));
        self.testing.extend(self.groups.iter().flat_map(|name| group(&project.pyproject, name, 0)));

        let mut seen = Vec::new();
        for list in [&mut self.running, &mut self.testing, &mut self.developing] {
            list.retain(|line| {
                let is_new = !seen.contains(line);
                seen.push(line.clone());
                is_new
            });
        }
    }
}

/// The packages that the product depends on.
pub(super) fn dependencies(files: &Files<'_>, project: &Project<'_>) -> Vec<String> {
    let in_setup = ["setup.py", "setup.cfg"]
        .map(|name| setup_lists(&project.text(files, name), "install_requires"));
    let mut found = strings(&project.pyproject["project"]["dependencies"]);
    found.extend(table(&project.pyproject["tool"]["poetry"]["dependencies"]));
    found.extend(in_setup.concat());
    found
}

/// What installs the extra with this `name`. It is empty if there is no such extra.
fn extra(files: &Files<'_>, project: &Project<'_>, name: &str) -> Vec<String> {
    let listed = strings(&project.pyproject["project"]["optional-dependencies"][name]);
    if !is_package(files, project) {
        return listed;
    }
    let in_setup_cfg =
        ini::parse(&project.text(files, "setup.cfg")).remove("options.extras_require");
    let setup_py = project.text(files, "setup.py").replace('\'', "\"");
    let is_declared = !listed.is_empty()
        || !project.pyproject["tool"]["poetry"]["extras"][name].is_null()
        || !project.pyproject["tool"]["setuptools"]["dynamic"]["optional-dependencies"][name]
            .is_null()
        || in_setup_cfg.is_some_and(|extras| extras.contains_key(name))
        || setup_py.contains("extras_require")
            && [format!("\"{name}\":"), format!("[\"{name}\"] =")]
                .iter()
                .any(|it| setup_py.contains(it));
    if is_declared { vec![format!("-e .[{name}]")] } else { Vec::new() }
}

/// The packages in the dependency group with this `name`, in the standard's form or a tool's.
fn group(pyproject: &Value, name: &str, nesting: usize) -> Vec<String> {
    let tool = &pyproject["tool"];
    let items = &pyproject["dependency-groups"][name];
    let mut found = strings(items);
    let included =
        items.as_array().into_iter().flatten().filter_map(|it| it["include-group"].as_str());
    if nesting < MAX_GROUP_NESTING {
        found.extend(included.flat_map(|name| group(pyproject, name, nesting + 1)));
    }
    found.extend(table(&tool["poetry"]["group"][name]["dependencies"]));
    found.extend(strings(&tool["pdm"]["dev-dependencies"][name]));
    if name == "dev" {
        found.extend(table(&tool["poetry"]["dev-dependencies"]));
        found.extend(strings(&tool["uv"]["dev-dependencies"]));
        found.extend(strings(&tool["rye"]["dev-dependencies"]));
    }
    found
}

fn table(packages: &Value) -> Vec<String> {
    entries(packages).filter_map(|(name, spec)| table_entry(name, spec)).collect()
}

/// An entry of Poetry's or Pipenv's tables as pip takes it.
fn table_entry(name: &str, spec: &Value) -> Option<String> {
    if name == "python" || spec["optional"] == true {
        return None;
    }
    if let Some(path) = spec["path"].as_str() {
        return Some(format!("-e {path}"));
    }
    if let Some(address) = spec["git"].as_str() {
        let revision = ["rev", "ref", "tag", "branch"].iter().find_map(|it| spec[it].as_str());
        return Some(format!(
            "{name} @ git+{address}{}",
            revision.map(|it| format!("@{it}")).unwrap_or_default()
        ));
    }
    let extras = Some(strings(&spec["extras"]).join(",")).filter(|it| !it.is_empty());
    let extras = extras.map(|it| format!("[{it}]")).unwrap_or_default();
    let version = spec.as_str().or(spec["version"].as_str()).unwrap_or("*");
    Some(format!("{name}{extras}{}", version_range(version.trim())))
}

/// A range such as `^1.2` as pip takes it. One with alternatives becomes any version.
fn version_range(range: &str) -> String {
    let below = |version: &str, fixed: usize| {
        let numbers: Vec<u64> = version.split('.').map_while(|it| it.parse().ok()).collect();
        let kept: Vec<String> = numbers.iter().take(fixed).map(u64::to_string).collect();
        if kept.is_empty() { String::new() } else { format!(">={version},=={}.*", kept.join(".")) }
    };
    match range.split_at_checked(1) {
        _ if range == "*" || range.contains('|') => String::new(),
        Some(("^", version)) => {
            below(version, 1 + version.split('.').take_while(|it| *it == "0").count())
        }
        Some(("~", version)) if !version.starts_with('=') => below(version, 2),
        _ if range.starts_with(|c: char| c.is_ascii_digit()) => format!("=={range}"),
        _ => range.to_owned(),
    }
}
