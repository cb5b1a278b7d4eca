//! Chooses between the `test` target of a Make or just file and the stacks' own commands.
//!
//! A target is what the project tells people to run, so it wins where it simply calls a test
//! runner. Many do more: they start Docker, format code, install tools or filter the output. Then
//! a stack's plain command is safer, and the target serves only if there is none.

use super::shell::{self, ShellCall};
use super::trace::{self, Role, Step};
use super::{Install, Repository, TestCommand, folders, recipes};
use crate::Files;

const TARGETS: &[&str] = &["make test", "just test", "make tests", "just tests"];
/// These give a test runner an environment of their own, in place of the one that we install.
const ENVIRONMENT_MANAGERS: &[&str] =
    &["tox", "nox", "hatch", "pdm", "pipenv", "poetry", "uv", "uvx"];
const INSTALL_JUST: &str = r#"has just || { cargo install --locked --root "$tools/just" just && offer just "$tools/just/bin/just"; }"#;

/// The line that runs the test target in `folder`, and its steps.
pub(crate) fn test_target(files: &Files<'_>, folder: &str) -> Option<(&'static str, Vec<Step>)> {
    TARGETS.iter().find_map(|line| {
        let calls = shell::calls(folder, line);
        recipes::calls(files, calls.first()?)?;
        Some((*line, trace::follow(files, &calls)))
    })
}

/// The lines to run, given each stack's proposals.
pub(super) fn choose(files: &Files<'_>, proposals: &[(&str, TestCommand)]) -> Vec<String> {
    let target =
        test_target(files, "").filter(|(_, steps)| is_worth_running(files, steps, proposals));
    let steps = target.as_ref().map_or(&[][..], |(_, steps)| steps);
    let is_covered = |stack: &str, folder: &str| {
        let mut runs = steps.iter().filter(|it| it.runs_tests() && it.stack == Some(stack));
        runs.any(|it| it.call.folder.starts_with(folder) || folder.starts_with(&it.call.folder))
    };
    let others = proposals.iter().filter(|(stack, command)| !is_covered(stack, &command.folder));
    let others = others.map(|(_, command)| shell::within(&command.folder, &command.line));
    let first =
        target.as_ref().map(|(line, _)| without_just(files, line).unwrap_or((*line).into()));
    first.into_iter().chain(others).collect()
}

/// Fetches just, if a test command needs it.
pub(super) fn install(repository: &Repository<'_>) -> Option<Install> {
    test_target(&repository.files, "").filter(|(line, _)| line.starts_with("just "))?;
    let lines = choose(&repository.files, &repository.proposals());
    let needs_just = lines.iter().any(|line| line.starts_with("just "));
    needs_just.then(|| Install::new("", "cargo install just", INSTALL_JUST))
}

fn is_worth_running(files: &Files<'_>, steps: &[Step], proposals: &[(&str, TestCommand)]) -> bool {
    if proposals.is_empty() {
        return true;
    }
    if steps.iter().any(|step| step.role == Role::Unfit) {
        return false;
    }
    if steps.iter().any(Step::runs_tests) {
        return steps.iter().all(|step| is_simple(files, step));
    }
    // The target runs tests of a kind that no stack knows, so nothing else would run them.
    let is_main_suite = proposals.iter().all(|(_, command)| !command.folder.is_empty());
    let mut unknown = steps.iter().filter(|step| step.role == Role::Unknown);
    unknown.any(|step| is_main_suite || runs_own_script(files, step))
}

/// Whether `step` needs nothing but the project's dependencies, and leaves its output alone.
fn is_simple(files: &Files<'_>, step: &Step) -> bool {
    let is_managed = step.callers.iter().any(|it| ENVIRONMENT_MANAGERS.contains(&it.as_str()));
    // What a package script does was judged by its stack already.
    let is_in_script = step.callers.iter().any(|it| ["npm", "pnpm", "yarn"].contains(&it.as_str()));
    match step.role {
        _ if is_in_script => true,
        // Go's race detector needs a C compiler, which the plain command does not.
        Role::Tests | Role::Build => {
            step.call.is_plain && !is_managed && !step.call.has_any(&["-race"])
        }
        Role::Chore => true,
        Role::Unknown => step.call.is_plain && runs_own_script(files, step),
        Role::TestsWithoutResults | Role::Lint | Role::Unfit => false,
    }
}

fn runs_own_script(files: &Files<'_>, step: &Step) -> bool {
    let is_file = |word: &String| {
        folders::resolve(&step.call.folder, word).is_some_and(|path| files.has(&path))
    };
    let is_built = step.call.words.first().is_some_and(|program| program.starts_with("./"));
    let is_from_script =
        step.callers.iter().any(|it| it == "sh" || it == "bash" || it.ends_with(".sh"));
    is_built || is_from_script || step.call.words.iter().take(2).any(is_file)
}

/// The lines of a simple just recipe as one line, since few machines have just.
fn without_just(files: &Files<'_>, line: &str) -> Option<String> {
    let call = shell::calls("", line).pop().filter(|call| call.program() == "just")?;
    let calls = recipes::calls(files, &call)?;
    let stands_alone = |call: &ShellCall| {
        let has_its_variables = call.variables.iter().all(|(name, _)| call.text.contains(name));
        call.is_plain && call.folder.is_empty() && call.program() != "just" && has_its_variables
    };
    let texts: Vec<&str> = calls.iter().map(|call| call.text.as_str()).collect();
    (!calls.is_empty() && calls.iter().all(stands_alone)).then(|| texts.join(" && "))
}
