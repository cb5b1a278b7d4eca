//! What a check command's output says, beyond its exit code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

/// A tool that does not start says so briefly. In a long output the same words are a test's.
const MAX_REFUSAL_LINES: usize = 25;

const COULD_NOT_START: &[(&str, &str)] = &[
    ("Missing script", "there is no such script"),
    ("Script not found", "there is no such script"),
    ("ERR_PNPM_NO_SCRIPT", "there is no such script"),
    ("no test specified", "there is no such script"),
    ("Could not read package.json", "there is no package.json"),
    ("No rule to make target 'test'", "there is no such target"),
    ("no makefile found", "there is no Makefile"),
    ("could not find `Cargo.toml`", "there is no Cargo.toml"),
    ("error: no such command", "the program is not installed"),
    (": No module named pytest", "the program is not installed"),
    ("No test files found", "there is nothing to test"),
    ("No tests found", "there is nothing to test"),
    ("no tests ran in", "there is nothing to test"),
    ("NO TESTS RAN", "there is nothing to test"),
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
        || has("Ran 0 tests")
        || has("No test files found")
        || has("No tests found");
    match exit_code {
        0 => ran_none.then_some("there is nothing to test"),
        127 if is_brief => Some("the program is not installed"),
        _ => COULD_NOT_START
            .iter()
            .find(|(sign, _)| is_brief && has(sign) && !has("ERROR"))
            .map(|(_, why)| *why),
    }
}

/// The lines of `output` that name what failed, without what differs from one run to the next.
pub fn failures(output: &str) -> BTreeSet<String> {
    static NAMES_ONE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:FAILED|FAIL|ERROR|not ok|--- FAIL|✖|×|●|error|[A-Z]+[0-9]{3} )|\.\.\. (?:FAILED|FAIL|ERROR)$|: error\b|^[\w./-]+:[0-9]+:[0-9]+: ",
        )
    });
    static VARIES: LazyLock<Regex> =
        LazyLock::new(|| regex(r"[0-9.]+ ?m?s\b|(?:^| |\()/[^ ]*/|:[0-9]+|ok [0-9]+"));
    let lines = output.lines().map(str::trim).filter(|line| NAMES_ONE.is_match(line));
    lines.map(|line| VARIES.replace_all(line, "").into_owned()).collect()
}
