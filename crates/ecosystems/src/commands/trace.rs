//! Follows a command through scripts, targets and wrappers to the programs that do the work.

use super::shell::{self, ShellCall};
use super::{folders, recipes, stacks};
use crate::Files;

/// Scripts may call each other in a circle, so we follow only this deep and this many calls.
const MAX_DEPTH: usize = 12;
const MAX_CALLS: usize = 600;
const CHORES: &[&str] = &[
    ":", "[", "[[", "}", "case", "cat", "chmod", "cp", "date", "done", "echo", "esac", "exit",
    "false", "fi", "for", "ls", "mkdir", "mv", "popd", "printf", "rm", "set", "test", "touch",
    "true", "unset",
];
const UNFIT: &[&str] = &[
    "apt",
    "apt-get",
    "brew",
    "codecov",
    "coveralls",
    "curl",
    "docker",
    "docker-compose",
    "entr",
    "kubectl",
    "open",
    "podman",
    "pre-commit",
    "reflex",
    "sudo",
    "vagrant",
    "watch",
    "watchexec",
    "wget",
    "xdg-open",
];

/// What a program does for a test command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It runs tests, and pitcrew gets a result for each.
    Tests,
    /// It runs tests, and pitcrew gets only its exit code.
    TestsWithoutResults,
    /// It makes what tests may need.
    Build,
    /// It judges the code without running tests, as a linter does.
    Lint,
    /// It does something small, as `echo` and `mkdir` do.
    Chore,
    /// It must not be part of a check: it never ends, rewrites source, installs or needs Docker.
    Unfit,
    /// We do not know the program.
    Unknown,
}

/// What a stack knows about a call.
pub(crate) enum Meaning {
    /// It does the work itself.
    Does(Role),
    /// It hands the work on to these calls.
    Runs(Vec<ShellCall>),
}

/// A call that does work itself.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) call: ShellCall,
    pub(crate) role: Role,
    /// The name of the stack that knows the program.
    pub(crate) stack: Option<&'static str>,
    /// The programs that led to it, the outermost first.
    pub(crate) callers: Vec<String>,
}

impl Step {
    pub(crate) fn runs_tests(&self) -> bool {
        matches!(self.role, Role::Tests | Role::TestsWithoutResults)
    }
}

/// The steps of `line`, run in `folder`.
pub(crate) fn follow_line(files: &Files<'_>, folder: &str, line: &str) -> Vec<Step> {
    follow(files, &shell::calls(folder, line))
}

/// The steps of `calls`, in the order in which they run.
pub(crate) fn follow(files: &Files<'_>, calls: &[ShellCall]) -> Vec<Step> {
    let mut pending: Vec<_> = calls.iter().rev().map(|call| (call.clone(), Vec::new())).collect();
    let mut steps = Vec::new();
    let mut followed = 0;
    while let Some((call, mut callers)) = pending.pop() {
        followed += 1;
        let (stack, meaning) = if callers.len() < MAX_DEPTH && followed < MAX_CALLS {
            meaning(files, &call)
        } else {
            (None, Meaning::Does(Role::Unknown))
        };
        match meaning {
            Meaning::Does(role) => steps.push(Step { call, role, stack, callers }),
            Meaning::Runs(inner_calls) => {
                callers.push(call.program().to_owned());
                for mut inner in inner_calls.into_iter().rev() {
                    inner.variables.splice(0..0, call.variables.iter().cloned());
                    inner.is_plain &= call.is_plain;
                    pending.push((inner, callers.clone()));
                }
            }
        }
    }
    steps
}

fn meaning(files: &Files<'_>, call: &ShellCall) -> (Option<&'static str>, Meaning) {
    let known = stacks().find_map(|it| Some((Some(it.name), (it.meaning)(files, call)?)));
    known.unwrap_or_else(|| (None, general_meaning(files, call)))
}

/// The meaning of a program that belongs to no stack.
fn general_meaning(files: &Files<'_>, call: &ShellCall) -> Meaning {
    let inner = match (call.program(), &call.arguments()[..]) {
        (program, _) if CHORES.contains(&program) => return Meaning::Does(Role::Chore),
        (program, _) if UNFIT.contains(&program) => return Meaning::Does(Role::Unfit),
        ("make" | "just", _) => recipes::calls(files, call),
        ("sh" | "bash", ["-c", line, ..]) => Some(shell::calls(&call.folder, line)),
        ("sh" | "bash", arguments) => {
            let path = arguments.iter().find(|it| !it.starts_with('-'));
            path.and_then(|path| script(files, call, path))
        }
        ("xvfb-run", arguments) => {
            arguments.iter().position(|it| !it.starts_with('-')).map(|at| vec![call.inner(at + 1)])
        }
        _ => call.words.first().and_then(|path| script(files, call, path)),
    };
    inner.map_or(Meaning::Does(Role::Unknown), Meaning::Runs)
}

/// The calls in the project's shell script at `path`. A script that only uses the shell's own
/// means may be a test itself, so it is not followed.
fn script(files: &Files<'_>, call: &ShellCall, path: &str) -> Option<Vec<ShellCall>> {
    let text = files.text(&folders::resolve(&call.folder, path)?);
    let first_line = text.lines().next()?;
    let is_shell =
        path.ends_with(".sh") || first_line.starts_with("#!") && first_line.contains("sh");
    let mut calls = if is_shell { shell::calls(&call.folder, &text) } else { Vec::new() };
    // The script passes its own arguments on, and those are not part of what it does.
    for inner in &mut calls {
        inner.words.retain(|word| word != "$@" && word != "${@}");
    }
    calls.iter().any(|it| !CHORES.contains(&it.program())).then_some(calls)
}
