//! A first `AGENTS.md`, which says only what the project's files and history show.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{RepoPath, template};
use pitcrew_ecosystems::Files;
use pitcrew_ecosystems::paths::{is_source, is_test};

use crate::error::Error;
use crate::runtime::workspace::Workspace;
use crate::runtime::{install, test_commands};

/// How a file at the top starts, and the tool that it configures.
const STYLE_TOOLS: &[(&[&str], &str)] = &[
    (&["rustfmt.toml", ".rustfmt.toml"], "rustfmt"),
    (&["clippy.toml", ".clippy.toml"], "Clippy"),
    (&[".prettierrc", "prettier.config."], "Prettier"),
    (&[".eslintrc", "eslint.config."], "ESLint"),
    (&["biome.json"], "Biome"),
    (&["ruff.toml", ".ruff.toml"], "Ruff"),
    (&["mypy.ini", ".mypy.ini"], "mypy"),
    (&[".golangci."], "golangci-lint"),
    (&[".rubocop.yml"], "RuboCop"),
    (&[".clang-format"], "clang-format"),
    (&[".editorconfig"], "EditorConfig"),
    (&[".pre-commit-config.yaml"], "pre-commit"),
];
const PYPROJECT_TOOLS: &[(&str, &str)] =
    &[("[tool.ruff", "Ruff"), ("[tool.black", "Black"), ("[tool.mypy", "mypy")];
const COMMIT_TYPES: &[&str] =
    &["feat", "fix", "chore", "docs", "refactor", "test", "perf", "ci", "build"];
const COMMITS: usize = 50;
const MAX_LISTED: usize = 5;

pub(super) fn text(workspace: &Workspace) -> Result<String, Error> {
    let checkout = workspace.repo.checkout();
    let git = workspace.git();
    let settings = workspace.settings()?;
    let root = checkout.root()?;
    let files = checkout.files(&git)?;
    let read = |path: &str| root.read_text(path, 1 << 20).ok();

    let configured = STYLE_TOOLS.iter().filter_map(|(starts, tool)| {
        let is_its = |file: &&RepoPath| {
            file.folder().is_empty() && starts.iter().any(|it| file.as_str().starts_with(it))
        };
        Some((*tool, files.iter().find(is_its)?.as_str()))
    });
    let pyproject = read("pyproject.toml").unwrap_or_default();
    let in_pyproject = PYPROJECT_TOOLS.iter().filter(|(table, _)| pyproject.contains(table));
    let log = checkout.log(COMMITS, &git).unwrap_or_default();
    let is_typed = |message: &str| {
        message.split_once([':', '(', '!']).is_some_and(|(it, _)| COMMIT_TYPES.contains(&it))
    };

    let (tests, sources): (Vec<_>, Vec<_>) =
        files.iter().filter(|it| is_source(it)).partition(|it| is_test(it));
    let context = context! {
        sources => value(&commonest(&sources)),
        tests => value(&commonest(&tests)),
        setup => value(&install::commands_for(workspace, &settings, checkout)?),
        checks => value(&test_commands::of(&settings, &Files::new(&files, &read))),
        tools => value(&BTreeMap::from_iter(in_pyproject.map(|(_, tool)| (*tool, "pyproject.toml")).chain(configured))),
        has_typed_commits => 2 * log.iter().filter(|(message, _)| is_typed(message)).count() > log.len(),
        guide => files.iter().map(RepoPath::as_str).find(|it| it.to_lowercase().ends_with("contributing.md")),
    };
    Ok(render(template!("starter.md"), context).trim().to_owned() + "\n")
}

/// The globs, such as `src/**/*.ts`, that match the most of `files`.
fn commonest(files: &[&RepoPath]) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for file in files {
        let top =
            file.as_str().split_once('/').map(|(top, _)| format!("{top}/**/")).unwrap_or_default();
        *counts.entry(format!("{top}*.{}", file.extension())).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.into_iter().take(MAX_LISTED).map(|(glob, _)| glob).collect()
}
