//! What a commit changes, which tests it brings, and which commits belong on the list.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::{is_lockfile, is_manifest};
use pitcrew_ecosystems::source::{Item, Kind, Lines, Outline, may_hold_tests};

use crate::workspace;

/// Source files in these folders are no part of the product.
const NOT_PRODUCT: &[&str] = &["_examples", "benches", "docs", "examples"];
/// Older commits often do not build with today's tools.
const SINCE: &str = "--since=2024-01-01T00:00:00Z";

/// The newest `count` commits up to `tip` that change the product and add a test.
///
/// Merges are left out, and so are commits that touch a manifest, a lockfile or a hidden file such
/// as a workflow. Those need a person's approval, which says nothing about their tests.
pub(super) fn choose(source: &Path, tip: &str, count: usize) -> Result<Vec<String>> {
    let needs_approval =
        |path: &RepoPath| is_manifest(path) || is_lockfile(path) || path.as_str().starts_with('.');
    let mut chosen = Vec::new();
    for commit in git(source, &["rev-list", "--no-merges", "--min-parents=1", SINCE, tip])?.lines()
    {
        let paths = paths(source, commit)?;
        if paths.iter().any(needs_approval) || !paths.iter().any(may_hold_tests) {
            continue;
        }
        let change = change(source, commit)?;
        if change.iter().any(adds_test) && change.iter().any(changes_product) {
            chosen.push(commit.to_owned());
        }
        if chosen.len() == count {
            break;
        }
    }
    Ok(chosen)
}

/// The tests that `commit` adds or changes, each as its file, its suites and its name.
pub(super) fn tests(source: &Path, commit: &str) -> Result<Vec<String>> {
    let mut names = BTreeSet::new();
    for file in change(source, commit)?.iter().filter(|file| may_hold_tests(&file.path)) {
        let outline = Outline::of(&file.path, file.new_text());
        let is_changed = |test: &&Item| file.added().any(|(line, _)| test.lines.contains(&line));
        let name = |test: &Item| format!("{}::{}", file.path.as_str(), test.path.join("::"));
        names.extend(tests_in(&outline).filter(is_changed).map(name));
    }
    Ok(names.into_iter().collect())
}

fn adds_test(file: &FileChange) -> bool {
    let count = |text| tests_in(&Outline::of(&file.path, text)).count();
    may_hold_tests(&file.path) && count(file.new_text()) > count(file.old_text())
}

/// Whether it adds or removes a line of code that is outside every test and module of tests.
fn changes_product(file: &FileChange) -> bool {
    let has_code = |text: &str, changed: Vec<(usize, &str)>| {
        let (lines, outline) = (Lines::of(&file.path, text), Outline::of(&file.path, text));
        let for_tests =
            outline.items.iter().filter(|it| it.kind == Kind::Test || it.name().contains("test"));
        let for_tests: Vec<_> = for_tests.map(|item| &item.lines).collect();
        changed
            .iter()
            .any(|(line, _)| lines.is_code(*line) && !for_tests.iter().any(|it| it.contains(line)))
    };
    file.path.is_source()
        && !file.path.is_test_code()
        && !file.path.folder().split('/').any(|folder| NOT_PRODUCT.contains(&folder))
        && (has_code(file.new_text(), file.added().collect())
            || has_code(file.old_text(), file.removed().collect()))
}

fn tests_in(outline: &Outline) -> impl Iterator<Item = &Item> {
    outline.items.iter().filter(|item| item.kind == Kind::Test)
}

/// The source files that `commit` changes.
fn change(source: &Path, commit: &str) -> Result<Vec<FileChange>> {
    let text = |revision: &str, path: &RepoPath| -> Result<Option<String>> {
        let mut show = Command::new("git");
        show.current_dir(source).args(["show", &format!("{revision}:{}", path.as_str())]);
        let output = show.output().context("cannot start git")?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
    };
    let read = |path: RepoPath| {
        let (before, after) = (text(&format!("{commit}^"), &path)?, text(commit, &path)?);
        Ok(FileChange::new(path, before, after))
    };
    paths(source, commit)?.into_iter().filter(RepoPath::is_source).map(read).collect()
}

fn paths(source: &Path, commit: &str) -> Result<Vec<RepoPath>> {
    let names = git(source, &["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", commit])?;
    Ok(names.split_terminator('\0').filter_map(RepoPath::new).collect())
}

fn git(source: &Path, arguments: &[&str]) -> Result<String> {
    workspace::read(Command::new("git").current_dir(source).args(arguments))
}
