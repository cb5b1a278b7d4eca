//! What `go test -v` and `go test -json` print.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Outcome, TestResult};

/// One line of `go test -json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    package: String,
    output: String,
}

pub(super) fn read(output: &str) -> Vec<TestResult> {
    // The events of packages that are tested side by side are mixed, and their text is not.
    let mut packages = BTreeMap::<String, String>::new();
    let events = output.lines().filter(|line| line.starts_with("{\"Time\""));
    for event in events.filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
        *packages.entry(event.package).or_default() += &event.output;
    }
    packages.values().map(String::as_str).chain([output]).flat_map(read_text).collect()
}

/// A package is named only after its tests.
fn read_text(output: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut tests = Vec::<TestResult>::new();
    let mut has_panicked = false;
    for line in output.lines().filter(|line| !line.starts_with('{')) {
        has_panicked |= line.starts_with("panic: ") || line.starts_with("fatal error: ");
        tests.extend(test(line));
        let summary = line.strip_prefix("ok  \t").or(line.strip_prefix("FAIL\t"));
        let Some(package) = summary.and_then(|rest| rest.split_whitespace().next()) else {
            continue;
        };
        let is_explained = !has_panicked && tests.iter().any(TestResult::is_failure);
        if line.ends_with(" failed]") {
            tests.push(TestResult::not_loaded(None, package));
        } else if line.starts_with("FAIL") && !is_explained {
            tests.push(TestResult::crashed(package));
        }
        results.extend(tests.drain(..).map(|it| TestResult { unit: package.to_owned(), ..it }));
        has_panicked = false;
    }
    results.extend(tests);
    results
}

/// Reads a line such as `--- PASS: TestTotal/empty (0.00s)`, which may follow a test's own output.
fn test(line: &str) -> Option<TestResult> {
    let (status, rest) = line.rsplit_once("--- ")?.1.split_once(": ")?;
    let outcome = match status {
        "PASS" => Outcome::Passed,
        "FAIL" => Outcome::Failed,
        "SKIP" => Outcome::Skipped,
        _ => return None,
    };
    let name = rest.split(' ').next().unwrap_or(rest);
    Some(TestResult::new(name.split('/'), "", outcome))
}
