//! The Test Anything Protocol.

use std::sync::LazyLock;

use regex::Regex;

use super::{Outcome, TestResult};
use crate::regex;

const MAX_NESTING: usize = 64;

pub(super) fn read(output: &str) -> Vec<TestResult> {
    let is_whole = output.lines().any(|line| line.starts_with("1.."));
    let is_cut_off = output.contains("TAP version") && !is_whole;
    // Only tape puts two spaces in its summary, and only tape starts with a test's bare name.
    let is_tape = output.contains("\n# pass  ")
        || is_cut_off && output.contains("TAP version 13\n# ") && !output.contains("# Subtest");
    let mut results = if is_tape { of_tape(output) } else { nested(output) };
    if !results.is_empty() && (is_cut_off || output.contains("\nBail out!")) {
        results.push(TestResult::crashed(""));
    }
    results
}

/// A `# Subtest:` comment opens a test, and a line at the same indentation ends it.
fn nested(output: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut open = Vec::<(usize, &str)>::new();
    for line in output.lines() {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if let Some(name) = text.strip_prefix("# Subtest: ") {
            open.retain(|(outer, _)| *outer < indent);
            open.truncate(MAX_NESTING);
            open.push((indent, name));
        } else if let Some((name, outcome)) = point(text) {
            open.retain(|(outer, _)| *outer < indent);
            let path = open.iter().map(|(_, suite)| *suite).chain([name]);
            results.push(TestResult::new(path, "", outcome));
        }
    }
    results
}

/// tape names a test in a comment, and gives a line to each of its assertions.
fn of_tape(output: &str) -> Vec<TestResult> {
    let mut results = Vec::<TestResult>::new();
    let mut unseen = None;
    for line in output.lines() {
        if let Some(name) = line.strip_prefix("# SKIP ") {
            results.push(TestResult::new([name], "", Outcome::Skipped));
        } else if let Some(name) = line.strip_prefix("# ") {
            unseen = Some(name);
        } else if let Some((_, outcome)) = point(line) {
            results.extend(unseen.take().map(|name| TestResult::new([name], "", outcome)));
            let test = results.last_mut().filter(|it| it.outcome != Outcome::Failed);
            if let Some(test) = test.filter(|_| outcome != Outcome::Skipped) {
                test.outcome = outcome;
            }
        }
    }
    results
}

/// Reads a line such as `not ok 2 - adds # TODO`.
fn point(line: &str) -> Option<(&str, Outcome)> {
    static POINT: LazyLock<Regex> = LazyLock::new(|| regex(r"^(ok|not ok) [0-9]+ (?:- )?(.+)$"));
    let (_, [status, rest]) = line.contains("ok ").then(|| POINT.captures(line))??.extract();
    let (name, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
    let directive = directive.to_lowercase();
    let outcome = match status {
        _ if directive.starts_with("skip") || directive.starts_with("todo") => Outcome::Skipped,
        "ok" => Outcome::Passed,
        _ => Outcome::Failed,
    };
    Some((name, outcome))
}
