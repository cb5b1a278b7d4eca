//! What the programs in a Python project's scripts and targets do.

use super::{nox, tox};
use crate::Files;
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{Meaning, Role};

const LINTERS: &[&str] = &["flake8", "mypy", "pycodestyle", "pylint", "pyright", "ty"];
/// These options of Python and of its wrappers take the next word as their value.
const TAKE_A_VALUE: &[&str] = &[
    "-W",
    "-X",
    "-p",
    "--context",
    "--data-file",
    "--env-file",
    "--extra",
    "--from",
    "--group",
    "--include",
    "--omit",
    "--only-group",
    "--package",
    "--python",
    "--rcfile",
    "--source",
    "--with",
];

pub(super) fn meaning(files: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let program = call.program();
    let is_python = program
        .strip_prefix("python")
        .is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let inner = match (program, &call.arguments()[..]) {
        _ if is_python => after_options(call, 1)?,
        ("coverage" | "uv" | "poetry" | "pipenv" | "pdm" | "pipx", ["run", ..]) => {
            after_options(call, 2)?
        }
        ("uvx", _) => after_options(call, 1)?,
        ("tox", _) => {
            return Some(runs(tox::environment(files, &call.folder, tox::USUAL_PYTHON).calls));
        }
        ("nox", _) => return Some(runs(nox::session(files, &call.folder))),
        _ => return role(call).map(Meaning::Does),
    };
    let mut inner = call.inner(inner);
    // The program belongs to an environment that the project makes by other means than ours.
    inner.is_plain = !call.words[0].contains('/') || call.words[0].starts_with(".venv/");
    Some(Meaning::Runs(vec![inner]))
}

fn runs(calls: Vec<ShellCall>) -> Meaning {
    if calls.is_empty() { Meaning::Does(Role::Unknown) } else { Meaning::Runs(calls) }
}

/// The place of the first word from `start` on that is not an option or an option's value.
fn after_options(call: &ShellCall, start: usize) -> Option<usize> {
    (start..call.words.len()).find(|at| {
        let before = call.words[at - 1].as_str();
        // For coverage, `-p` is a switch.
        let is_value =
            TAKE_A_VALUE.contains(&before) && (before != "-p" || call.program() != "coverage");
        !call.words[*at].starts_with('-') && !is_value
    })
}

fn role(call: &ShellCall) -> Option<Role> {
    let only_checks = call.has_any(&["--check", "--check-only", "--diff"]);
    Some(match (call.program(), &call.arguments()[..]) {
        ("ptw" | "pytest-watch", _) => Role::Unfit,
        ("pytest" | "py.test", _) if call.has_any(&["-f", "--looponfail", "--pdb"]) => Role::Unfit,
        ("pytest" | "py.test" | "unittest", _) => Role::Tests,
        ("manage.py" | "django" | "django-admin" | "django-admin.py", ["test", ..]) => Role::Tests,
        (script, _) if is_test_script(script) => Role::Tests,
        ("nosetests" | "trial" | "behave", _) => Role::TestsWithoutResults,
        ("pip" | "pip3" | "uv" | "poetry" | "pipenv" | "pdm" | "venv" | "virtualenv", _) => {
            Role::Unfit
        }
        ("." | "source", [path, ..]) if shell::file_name(path) == "activate" => Role::Unfit,
        ("black" | "isort", _) | ("ruff", ["format", ..]) if !only_checks => Role::Unfit,
        ("ruff", _) if call.has_any(&["--fix"]) => Role::Unfit,
        ("black" | "isort" | "ruff" | "coverage", _) => Role::Lint,
        (program, _) if LINTERS.contains(&program) => Role::Lint,
        _ => return None,
    })
}

fn is_test_script(name: &str) -> bool {
    ["runtests.py", "run_tests.py", "run-tests.py", "runtest.py"].contains(&name)
}
