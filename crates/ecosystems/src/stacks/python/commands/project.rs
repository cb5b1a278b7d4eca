//! Finds the Python projects in a repository, and the tests that belong to each.

use std::path::Path;

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use super::{ini, manifests};
use crate::Files;
use crate::commands::folders::{self, entries, strings};

/// One of these makes its folder a project, even inside another one.
const PACKAGE_FILES: &[&str] = &["pyproject.toml", "setup.py"];
/// One of these makes its folder a project, unless that is inside another one.
const OTHER_FILES: &[&str] =
    &["Pipfile", "manage.py", "pytest.ini", "requirements.txt", "setup.cfg", "tox.ini"];
const PYTEST_SECTIONS: &[(&str, &str)] = &[
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];
const MAX_TESTS_READ: usize = 20;

pub(super) struct Project<'a> {
    pub(super) folder: String,
    /// The content of its `pyproject.toml`.
    pub(super) pyproject: Value,
    /// Its test files, without those of the projects inside it.
    pub(super) tests: Vec<&'a RepoPath>,
}

/// The projects, the outermost first.
pub(super) fn all<'a>(files: &Files<'a>) -> Vec<Project<'a>> {
    let mut projects: Vec<Project<'a>> = Vec::new();
    let is_folder_of_lists = |file: &&RepoPath| file.folder().ends_with("requirements/");
    let markers = folders::manifests(files, &[PACKAGE_FILES, OTHER_FILES].concat());
    let has_top_lists = files.below("requirements").iter().any(manifests::is_requirements);
    if has_top_lists {
        projects.push(Project::open(files, ""));
    }
    for file in markers.into_iter().filter(|file| !is_folder_of_lists(file)) {
        let folder = file.folder();
        let outer = projects.iter().rfind(|outer| folder.starts_with(&outer.folder));
        let is_own_project = outer.is_none_or(|outer| {
            let is_module = files.has(&format!("{folder}__init__.py"));
            outer.folder != folder && PACKAGE_FILES.contains(&file.file_name()) && !is_module
        });
        if is_own_project {
            projects.push(Project::open(files, folder));
        }
    }

    let mut loose = Vec::new();
    for test in files.paths().iter().filter(|file| is_test(files, file)) {
        // A project whose `testpaths` reach into another one runs that one's tests too.
        let holds = |project: &Project<'_>| test.folder().starts_with(&project.folder);
        let claims = |project: &Project<'_>| holds(project) && project.names_test(test);
        match projects.iter().position(claims).or_else(|| projects.iter().rposition(holds)) {
            Some(at) => projects[at].tests.push(test),
            None => loose.push(test),
        }
    }
    if !loose.is_empty() {
        projects.insert(0, Project { tests: loose, ..Project::open(files, "") });
    }
    projects
}

fn is_test(files: &Files<'_>, file: &RepoPath) -> bool {
    let name = file.file_name();
    if file.extension() != "py" || !folders::is_product(file.folder()) {
        return false;
    }
    let is_in_tests = file.folder().split('/').any(|it| it == "tests" || it == "test");
    let may_be_test =
        name == "tests.py" || name == "test.py" || is_in_tests && name.contains("test");
    // Django gives each new app this file, before it has any test.
    let has_manage_py = |folder: &Path| files.has(&folder.join("manage.py").to_string_lossy());
    let is_of_django_app = name == "tests.py" && file.as_ref().ancestors().any(has_manage_py);
    is_of_django_app
        || name.starts_with("test_")
        || name.ends_with("_test.py")
        || may_be_test && files.text(file.as_str()).contains("def test")
}

impl<'a> Project<'a> {
    fn open(files: &Files<'_>, folder: &str) -> Self {
        let pyproject = files.toml(&format!("{folder}pyproject.toml"));
        Self { folder: folder.to_owned(), pyproject, tests: Vec::new() }
    }

    pub(super) fn has(&self, files: &Files<'_>, name: &str) -> bool {
        files.has(&format!("{}{name}", self.folder))
    }

