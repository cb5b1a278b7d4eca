//! One call of a Python test runner, reduced to what decides which tests run and whether they pass.
//! Options for coverage, reports and parallel runs are dropped, since each needs a plugin and none
//! changes a result.

use std::collections::BTreeMap;

use super::django_settings;
use super::project::Project;
use crate::Files;
use crate::commands::folders;
use crate::commands::shell::{self, ShellCall};

const SETTINGS_VARIABLE: &str = "DJANGO_SETTINGS_MODULE";
const KEPT_PYTEST_SWITCHES: &[&str] = &["--doctest-modules", "--nomigrations", "--no-migrations"];
const KEPT_PYTEST_OPTIONS: &[&str] = &[
    "-c",
    "-k",
    "-m",
    "-o",
    "-p",
    "--asyncio-mode",
    "--dc",
    "--deselect",
    "--doctest-glob",
    "--ds",
    "--ignore",
    "--ignore-glob",
    "--import-mode",
];
/// These are dropped with the word after them, which might otherwise be taken for a test's path.
const DROPPED_OPTIONS: &[&str] = &[
    "-W",
    "-n",
    "--basetemp",
    "--cov",
    "--cov-config",
    "--cov-report",
    "--junitxml",
    "--junit-xml",
    "--parallel",
    "--rootdir",
    "--testrunner",
    "--verbosity",
];
const DROPPED_SWITCHES: &[&str] = &["-f", "--failfast", "--keepdb", "--shuffle", "--coverage"];
/// Variables whose names start so belong to tools that we do not run, or only add warnings.
const DROPPED_VARIABLES: &[&str] = &[
    "COV",
    "FORCE_COLOR",
    "PATH",
    "PIP_",
    "PYTHOND",
    "PYTHONUNBUFFERED",
    "PYTHONWARN",
    "PY_COLORS",
    "TOX",
    "UV_",
];

#[derive(Debug, PartialEq)]
pub(super) enum PythonRunner {
    Pytest,
    Unittest,
    Django,
    /// The project's own script at this path, such as `manage.py`.
    Script(String),
}

pub(super) struct Invocation {
    pub(super) folder: String,
    pub(super) runner: PythonRunner,
    pub(super) arguments: Vec<String>,
    variables: BTreeMap<String, String>,
    /// Whether the arguments say where pytest is to look.
    names_paths: bool,
}

impl Invocation {
    pub(super) fn new(folder: &str, runner: PythonRunner, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(|it| (*it).to_owned()).collect();
        Self {
            folder: folder.to_owned(),
            runner,
            arguments,
            variables: BTreeMap::new(),
            names_paths: false,
        }
    }

    /// What `call` does to test `project`, or `None` if we could not repeat it.
    pub(super) fn from_call(
        files: &Files<'_>,
        project: &Project<'_>,
        call: &ShellCall,
    ) -> Option<Self> {
        let holds_tests = project.tests.iter().any(|test| test.folder().starts_with(&call.folder));
        // A suite whose files have unusual names is known only from the call.
        let is_only_sign =
            project.tests.is_empty() && call.folder == project.folder && has_own_suite(files, call);
        if !holds_tests && !is_only_sign {
            return None;
        }
        let runner = match call.program() {
            "pytest" | "py.test" => PythonRunner::Pytest,
            "unittest" => PythonRunner::Unittest,
            "django" | "django-admin" | "django-admin.py" => PythonRunner::Django,
            _ => {
                let path = call.words.first()?.trim_start_matches("./");
                folders::resolve(&call.folder, path).filter(|it| files.has(it))?;
                PythonRunner::Script(path.to_owned())
            }
        };
        let mut invocation = Self::new(&call.folder, runner, &[]);
        if invocation.runner == PythonRunner::Pytest {
            invocation.keep_pytest_arguments(files, project, call);
        } else {
            invocation.keep_other_arguments(call);
        }
        let variables = call.variables.iter().filter(|(name, value)| {
            shell::is_variable_name(name)
                && is_literal(value)
                && !DROPPED_VARIABLES.iter().any(|it| name.starts_with(it))
        });
        invocation.variables = variables.cloned().collect();
        Some(invocation)
    }

    /// Adds what the runner needs in order to find the project's tests and settings.
    pub(super) fn complete(&mut self, files: &Files<'_>, project: &Project<'_>) {
        let names_settings =
            self.arguments.iter().any(|it| it.starts_with("--ds") || it.starts_with("--settings"));
        let lacks_settings = match self.runner {
            PythonRunner::Pytest => {
                project.mentions(files, "pytest-django") && !project.pytest_knows_django(files)
            }
            PythonRunner::Django => true,
            PythonRunner::Unittest | PythonRunner::Script(_) => false,
        };
        if lacks_settings && !names_settings && !self.variables.contains_key(SETTINGS_VARIABLE) {
            let module =
                django_settings(files, project).or_else(|| settings_of_manage_py(files, project));
            self.variables.extend(module.map(|it| (SETTINGS_VARIABLE.to_owned(), it)));
        }
        if self.runner == PythonRunner::Unittest && !self.arguments.iter().any(|it| it == "-v") {
            let at = usize::from(self.arguments.first().is_some_and(|it| it == "discover"));
            self.arguments.insert(at, "-v".to_owned());
        }
        let has_testpaths = || {
            project
                .pytest_settings(files)
                .iter()
                .any(|(key, _)| key == "testpaths" || key == "python_files")
        };
        if self.runner == PythonRunner::Pytest
            && !self.names_paths
            && self.folder == project.folder
            && !has_testpaths()
        {
            self.arguments.extend(paths_to_name(files, project));
        }
    }

