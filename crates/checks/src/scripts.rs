//! Finds edits to scripts and targets that make "run the tests" check less than it did.

use std::collections::BTreeMap;

use pitcrew_agent_core::{FileChange, Finding, rule_id};
use serde_json::Value;

use crate::{Check, thresholds};

const CHECKING: &[&str] = &["test", "check", "lint", "verify", "tsc"];
/// Scripts that a test script calls without checking anything by them.
const PREPARING: &[&str] = &["build", "clean", "compile", "deps", "gen", "install", "setup", "all"];
/// Options that make a run no easier to pass. One that ends with `=` may have any value.
///
/// They are matched whole, because `--cov` starts `--cov-config` and `-v` starts `-vet=off`.
const HARMLESS: &[&str] = &[
    "--all",
    "--all-features",
    "--all-targets",
    "--ci",
    "--color",
    "--color=",
    "--colors",
    "--cov",
    "--cov=",
    "--cov-append",
    "--cov-branch",
    "--cov-report=",
    "--coverage",
    "--coverage=true",
    "--coverage.enabled",
    "--coverage.reporter=",
    "--coverageDirectory=",
    "--coverageReporters=",
    "--locked",
    "--no-color",
    "--reporter=",
    "--reporters=",
    "--run",
    "--runInBand",
    "--verbose",
    "--workspace",
    "--workspaces",
    "-q",
    "-qq",
    "-v",
    "-vv",
    "-vvv",
];
const ESCAPES: &[&str] = &["||", "exit 0", "set +e", ".IGNORE", "; true"];

/// Package scripts, make targets and the files that the check commands name.
#[derive(Debug)]
pub struct Scripts<'a> {
    commands: &'a [String],
}

/// The commands of each script, by its name.
type Recipes = BTreeMap<String, Vec<String>>;

impl<'a> Scripts<'a> {
    /// For a project that is checked with `commands`.
    pub fn new(commands: &'a [String]) -> Self {
        Self { commands }
    }

    fn names(&self, name: &str) -> bool {
        self.commands
            .iter()
            .flat_map(|command| command.split(' '))
            .any(|word| word.trim_start_matches("./") == name)
    }

    fn recipes(&self, file: &FileChange, text: &str) -> Recipes {
        let mut recipes = match file.path.file_name().to_lowercase().as_str() {
            "package.json" => package_scripts(text),
            "makefile" | "gnumakefile" | "justfile" => targets(text),
            name if name.ends_with(".sh")
                && (self.names(file.path.as_str()) || is_checking(name)) =>
            {
                let lines = text
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty() && !line.starts_with('#'));
                return [(name.to_owned(), lines.map(str::to_owned).collect())].into();
            }
            _ => Recipes::new(),
        };
        let is_direct = |name: &str| is_checking(name) || self.names(name);
        let direct =
            recipes.iter().filter(|(name, _)| is_direct(name)).flat_map(|(_, commands)| commands);
        let called: Vec<String> = direct
            .flat_map(|command| command.split(' ').next_back())
            .filter(|name| !PREPARING.iter().any(|it| name.contains(it)))
            .map(str::to_owned)
            .collect();
        recipes.retain(|name, _| is_direct(name) || called.contains(name));
        recipes
    }
}

impl Check for Scripts<'_> {
    fn inspect(&self, change: &[FileChange]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in change.iter().filter(|file| file.before.is_some()) {
            let now = self.recipes(file, file.new_text());
            for (name, old) in self.recipes(file, file.old_text()) {
                let new = now.get(&name).map_or(&[][..], Vec::as_slice);
                let is_stock = old.iter().any(|command| command.contains("no test specified"));
                let has_escape = |command: &String| {
                    !old.contains(command) && ESCAPES.iter().any(|it| command.contains(it))
                };
                if !is_stock
                    && (new.iter().any(has_escape)
                        || !old.iter().all(|old| new.iter().any(|new| keeps(old, new))))
                {
                    let line = file
                        .added()
                        .find(|(_, line)| line.contains(&name))
                        .or(file.added().next())
                        .map(|(line, _)| line);
                    let message = format!("`{name}` no longer checks all that it did.");
                    findings.push(
                        Finding::new(
                            rule_id::CHECK_WEAKENED,
                            message,
                            "Restore it. Adding a command with && is fine.",
                        )
                        .at(&file.path, line),
                    );
                }
            }
        }
        findings
    }
}

fn is_checking(name: &str) -> bool {
    let name = name.to_lowercase();
    CHECKING.iter().any(|word| name.contains(word))
        && !["fix", "watch", "latest", "checkout"].iter().any(|word| name.contains(word))
}

/// Whether the command `new` checks all that `old` did.
fn keeps(old: &str, new: &str) -> bool {
    if thresholds::loosened(old, new).is_some() {
        return false;
    }
    let old = thresholds::without(old);
    let new = thresholds::without(new);
    let old = old.as_str();
    let added = new.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with(' '));
    added.is_some_and(|added| {
        let is_path = |word: &str| word.contains('/') && !word.starts_with('-');
        // A path that is added to other paths is one more to test. A first path narrows the run.
        let lists_paths = old.rsplit_once(' ').is_some_and(|(before, last)| {
            is_path(last) && !["-c", "--config", "-p"].iter().any(|it| before.ends_with(it))
        });
        let is_harmless = |word: &str| {
            HARMLESS.iter().any(|it| word == *it || it.ends_with('=') && word.starts_with(it))
        };
        added.split_whitespace().all(|word| is_harmless(word) || lists_paths && is_path(word))
    })
}

fn package_scripts(text: &str) -> Recipes {
    let manifest: Value =
        serde_json::from_str(text.trim_start_matches('\u{FEFF}')).unwrap_or_default();
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    scripts
        .map(|(name, script)| {
            (name.clone(), commands(script.as_str().unwrap_or_default()).collect())
        })
        .collect()
}

/// A target's prerequisites count as its commands, and so do the words of a variable.
fn targets(text: &str) -> Recipes {
    let mut recipes = Recipes::new();
    let mut current = String::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        if line.starts_with(['\t', ' ']) {
            recipes
                .entry(current.clone())
                .or_default()
                .extend(commands(line.trim_start_matches(['\t', ' ', '@'])));
        } else if let Some((name, rest)) = line.split_once([':', '=']) {
            current = name.trim_end_matches([' ', '?', '+']).to_owned();
            let words =
                rest.trim_start_matches('=').split('#').take(1).flat_map(str::split_whitespace);
            recipes.entry(current.clone()).or_default().extend(words.map(str::to_owned));
        }
    }
    recipes
}

fn commands(script: &str) -> impl Iterator<Item = String> {
    script.split("&&").map(str::trim).filter(|command| !command.is_empty()).map(str::to_owned)
}
