//! Works out what tox would do in the one environment that suits a given Python.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::ini::{self, Ini};
use crate::commands::folders::{self, entries, strings};
use crate::commands::shell::{self, ShellCall};
use crate::{Files, regex};

/// The minor version of Python 3 whose environment gives the test command, which must not depend
/// on the machine. What is installed follows the machine's Python.
pub(super) const USUAL_PYTHON: u32 = 12;
/// An environment with a factor that starts so needs a server or unreleased code, or runs no tests.
const UNUSUAL: &[&str] = &[
    "cov", "doc", "lint", "low", "maria", "min", "mypy", "mysql", "oldest", "oracle", "pg",
    "postg", "psycopg", "pypy", "pyright", "selenium", "typ",
];
const UNRELEASED: &[&str] = &["main", "master", "dev", "latest", "tip", "pre"];
const TEST_SECTIONS: &[&str] =
    &["testenv:py", "testenv:test", "testenv:tests", "testenv:unit", "testenv:pytest"];
const MAX_ENVIRONMENTS: usize = 500;
const MAX_NESTING: usize = 4;
const MAX_VALUE_BYTES: usize = 16 << 10;

static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^([\w!{][\w!{},. -]*):(?:\s+|$)(.*)$"));
static SUBSTITUTION: LazyLock<Regex> = LazyLock::new(|| regex(r"\{([^{}]*)\}"));
static PYTHON_FACTOR: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:py3\.?|3\.)([0-9]+)$"));

/// What tox installs and runs in one environment.
#[derive(Default, PartialEq)]
pub(super) struct Environment {
    /// Lines as in a requirements file.
    pub(super) deps: Vec<String>,
    pub(super) extras: Vec<String>,
    pub(super) groups: Vec<String>,
    pub(super) calls: Vec<ShellCall>,
}

/// The settings as one environment sees them.
struct EnvironmentSettings {
    ini: Ini,
    /// The parts of the environment's name, such as `py312` and `django52`.
    factors: Vec<String>,
    /// The way from where the commands run to the project's folder.
    root: String,
}

/// The environment of the project in `folder` for Python 3.`minor`. It is empty if there is no tox.
pub(super) fn environment(files: &Files<'_>, folder: &str, minor: u32) -> Environment {
    let mut view = EnvironmentSettings {
        ini: settings(files, folder),
        factors: Vec::new(),
        root: ".".to_owned(),
    };
    view.factors = choose_factors(&view, minor);
    let deps = view.lines(&["deps"]);
    let names = |key: &str| -> Vec<String> {
        view.lines(&[key])
            .iter()
            .flat_map(|line| line.split(','))
            .map(|it| it.trim().to_owned())
            .collect()
    };
    let extras = names("extras");
    let groups = names("dependency_groups");

    let place =
        view.lines(&["changedir", "change_dir"]).pop().and_then(|it| folders::enter(folder, &it));
    let place = place.filter(|it| it.starts_with(folder) && !files.below(it).is_empty());
    let place = place.unwrap_or_else(|| folder.to_owned());
    if place != folder {
        view.root = vec![".."; place[folder.len()..].matches('/').count()].join("/");
    }
    let variable = |line: &String| {
        let (name, value) = line.split_once('=')?;
        Some((name.trim().to_owned(), value.trim().trim_start_matches("./").to_owned()))
    };
    let variables: Vec<_> =
        view.lines(&["setenv", "set_env"]).iter().filter_map(variable).collect();
    let commands = view.lines(&["commands"]);
    let mut calls: Vec<_> = commands
        .iter()
        .flat_map(|it| shell::calls(&place, it.trim_start_matches(['-', '!'])))
        .collect();
    calls.iter_mut().for_each(|call| call.variables.clone_from(&variables));
    Environment { deps, extras, groups, calls }
}

/// tox's settings, from wherever the project keeps them, in the form of `tox.ini`.
fn settings(files: &Files<'_>, folder: &str) -> Ini {
    let has_environment = |ini: &Ini| ini.keys().any(|name| name.starts_with("testenv"));
    let in_file = |name: &str| {
        Some(ini::parse(&files.text(&format!("{folder}{name}")))).filter(has_environment)
    };
    if let Some(ini) = in_file("tox.ini").or_else(|| in_file("setup.cfg")) {
        return ini;
    }
    let own_file = format!("{folder}tox.toml");
    let pyproject = files.toml(&format!("{folder}pyproject.toml"));
    let table =
        if files.has(&own_file) { &files.toml(&own_file) } else { &pyproject["tool"]["tox"] };
    if let Some(text) = table["legacy_tox_ini"].as_str() {
        return ini::parse(text);
    }
    let section = |table: &Value| {
        entries(table).map(|(key, value)| (key.clone(), as_lines(key, value))).collect()
    };
    let named =
        entries(&table["env"]).map(|(name, table)| (format!("testenv:{name}"), section(table)));
    named.chain([("testenv".to_owned(), section(&table["env_run_base"]))]).collect()
}

/// A TOML setting as `tox.ini` would have it.
fn as_lines(key: &str, value: &Value) -> String {
    let lines: Vec<String> = match (key, value) {
        ("commands", Value::Array(commands)) => commands.iter().map(as_command).collect(),
        (_, Value::Object(table)) => table
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value.as_str()?)))
            .collect(),
        _ => strings(value),
    };
    lines.join("\n")
}

fn as_command(command: &Value) -> String {
    let words = command.as_array().into_iter().flatten();
    let words = words.flat_map(|word| strings(word.get("default").unwrap_or(word)));
    let quoted: Vec<_> =
        words.map(|it| if it.contains('{') { it } else { shell::word(&it) }).collect();
    quoted.join(" ")
}