    pub(super) fn text(&self, files: &Files<'_>, name: &str) -> String {
        files.text(&format!("{}{name}", self.folder))
    }

    /// `path` as seen from the project's folder.
    pub(super) fn relative<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    /// Its requirement files: those in its folder, in `requirements/` and in `tests/`.
    pub(super) fn requirement_files(&self, files: &Files<'a>) -> Vec<&'a RepoPath> {
        let is_near = |file: &&RepoPath| {
            let folders = ["", "requirements/", "tests/", "test/", "tests/requirements/"];
            folders.contains(&self.relative(file.folder()))
        };
        files
            .below(&self.folder)
            .iter()
            .filter(is_near)
            .filter(|it| manifests::is_requirements(it))
            .collect()
    }

    /// Whether one of its manifests or settings files holds `word`, in any letter case.
    pub(super) fn mentions(&self, files: &Files<'a>, word: &str) -> bool {
        let named = PACKAGE_FILES.iter().chain(OTHER_FILES).map(|name| self.text(files, name));
        let lists = self.requirement_files(files).into_iter().map(|file| files.text(file.as_str()));
        named.chain(lists).any(|text| text.to_lowercase().replace('_', "-").contains(word))
    }

    /// pytest's settings, with one line for each item of a list.
    pub(super) fn pytest_settings(&self, files: &Files<'_>) -> Vec<(String, String)> {
        let table = &self.pyproject["tool"]["pytest"];
        let in_toml = entries(table.get("ini_options").unwrap_or(table));
        let mut settings: Vec<_> =
            in_toml.map(|(key, value)| (key.clone(), strings(value).join("\n"))).collect();
        for (name, section) in PYTEST_SECTIONS {
            settings
                .extend(ini::parse(&self.text(files, name)).remove(*section).unwrap_or_default());
        }
        settings
    }

    /// Whether pytest finds Django's settings by itself here.
    pub(super) fn pytest_knows_django(&self, files: &Files<'_>) -> bool {
        let is_set = self.pytest_settings(files).iter().any(|(key, value)| {
            key.eq_ignore_ascii_case("DJANGO_SETTINGS_MODULE")
                || value.contains("--ds")
                || value.contains("DJANGO_SETTINGS")
        });
        let configures = |name: &&str| {
            let text = self.text(files, name);
            text.contains("settings.configure(") || text.contains("DJANGO_SETTINGS_MODULE")
        };
        is_set || ["conftest.py", "tests/conftest.py"].iter().any(configures)
    }

    pub(super) fn uses_django(&self, files: &Files<'_>) -> bool {
        let imports_django = |file: &&RepoPath| files.text(file.as_str()).contains("from django");
        self.tests.iter().take(MAX_TESTS_READ).any(imports_django)
    }

    /// The outermost `manage.py` of Django's that has most of the project's tests below it.
    pub(super) fn manage_py(&self, files: &Files<'a>) -> Option<&'a RepoPath> {
        let has_the_tests = |file: &&RepoPath| {
            let below = self.tests.iter().filter(|test| test.folder().starts_with(file.folder()));
            2 * below.count() > self.tests.len()
        };
        let scripts =
            files.below(&self.folder).iter().filter(|file| file.file_name() == "manage.py");
        let scripts =
            scripts.filter(|file| files.text(file.as_str()).to_lowercase().contains("django"));
        scripts.filter(has_the_tests).min_by_key(|file| file.folder().len())
    }

    /// Whether `testpaths` in its `pyproject.toml` names a folder that holds `test`.
    fn names_test(&self, test: &RepoPath) -> bool {
        let table = &self.pyproject["tool"]["pytest"];
        let paths = strings(&table.get("ini_options").unwrap_or(table)["testpaths"]);
        let test = self.relative(test.as_str());
        paths.iter().any(|path| match path.trim_end_matches('/') {
            path if path.contains('*') => folders::matches(&format!("{path}/**"), test, '/'),
            path => test.strip_prefix(path).is_some_and(|rest| rest.starts_with('/')),
        })
    }
}