    pub(super) fn names_django_settings(&self) -> bool {
        self.variables.contains_key(SETTINGS_VARIABLE)
    }

    pub(super) fn line(&self) -> String {
        let is_module = !matches!(self.runner, PythonRunner::Script(_));
        let assignment = |(name, value): (&String, &String)| match (name.as_str(), value.as_str()) {
            // `python3 -m` puts the folder that it runs in on the path by itself.
            ("PYTHONPATH", "." | "./") if is_module => None,
            // A run's own PYTHONPATH leads to the tree under test, so it must stay.
            ("PYTHONPATH", _) => Some(format!("PYTHONPATH={}:$PYTHONPATH", shell::word(value))),
            _ => Some(format!("{name}={}", shell::word(value))),
        };
        let mut words: Vec<String> = self.variables.iter().filter_map(assignment).collect();
        words.push(match &self.runner {
            PythonRunner::Pytest => "python3 -m pytest -q".to_owned(),
            PythonRunner::Unittest => "python3 -m unittest".to_owned(),
            PythonRunner::Django => "python3 -m django".to_owned(),
            PythonRunner::Script(path) => format!("python3 {}", shell::word(path)),
        });
        words.extend(self.arguments.iter().map(|it| shell::word(it)));
        words.join(" ")
    }

    fn keep_pytest_arguments(
        &mut self,
        files: &Files<'_>,
        project: &Project<'_>,
        call: &ShellCall,
    ) {
        let mut paths = Vec::new();
        let mut words = call.arguments().into_iter().peekable();
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            if KEPT_PYTEST_OPTIONS.contains(&name) {
                let Some(value) = attached.or_else(|| words.next()).filter(|it| is_literal(it))
                else {
                    continue;
                };
                // A selection runs one part of the suite, and we want all that can run.
                if !matches!(name, "-k" | "-m") || value.starts_with("not ") {
                    self.arguments.extend([name, value].map(str::to_owned));
                }
            } else if DROPPED_OPTIONS.contains(&word) {
                words.next_if(|value| !value.starts_with('-'));
            } else if KEPT_PYTEST_SWITCHES.contains(&word) {
                self.arguments.push(word.to_owned());
            } else if let Some(path) =
                folders::resolve(&call.folder, word).filter(|it| files.exists(it))
            {
                paths.push((word.trim_start_matches("./"), path));
            }
        }
        let is_named = |test: &str| paths.iter().any(|(_, path)| test.starts_with(path.as_str()));
        let named = project.tests.iter().filter(|test| is_named(test.as_str())).count();
        paths.retain(|(word, _)| !word.is_empty());
        if !paths.is_empty() && 2 * named >= project.tests.len() {
            self.arguments.extend(paths.into_iter().map(|(word, _)| word.to_owned()));
            self.names_paths = true;
        }
    }

    fn keep_other_arguments(&mut self, call: &ShellCall) {
        let mut words = call.arguments().into_iter().peekable();
        while let Some(word) = words.next() {
            let name = word.split('=').next().unwrap_or(word);
            let has_unknown_value =
                word.starts_with('-') && words.peek().is_some_and(|it| !is_literal(it));
            if DROPPED_OPTIONS.contains(&word) || has_unknown_value && word != "-v" {
                words.next_if(|value| !value.starts_with('-'));
            } else if word.contains(['>', '<']) {
                break;
            } else if is_literal(word)
                && !DROPPED_OPTIONS.contains(&name)
                && !DROPPED_SWITCHES.contains(&word)
            {
                self.arguments.push(word.trim_start_matches("./").to_owned());
            }
        }
    }
}

/// Whether `text` means the same in every tree.
fn is_literal(text: &str) -> bool {
    !text.is_empty() && !text.starts_with('/') && !text.contains(['$', '`']) && !text.contains("=/")
}

/// Whether `call` names a file of the project, or runs beside a folder of Python tests.
fn has_own_suite(files: &Files<'_>, call: &ShellCall) -> bool {
    let names_file = call
        .words
        .iter()
        .any(|word| folders::resolve(&call.folder, word).is_some_and(|it| files.has(&it)));
    let mut tests =
        ["tests/", "test/"].into_iter().flat_map(|it| files.below(&format!("{}{it}", call.folder)));
    names_file || tests.any(|file| file.extension() == "py")
}

fn settings_of_manage_py(files: &Files<'_>, project: &Project<'_>) -> Option<String> {
    let script = project.text(files, "manage.py");
    let literals = super::manifests::string_literals(
        script.lines().find(|line| line.contains(SETTINGS_VARIABLE))?,
    );
    literals.into_iter().nth(1)
}

/// The paths that pytest must be given, because by itself it would miss the project's tests or
/// also collect those of examples and other projects.
fn paths_to_name(files: &Files<'_>, project: &Project<'_>) -> Vec<String> {
    let is_collected = |name: &str| {
        name.ends_with(".py") && name.starts_with("test_") || name.ends_with("_test.py")
    };
    let own = project.tests.iter().map(|test| project.relative(test.as_str()));
    if !project.tests.iter().any(|test| is_collected(test.file_name())) {
        return own.map(str::to_owned).collect();
    }
    let collected =
        files.below(&project.folder).iter().filter(|file| is_collected(file.file_name()));
    let strays: Vec<_> =
        collected.filter(|file| project.tests.binary_search(file).is_err()).collect();
    let mut tops: Vec<&str> = own.filter_map(|path| path.split('/').next()).collect();
    tops.dedup();
    let is_outside = |path: &str| !tops.contains(&path.split('/').next().unwrap_or(path));
    let has_strays = strays.iter().any(|file| is_outside(project.relative(file.as_str())));
    if has_strays { tops.into_iter().map(str::to_owned).collect() } else { Vec::new() }
}
