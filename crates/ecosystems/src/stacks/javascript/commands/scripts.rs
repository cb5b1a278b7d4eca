//! Chooses the script that tests a package.
//!
//! That is `test`, unless it runs no tests or is unfit for a check. An unfit script is replaced by
//! a fit one with a usual name, or else cut down to its fit parts.

use super::package::{Manager, Package};
use super::programs::{self, JEST_LAUNCHERS, WATCH_OPTIONS};
use crate::Files;
use crate::commands::shell::{self, ShellCall};
use crate::commands::trace::{self, Meaning, Role, Step};
use crate::commands::{Repository, TestCommand};

/// These scripts usually run what `test` does, but once and with no terminal.
const UNATTENDED: &[&str] = &["test:run", "test:once", "test:ci", "test-ci", "ci:test"];
const USUAL: &[&str] = &[
    "test:unit",
    "test-unit",
    "unit",
    "tests",
    "tests-only",
    "test:lib",
    "test:spec",
    "test:node",
];
const MAX_NESTING: usize = 4;

/// How a package is tested.
pub(super) struct Choice {
    line: String,
    /// The script's name, if the line does nothing but run it.
    pub(super) script: Option<String>,
    /// It is false for a `test` script that only lints or prints.
    pub(super) may_run_tests: bool,
}

impl Choice {
    pub(super) fn command(self, package: &Package) -> TestCommand {
        TestCommand::in_folder(&package.folder, self.line)
    }
}

pub(super) fn choose(repository: &Repository<'_>, package: &Package) -> Option<Choice> {
    let files = &repository.files;
    let steps_of = |name: &str| trace::follow(files, &programs::script(package, name, &[]));
    let is_good = |name: &&str| {
        let steps = steps_of(name);
        is_fit(&steps) && steps.iter().any(Step::runs_tests)
    };
    let whole = |name: &str| whole_script(package, name, &steps_of(name));

    let is_real =
        |script: &&str| !script.trim().is_empty() && !script.contains("no test specified");
    let test = package.script("test").filter(is_real).map(|_| whole("test"));
    if test.as_ref().is_some_and(|it| it.may_run_tests) {
        if is_fit(&steps_of("test")) {
            return test;
        }
        let unattended = UNATTENDED.iter().copied().find(is_good).map(whole);
        if let Some(choice) = unattended.or_else(|| cut_down(files, package)) {
            return Some(choice);
        }
    }

    let in_ci = repository.jobs.iter().flat_map(|job| &job.calls);
    let in_ci = in_ci.filter(|call| call.folder == package.folder).flat_map(ShellCall::arguments);
    let mut others: Vec<&str> = package.script_names().collect();
    others.retain(|name| !name.starts_with("pre") && !name.starts_with("post"));
    others.retain(|name| !["update", "debug", "bench"].iter().any(|it| name.contains(it)));
    let in_ci: Vec<&str> = in_ci.filter(|word| others.contains(word)).collect();
    let mut names = [USUAL, UNATTENDED, &in_ci, &others].concat();
    // Tests in a browser need most, so any others are preferred.
    names.sort_by_key(|name| {
        ["e2e", "browser", "playwright", "cypress"].iter().any(|it| name.contains(it))
    });
    names.into_iter().find(is_good).map(whole).or(test)
}

/// Whether all `steps` may run in a check. A runner that gives no results needs a browser as a
/// rule, and where it cannot start, it would keep the runners after it from giving theirs.
fn is_fit(steps: &[Step]) -> bool {
    let has = |role| steps.iter().any(|step| step.role == role);
    !(has(Role::Unfit) || has(Role::Tests) && has(Role::TestsWithoutResults))
}

fn whole_script(package: &Package, name: &str, steps: &[Step]) -> Choice {
    let line = package.manager.run(name);
    let would_watch = steps.iter().any(|step| JEST_LAUNCHERS.contains(&step.call.program()));
    let only_judges = |step: &Step| matches!(step.role, Role::Lint | Role::Chore | Role::Build);
    Choice {
        line: if would_watch { format!("CI=true {line}") } else { line },
        script: (!would_watch).then(|| name.to_owned()),
        may_run_tests: !steps.iter().all(only_judges),
    }
}

/// The `test` script without its unfit parts, if tests are left.
fn cut_down(files: &Files<'_>, package: &Package) -> Option<Choice> {
    let calls = programs::script(package, "test", &[]);
    let lines: Vec<String> =
        calls.iter().flat_map(|call| fit_lines(files, package, call, 0)).collect();
    let line = lines.join(" && ");
    let has_tests = trace::follow_line(files, &package.folder, &line).iter().any(Step::runs_tests);
    has_tests.then_some(Choice { line, script: None, may_run_tests: true })
}

/// The lines that do what tests need of `call`.
fn fit_lines(
    files: &Files<'_>,
    package: &Package,
    call: &ShellCall,
    nesting: usize,
) -> Vec<String> {
    if call.folder != package.folder || nesting > MAX_NESTING {
        return Vec::new();
    }
    let words = call.text.split(' ').filter(|word| !WATCH_OPTIONS.contains(word));
    let text = words.collect::<Vec<_>>().join(" ").replace("vitest watch", "vitest run");
    let steps = trace::follow_line(files, &call.folder, &text);
    let has = |role| steps.iter().any(|step| step.role == role);
    if has(Role::Unfit) || has(Role::TestsWithoutResults) {
        let Some(Meaning::Runs(inner)) = programs::meaning(files, call) else { return Vec::new() };
        return inner.iter().flat_map(|it| fit_lines(files, package, it, nesting + 1)).collect();
    }
    if !has(Role::Tests) && !has(Role::Build) && !has(Role::Unknown) {
        return Vec::new();
    }
    // Outside a script, the programs of the package's dependencies are not on the PATH.
    let program = text.split(' ').next().unwrap_or_default();
    let is_dependency = call.is_plain && package.depends_on(program);
    let line = match package.manager {
        _ if ["npm", "pnpm", "yarn"].contains(&program) => text,
        Manager::YarnBerry if is_dependency => format!("yarn {text}"),
        _ if is_dependency => format!("npx {text}"),
        Manager::YarnBerry => format!("yarn exec {}", shell::word(&text)),
        _ => format!("npx -c {}", shell::word(&text)),
    };
    vec![line]
}
