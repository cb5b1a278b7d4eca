//! Output which says that a command checked nothing. It is read only where no test has a result.

use crate::conventions;

/// A tool that does not start says so briefly. In a long output the same words are a test's.
const MAX_REFUSAL_LINES: usize = 25;

pub(crate) const NOT_INSTALLED: &str = "the program is not installed";
pub(crate) const NO_SCRIPT: &str = "there is no such script";
pub(crate) const NOTHING_TO_TEST: &str = "there is nothing to test";

/// Make belongs to no stack.
const REFUSALS_OF_MAKE: [(&str, &str); 2] = [
    ("No rule to make target 'test'", "there is no such target"),
    ("no makefile found", "there is no Makefile"),
];

/// Why a command that ended with `exit_code` checked nothing, if so. `output` must be all of it.
pub fn why_not_run(exit_code: i32, output: &str) -> Option<&'static str> {
    let has = |text: &str| output.contains(text);
    let is_brief = output.lines().count() <= MAX_REFUSAL_LINES;
    let counts: Vec<_> = output
        .lines()
        .filter_map(|line| line.strip_prefix("running "))
        .filter(|it| it.contains(" test"))
        .collect();
    let ran_none = !counts.is_empty() && counts.iter().all(|count| count.starts_with("0 "))
        || has("[no test files]") && !has("ok  \t")
        || has("# tests 0\n")
        || has("ℹ tests 0\n")
        || output.lines().count() == 1
            && (has("' is up to date.") || has("Nothing to be done for"))
        || has("Ran 0 tests")
        || has("No test files found")
        || has("No tests found")
        || conventions::all(|it| it.empty_runs).any(has);
    match exit_code {
        0 => ran_none.then_some(NOTHING_TO_TEST),
        127 if is_brief => Some(NOT_INSTALLED),
        _ => conventions::all(|it| it.refusals)
            .chain(REFUSALS_OF_MAKE)
            .find(|(sign, _)| is_brief && has(sign) && !has("ERROR"))
            .map(|(_, why)| why),
    }
}

/// Whether a step that failed with `output` did so only because its package has no tests.
pub fn has_nothing_to_test(output: &str) -> bool {
    matches!(why_not_run(1, output), Some(NO_SCRIPT | NOTHING_TO_TEST))
}