/// The factors of the listed environment that is nearest to Python 3.`minor`. Among equals that is
/// the last one, which as a rule has the newest libraries.
fn choose_factors(view: &EnvironmentSettings, minor: u32) -> Vec<String> {
    let section = view.ini.get("tox").or(view.ini.get("tox:tox"));
    let list = section.and_then(|it| it.get("envlist").or(it.get("env_list")));
    let names = expand_list(list.map_or("", String::as_str));
    let environments =
        names.iter().map(|name| name.split('-').map(str::to_owned).collect::<Vec<_>>());
    let is_usual = |factor: &String| {
        !UNUSUAL.iter().any(|it| factor.starts_with(it))
            && !UNRELEASED.iter().any(|it| factor.ends_with(it))
    };
    let with_distance = |factors: Vec<String>| {
        let version =
            factors.iter().find_map(|it| PYTHON_FACTOR.captures(it)?[1].parse::<u32>().ok());
        let is_for_any = factors.iter().any(|it| it == "py" || it == "py3");
        let distance = version.or(is_for_any.then_some(minor))?.abs_diff(minor);
        Some((distance, factors))
    };
    let candidates = environments.filter(|it| it.iter().all(is_usual)).filter_map(with_distance);
    let nearest = candidates.rev().min_by_key(|(distance, _)| *distance);
    nearest.map_or_else(|| vec![format!("py3{minor}"), "py".to_owned()], |(_, factors)| factors)
}

/// The names in a list such as `py{311,312}-dj52, lint`.
fn expand_list(list: &str) -> Vec<String> {
    let mut is_in_braces = false;
    let is_separator = |c: char| {
        is_in_braces = c == '{' || is_in_braces && c != '}';
        c == '\n' || c == ',' && !is_in_braces
    };
    let mut pending: Vec<String> = list.split(is_separator).map(|it| it.replace(' ', "")).collect();
    pending.reverse();
    let mut names = Vec::new();
    while let Some(name) = pending.pop().filter(|_| names.len() < MAX_ENVIRONMENTS) {
        let group =
            name.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
        let Some((start, (choices, end))) = group else {
            names.push(name);
            continue;
        };
        let choices: Vec<String> = choices.split(',').flat_map(expand_range).collect();
        pending.extend(choices.iter().rev().map(|choice| format!("{start}{choice}{end}")));
    }
    names
}

/// The numbers in a range such as `10-13`, or else the choice itself.
fn expand_range(choice: &str) -> Vec<String> {
    let bounds = choice
        .split_once('-')
        .and_then(|(low, high)| Some((low.parse::<u16>().ok()?, high.parse::<u16>().ok()?)));
    match bounds {
        Some((low, high)) => (low..=high).take(MAX_ENVIRONMENTS).map(|it| it.to_string()).collect(),
        None => vec![choice.to_owned()],
    }
}

impl EnvironmentSettings {
    /// The lines that apply of the setting that has one of these names.
    fn lines(&self, keys: &[&str]) -> Vec<String> {
        let name = self.factors.join("-");
        let is_ours = |section: &&str| {
            section.strip_prefix("testenv:").is_some_and(|it| expand_list(it).contains(&name))
        };
        let own = self.ini.keys().map(String::as_str).filter(is_ours);
        let base_runs = self.ini.get("testenv").is_some_and(|it| it.contains_key("commands"));
        let for_tests = TEST_SECTIONS.iter().copied().filter(|_| !base_runs);
        let mut sections =
            own.chain(for_tests).chain(["testenv"]).filter_map(|it| self.ini.get(it));
        let Some(value) =
            sections.find_map(|section| keys.iter().find_map(|key| section.get(*key)))
        else {
            return Vec::new();
        };
        let mut value = value.clone();
        for _ in 0..MAX_NESTING {
            if value.len() < MAX_VALUE_BYTES {
                let applying: Vec<&str> =
                    value.lines().filter_map(|line| self.applying(line)).collect();
                value = SUBSTITUTION
                    .replace_all(&applying.join("\n"), |it: &Captures<'_>| self.substitute(&it[1]))
                    .into();
            }
        }
        value.lines().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
    }

    /// `line` without its condition, or `None` if it is for other environments.
    fn applying<'l>(&self, line: &'l str) -> Option<&'l str> {
        let Some(found) = CONDITION.captures(line) else { return Some(line) };
        let has = |factor: &str| self.factors.iter().any(|it| it == factor);
        let holds =
            |factor: &str| factor.strip_prefix('!').map_or_else(|| has(factor), |it| !has(it));
        let applies = expand_list(&found[1]).iter().any(|it| it.split('-').all(holds));
        found.get(2).filter(|_| applies).map(|rest| rest.as_str())
    }

    /// What stands for `{name}`. What depends on tox's own folders becomes `$UNKNOWN`.
    fn substitute(&self, name: &str) -> String {
        if let Some((section, key)) = name.strip_prefix('[').and_then(|it| it.split_once(']')) {
            let value = self.ini.get(section).and_then(|it| it.get(key));
            return value.map_or("", |it| it.trim_end()).to_owned();
        }
        let parts: Vec<&str> = name.splitn(3, ':').collect();
        match parts[..] {
            ["posargs", ..] => name.split_once(':').map_or("", |(_, default)| default),
            ["env", _, default] => default,
            ["envname" | "env_name"] => return self.factors.join("-"),
            ["toxinidir" | "tox_root"] => &self.root,
            ["envpython" | "env_python"] => "python",
            ["/"] => "/",
            ["", ""] => ":",
            ["tty", ..] => "",
            _ => "$UNKNOWN",
        }
        .to_owned()
    }
}
