//! Finds changed settings that make a test runner, a linter or a compiler check less.

use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, Finding, rule_id};
use pitcrew_ecosystems::conventions;
use regex::Regex;

use crate::{Check, regex, thresholds};

/// How far above a list's item its key may stand.
const MAX_LIST_LINES: usize = 200;

pub(crate) struct Settings;

impl Check for Settings {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let finding = |file: &FileChange| {
            let (line, what) = weakening(file, change)?;
            let remedy = "Restore the setting, and fix what it reports.";
            Some(
                Finding::new(
                    rule_id::CHECK_WEAKENED,
                    format!("A test or lint setting is weakened: {}", what.trim()),
                    remedy,
                )
                .at(&file.path, line),
            )
        };
        change.iter().filter_map(finding).collect()
    }
}

fn weakening<'a>(file: &'a FileChange, change: &[FileChange]) -> Option<(Option<usize>, &'a str)> {
    static LOOSENS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?x) \b(?:strict\w*|noImplicit\w+|noUnused\w+|noUnchecked\w+|disallow_\w+|test|doctest|autotests|harness)["']?\s*[:=]\s*[fF]alse
            | [:=\[]\s*["'](?:off|allow|warn)["'] | \b(?:passWithNoTests|ignore_errors|ignoreFailures|noCheck)["']?\s*[:=]\s*[tT]rue
            | <(?:skipTests|testFailureIgnore)>true | --(?:deselect|ignore|co\b|collect-only|cap-lints|no-cov(?:[^-\w]|$)|exit-zero) | addopts.*[\ "']-[km]\b
            | ^(?:script-shell|runner|default-filter)\s*= | pytest_(?:collection_modifyitems|ignore_collect|runtest_makereport|sessionfinish)"#,
        )
    });
    static NARROWS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"\b(?:exclude|ignores?|extend-ignore|per-file-ignores|ignorePatterns|testPathIgnorePatterns|testNamePattern|norecursedirs|collect_ignore\w*|disable)["']?\s*[:=]"#,
        )
    });
    static DEMANDS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"\bstrict\w*["']?\s*[:=]\s*[tT]rue|[:=\[]\s*["'](?:error|deny|forbid)["']|\b(?:testpaths|testMatch|select)["']?\s*[:=]"#,
        )
    });

    let name = file.path.file_name();
    let is_dedicated = conventions::all(|it| it.check_settings).any(|it| name.starts_with(it));
    let is_shared = conventions::all(|it| it.shared_settings).any(|it| name.starts_with(it));
    let added = |wanted: &dyn Fn(&str) -> bool| {
        file.added().find(|(_, line)| wanted(line.trim())).map(|(line, text)| (Some(line), text))
    };
    let lost = |wanted: &dyn Fn(&str) -> bool| {
        file.removed()
            .find(|(_, line)| wanted(line.trim()) && !is_kept(line, file))
            .map(|(_, text)| (None, text))
    };
    if name.ends_with(".rs") {
        let silences = |line: &str| {
            line.starts_with("#![allow(warnings") || line.starts_with("#![allow(clippy::all")
        };
        return added(&silences).or_else(|| {
            lost(&|line| {
                file.after.is_some()
                    && (line.starts_with("#![deny(") || line.starts_with("#![forbid("))
            })
        });
    }
    if name == ".eslintignore" {
        return added(&|line| !line.is_empty() && !line.starts_with('#'))
            .filter(|_| file.before.is_some());
    }
    if !is_dedicated && !is_shared {
        return None;
    }
    if file.after.is_none() {
        return is_dedicated.then_some((None, "the file is deleted"));
    }
    // A first config loosens nothing, unless the runner obeys it by its mere presence.
    if file.before.is_none() && !conventions::has(|it| it.obeyed_at_once, name) {
        return None;
    }
    // The thresholds in a package's scripts are judged with the script that they belong to.
    let has_only_scripts = name == "package.json" && !thresholds::has_section(file.old_text());
    if !has_only_scripts && let Some(name) = thresholds::loosened(file.old_text(), file.new_text())
    {
        return added(&|line| line.contains(name)).or(Some((None, name)));
    }
    let lines: Vec<&str> = file.new_text().lines().collect();
    let narrows = |&(line, text): &(usize, &str)| {
        let section = lines[..line]
            .iter()
            .rev()
            .find(|it| it.starts_with('['))
            .filter(|_| name == "pyproject.toml" || name == "setup.cfg");
        let is_packaging = section.is_some_and(|it| {
            ["setuptools", "hatch", "poetry", "flit", "pdm", "options", "tool.uv"]
                .iter()
                .any(|tool| it.contains(tool))
        });
        let is_first_choice = text.starts_with("testpaths")
            && !file.old_text().contains("testpaths")
            && text.trim_end_matches(['/', '"', '\'', ']']).contains('/');
        is_first_choice
            || name != "Cargo.toml"
                && !is_packaging
                && (NARROWS.is_match(text)
                    || list_key(&lines, line).is_some_and(|key| NARROWS.is_match(key)))
    };
    let is_new =
        |(_, text): &(usize, &str)| !file.old_text().contains(text.trim().trim_end_matches(','));
    let loosens = |line: &(usize, &str)| LOOSENS.is_match(line.1.trim()) || narrows(line);
    let mut added = file.added().filter(is_new).filter(loosens);
    let loosened = added.find(|(_, line)| !is_moved(line, file, change));
    loosened.map(|(line, text)| (Some(line), text)).or_else(|| lost(&|line| DEMANDS.is_match(line)))
}

/// Whether a setting that `file` gains has only words that one line of another settings file had,
/// as when a project moves its settings from one file to another.
fn is_moved(line: &str, file: &FileChange, change: &[FileChange]) -> bool {
    let is_for_settings = |other: &&FileChange| {
        let mut names = conventions::all(|it| it.check_settings)
            .chain(conventions::all(|it| it.shared_settings));
        other.path != file.path
            && other.path.folder() == file.path.folder()
            && names.any(|it| other.path.file_name().starts_with(it))
    };
    let has_value = words(line).count() > 1;
    let mut removed = change.iter().filter(is_for_settings).flat_map(FileChange::removed);
    has_value && removed.any(|(_, old)| words(line).all(|word| words(old).any(|it| it == word)))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether all the words of a removed line stand in one that was added, as when a list grows.
fn is_kept(line: &str, file: &FileChange) -> bool {
    file.added().any(|(_, new)| words(line).all(|word| new.contains(word)))
}

/// The line that opens the list which the numbered `line` is an item of.
fn list_key<'a>(lines: &[&'a str], line: usize) -> Option<&'a str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut above = lines[..line - 1].iter().rev().take(MAX_LIST_LINES);
    above
        .find(|it| !it.trim().is_empty() && indent(it) < indent(lines[line - 1]))
        .copied()
        .filter(|it| it.trim_end().ends_with(['[', '=', ':']))
}
