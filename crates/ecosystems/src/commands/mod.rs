//! The commands that install and test a project.

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

use crate::{Files, quote};

pub(crate) struct Commands {}

/// One step of installing a project's dependencies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Install {
    /// What a person is shown, such as `npm ci`.
    pub label: String,
    /// A bash script, to be run from the top of the tree. It may be run again in the same place.
    pub script: String,
}

/// For each ecosystem, the command of the first of these files that is there.
const FROM_LOCKFILE: &[&[(&str, &str)]] = &[
    &[
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn install --frozen-lockfile"),
        ("bun.lock", "bun install --frozen-lockfile"),
        ("bun.lockb", "bun install --frozen-lockfile"),
        ("package-lock.json", "npm ci --no-audit --no-fund"),
    ],
    &[("Cargo.lock", "cargo fetch --locked")],
    &[
        ("uv.lock", "uv sync --frozen"),
        ("poetry.lock", "poetry install"),
        ("requirements.txt", PIP),
        ("requirements-dev.txt", PIP),
        ("pyproject.toml", PIP),
        ("setup.py", PIP),
    ],
    &[("go.sum", "go mod download")],
];
/// It stands for the script `pip.sh`.
const PIP: &str = "pip install";

/// Packages deeper than `apps/web/` are left to a command at the top.
const MAX_DEPTH: usize = 2;
const MAX_COMMANDS: usize = 12;
const NOT_THE_PRODUCT: &[&str] = &[
    "example",
    "examples",
    "benches",
    "benchmarks",
    "vendor",
    "node_modules",
    "docs",
    "fuzz",
    "templates",
];
const NODE_RUNNERS: &[(&str, &str)] =
    &[("pnpm-lock.yaml", "pnpm test"), ("yarn.lock", "yarn test")];
const PYTEST: &str = "python3 -m pytest -q";

/// What installs the project's dependencies, in order.
pub fn installs(files: &Files<'_>) -> Vec<Install> {
    let found =
        FROM_LOCKFILE.iter().filter_map(|rows| rows.iter().find(|(name, _)| files.has(name)));
    let install = |&(_, label): &(&str, &str)| Install {
        label: label.to_owned(),
        script: if label == PIP { include_str!("pip.sh") } else { label }.to_owned(),
    };
    found.map(install).collect()
}

/// The manifests and lockfiles whose content decides what is installed.
pub fn install_inputs(files: &Files<'_>) -> Vec<RepoPath> {
    let is_input = |name: &str| {
        name == "package.json" || FROM_LOCKFILE.concat().iter().any(|row| row.0 == name)
    };
    files.paths().iter().filter(|file| is_input(file.file_name())).cloned().collect()
}

/// The commands that test the project, to be run from the top of the tree.
pub fn test_commands(files: &Files<'_>) -> Vec<String> {
    infer(files.paths(), |path| files.read(path))
}

fn infer(files: &[RepoPath], read: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let has = |path: &str| files.binary_search_by(|file| file.as_str().cmp(path)).is_ok();
    let is_near = |file: &&RepoPath| {
        let mut folders = file.folder().split_terminator('/');
        folders.clone().count() <= MAX_DEPTH
            && !folders.any(|it| NOT_THE_PRODUCT.contains(&it) || it.starts_with('.'))
            && !file.is_test()
    };
    let mut manifests: Vec<&RepoPath> = files.iter().filter(is_near).collect();
    manifests.sort_by_key(|file| file.folder().len());

    let mut found: Vec<(&RepoPath, &str)> = Vec::new();
    for file in manifests {
        let text = || read(file.as_str()).unwrap_or_default();
        let beside = |name: &str| has(name) || has(&format!("{}{name}", file.folder()));
        let command = match file.file_name() {
            name if found.iter().any(|(outer, _)| {
                outer.file_name() == name && file.folder().starts_with(outer.folder())
            }) =>
            {
                continue;
            }
            "Cargo.toml" if text().contains("[workspace]") => "cargo test --workspace",
            "Cargo.toml" => "cargo test",
            "package.json"
                if script(&text(), "test").is_some_and(|it| !it.contains("no test specified")) =>
            {
                let runner = NODE_RUNNERS.iter().find(|(lock, _)| beside(lock));
                runner.map_or("npm test", |(_, command)| command)
            }
            "go.mod" => "go test ./...",
            "pom.xml" => "mvn -q test",
            "gradlew" => "./gradlew test",
            "pyproject.toml" | "setup.py"
                if !file.folder().is_empty()
                    && !has("pyproject.toml")
                    && python_tests(files).any(|it| it.folder().starts_with(file.folder())) =>
            {
                PYTEST
            }
            _ => continue,
        };
        found.push((file, command));
    }
    let mut commands: Vec<String> =
        found.into_iter().map(|(file, command)| within(file.folder(), command)).collect();
    commands.dedup();

    let has_target = |name: &&str| {
        has(name)
            && read(name).is_some_and(|text| text.lines().any(|line| line.starts_with("test:")))
    };
    if ["Makefile", "makefile", "GNUmakefile"].iter().any(has_target) {
        return vec!["make test".to_owned()];
    }
    if !commands.iter().any(|command| command.contains("pytest")) {
        commands.extend(python(files, &read));
    }
    let is_node_test = |file: &RepoPath| {
        file.is_test()
            && matches!(file.extension(), "js" | "mjs" | "cjs")
            && read(file.as_str()).is_some_and(|text| text.contains("node:test"))
    };
    if !commands.iter().any(|command| family(command) == "node") && files.iter().any(is_node_test) {
        commands.push("node --test".to_owned());
    }
    commands.truncate(MAX_COMMANDS);
    commands
}

fn python(files: &[RepoPath], read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let first = python_tests(files).next()?;
    let mentions_pytest = |name: &&str| read(name).is_some_and(|text| text.contains("pytest"));
    let is_unittest = |file: &RepoPath| {
        file.folder() == first.folder()
            && read(file.as_str()).is_some_and(|it| {
                it.contains("unittest.") && !it.contains("pytest") && !it.contains("\ndef test")
            })
    };
    let is_plain = !["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "requirements.txt"]
        .iter()
        .any(mentions_pytest)
        && python_tests(files).all(is_unittest);
    Some(match first.folder().trim_end_matches('/') {
        _ if !is_plain => PYTEST.to_owned(),
        "" => "python3 -m unittest -v".to_owned(),
        folder => format!("python3 -m unittest discover -v -s {}", quote(folder)),
    })
}

fn python_tests(files: &[RepoPath]) -> impl Iterator<Item = &RepoPath> {
    files.iter().filter(|file| {
        let name = file.file_name();
        file.extension() == "py"
            && (name.starts_with("test_") || name.ends_with("_test.py"))
            && !file.folder().split('/').any(|it| NOT_THE_PRODUCT.contains(&it))
    })
}

fn script(manifest: &str, name: &str) -> Option<String> {
    let manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{FEFF}')).ok()?;
    manifest["scripts"][name].as_str().map(str::to_owned)
}

fn family(command: &str) -> &str {
    match command.rsplit("&& ").next().unwrap_or(command).split(' ').collect::<Vec<_>>()[..] {
        ["python3" | "pytest", ..] => "python",
        ["npm" | "pnpm" | "yarn", "test"] | ["node", ..] => "node",
        [program, ..] => program,
        [] => "",
    }
}

fn within(folder: &str, command: &str) -> String {
    match folder.trim_end_matches('/') {
        "" => command.to_owned(),
        folder => format!("cd {} && {command}", quote(&format!("./{folder}"))),
    }
}
