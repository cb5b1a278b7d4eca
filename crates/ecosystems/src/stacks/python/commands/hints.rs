//! The calls of a test runner that a project's own automation makes.

use super::project::Project;
use super::{nox, tox};
use crate::commands::shell::ShellCall;
use crate::commands::{Repository, tasks, trace};

/// A call with one of these words needs a server, or runs a special part of the suite.
const SPECIAL: &[&str] =
    &["postgres", "mysql", "mariadb", "oracle", "selenium", "e2e", "benchmark-only", "codspeed"];

/// The calls, the most telling first: tox, nox, the `test` target, and then CI.
pub(super) fn calls(repository: &Repository<'_>, project: &Project<'_>) -> Vec<ShellCall> {
    let files = &repository.files;
    let folder = &project.folder;
    let mut steps = trace::follow(files, &tox::environment(files, folder, tox::USUAL_PYTHON).calls);
    steps.extend(trace::follow(files, &nox::session(files, folder)));
    steps.extend(tasks::test_target(files, folder).into_iter().flat_map(|(_, steps)| steps));
    steps.extend(repository.jobs.iter().flat_map(|job| trace::follow(files, &job.calls)));

    let runs = steps.into_iter().filter(|step| step.runs_tests() && step.stack == Some("python"));
    runs.map(|step| step.call)
        .filter(|call| call.folder.starts_with(folder) && !is_special(call))
        .collect()
}

fn is_special(call: &ShellCall) -> bool {
    let settings = call.variables.iter().filter(|(name, _)| name == "DJANGO_SETTINGS_MODULE");
    let words = call.words.iter().chain(settings.map(|(_, module)| module));
    // A call that leaves the special tests out is just what we want.
    let mut words = words.filter(|word| {
        !word.starts_with("not ") && !word.contains("ignore") && !word.contains("exclude")
    });
    words.any(|word| SPECIAL.iter().any(|it| word.contains(it)))
}
