//! Reads the targets of Make and just files. Conditions and included files are not followed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::folders;
use super::shell::{self, ShellCall};
use crate::{Files, regex};

const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: &[&str] = &["justfile", "Justfile", ".justfile"];
/// How often a variable may name another one.
const MAX_NESTING: usize = 4;
const MAX_LINE_BYTES: usize = 8 << 10;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(export\s+)?([\w-]+)\s*(?:\?|:|::)?=\s*(.*)$"));
static MAKE_REFERENCE: LazyLock<Regex> = LazyLock::new(|| regex(r"\$\$|\$[({](\w+)[)}]"));
static JUST_REFERENCE: LazyLock<Regex> = LazyLock::new(|| regex(r"\{\{\s*([\w-]+)\s*\}\}"));

#[derive(Default)]
struct Recipes {
    is_just: bool,
    variables: BTreeMap<String, String>,
    exported: Vec<String>,
    targets: BTreeMap<String, Target>,
}

#[derive(Default)]
struct Target {
    prerequisites: Vec<String>,
    lines: Vec<String>,
}

/// What a call of `make` or `just` runs, or `None` if there is no such target.
pub(super) fn calls(files: &Files<'_>, call: &ShellCall) -> Option<Vec<ShellCall>> {
    let elsewhere = call.values(&["-C", "--directory"]);
    let folder = folders::enter(&call.folder, elsewhere.first().unwrap_or(&""))?;
    let is_just = call.program() == "just";
    let names = if is_just { JUSTFILES } else { MAKEFILES };
    let path = names.iter().map(|name| format!("{folder}{name}")).find(|path| files.has(path))?;
    let mut recipes = Recipes::parse(&files.text(&path), is_just);
    recipes.variables.extend(call.words.iter().filter_map(|word| shell::assignment(word)));

    let targets: Vec<_> =
        call.arguments().iter().filter_map(|it| recipes.targets.get(*it)).collect();
    let mut found = Vec::new();
    for target in &targets {
        let prerequisites = recipes.expand(&target.prerequisites.join(" "));
        let names =
            prerequisites.split([' ', '(', ')']).filter(|it| recipes.targets.contains_key(*it));
        found.extend(
            names.map(|name| ShellCall::new(&folder, vec![call.program().into(), name.into()])),
        );
        for line in &target.lines {
            let line = recipes.expand(line);
            found.extend(shell::calls(&folder, line.trim_start_matches(['@', '-', '+'])));
        }
    }
    for name in &recipes.exported {
        let variable = (name.clone(), recipes.expand(&recipes.variables[name]));
        found.iter_mut().for_each(|call| call.variables.insert(0, variable.clone()));
    }
    (!targets.is_empty()).then_some(found)
}

impl Recipes {
    fn parse(text: &str, is_just: bool) -> Self {
        let mut recipes = Self { is_just, ..Self::default() };
        recipes.variables.insert("MAKE".to_owned(), "make".to_owned());
        let mut current: Vec<String> = Vec::new();
        for line in text.replace("\\\n", " ").lines() {
            if line.starts_with('\t') || is_just && line.starts_with(' ') {
                for name in &current {
                    recipes.targets.entry(name.clone()).or_default().lines.push(line.trim().into());
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            if let Some(found) = VARIABLE.captures(line) {
                recipes.set(&found[2], &found[3]);
                recipes.exported.extend(found.get(1).map(|_| found[2].to_owned()));
            } else if let Some((head, prerequisites)) = line.split_once(':') {
                current = recipes.declare(head, prerequisites);
            }
        }
        recipes
    }

    /// Adds the targets of one rule, and returns their names.
    fn declare(&mut self, head: &str, rest: &str) -> Vec<String> {
        let mut names: Vec<_> = head.trim_start_matches('@').split_whitespace().collect();
        if self.is_just && !names.is_empty() {
            // In a justfile the words after the name are parameters.
            for parameter in names.split_off(1) {
                let (name, default) = parameter.split_once('=').unwrap_or((parameter, ""));
                self.set(name.trim_start_matches(['*', '+', '$']), default);
            }
        }
        let (prerequisites, line) = rest.split_once(';').unwrap_or((rest, ""));
        for name in &names {
            let target = self.targets.entry((*name).to_owned()).or_default();
            target.prerequisites.extend(prerequisites.split_whitespace().map(str::to_owned));
            target.lines.push(line.trim().to_owned());
        }
        names.into_iter().map(str::to_owned).collect()
    }

    /// The first value is kept, since later ones mostly stand under a condition.
    fn set(&mut self, name: &str, value: &str) {
        let value = if self.is_just { value.trim_matches(['"', '\'']) } else { value };
        self.variables.entry(name.to_owned()).or_insert_with(|| value.to_owned());
    }

    /// `line` with its variables filled in. To Make, one that is not set is empty.
    fn expand(&self, line: &str) -> String {
        let reference = if self.is_just { &JUST_REFERENCE } else { &MAKE_REFERENCE };
        let value = |found: &Captures<'_>| match found.get(1) {
            Some(name) => self.variables.get(name.as_str()).cloned().unwrap_or_default(),
            None => found[0].to_owned(),
        };
        let mut line = line.to_owned();
        for _ in 0..MAX_NESTING {
            if line.len() < MAX_LINE_BYTES {
                line = reference.replace_all(&line, value).into_owned();
            }
        }
        // What is left of just's expressions is a substitution that we cannot work out.
        if self.is_just { line.replace("{{", "${") } else { line.replace("$$", "$") }
    }
}
