//! Runners whose report is what they print.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Outcome, TestResult};
use crate::regex;

/// The results in the output of `cargo test`, cargo-nextest, `go test -v`, `unittest -v` or a TAP producer.
pub fn printed(output: &str) -> Vec<TestResult> {
    let readers = [nextest, libtest, go, unittest, tap];
    readers.iter().flat_map(|read| read(output)).collect()
}

fn libtest(output: &str) -> Vec<TestResult> {
    let (mut results, mut unit, mut is_listing, mut name) = (Vec::new(), "", false, None);
    let mut package = "";
    for line in output.lines() {
        if let Some(binary) = line.trim_start().strip_prefix("Running ").filter(|_| !is_listing) {
            unit = binary.trim_start_matches("unittests ").split(" (").next().unwrap_or(binary);
            package = binary
                .rsplit(['/', '\\'])
                .next()
                .and_then(|file| file.rsplit_once('-'))
                .map_or("", |(name, _)| name);
        } else if line.trim_start().starts_with("Doc-tests ") {
            unit = "doc";
        } else if line.starts_with("running ") && line.contains(" test") {
            is_listing = true;
        } else if is_listing && line.contains("error: test failed") {
            results.push(TestResult::new([""; 0], unit, Outcome::Crashed));
            is_listing = false;
        } else if line == "failures:"
            || line == "successes:"
            || line.starts_with("test result: ")
            || line.starts_with("error: ")
        {
            (is_listing, name) = (false, None);
        } else if is_listing {
            // What a test's child prints may come between its name and its end.
            let named = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... "));
            name = named.map(|(name, _)| name.trim_end_matches(" - should panic")).or(name);
            let outcome = match named.map_or(line, |(_, end)| end) {
                "ok" => Outcome::Passed,
                "FAILED" => Outcome::Failed,
                end if end.starts_with("ignored") => Outcome::Skipped,
                _ => continue,
            };
            results.extend(name.take().map(|name| TestResult {
                package: package.to_owned(),
                ..TestResult::new(name.split("::"), unit, outcome)
            }));
        }
    }
    results
}

fn nextest(output: &str) -> Vec<TestResult> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^\s+(?:TRY [0-9]+ )?(PASS|LEAK|FAIL|SKIP|TIMEOUT|ABORT|SIG[A-Z]+)\s\[[ 0-9.s]*\]\s(?:\([^)]*\)\s)?([!-~]+)\s([!-~]+)$",
        )
    });
    let Some((_, run)) = output.split_once("Nextest run ID") else { return Vec::new() };
    let result = |line: &str| {
        let (_, [status, binary, name]) = LINE.captures(line)?.extract();
        let outcome = match status {
            "PASS" | "LEAK" => Outcome::Passed,
            "SKIP" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        let unit = match binary.split_once("::") {
            None => "src/lib.rs".to_owned(),
            Some((_, target)) if target.contains('/') => format!("src/{target}.rs"),
            Some((_, target)) => format!("tests/{target}.rs"),
        };
        Some(TestResult {
            package: binary.split(':').next()?.to_owned(),
            ..TestResult::new(name.split("::"), &unit, outcome)
        })
    };
    // The summary repeats the failures.
    run.lines()
        .take_while(|line| !line.trim_start().starts_with("Summary ["))
        .filter_map(result)
        .collect()
}

/// The package is named after its tests.
fn go(output: &str) -> Vec<TestResult> {
    let unwrapped = |line: &str| {
        let event: Value =
            serde_json::from_str(line.starts_with("{\"Time\"").then_some(line)?).ok()?;
        event["Output"].as_str().map(str::to_owned)
    };
    let (mut results, mut first) = (Vec::<TestResult>::new(), 0);
    for line in output.lines() {
        let unwrapped = unwrapped(line);
        let line = unwrapped.as_deref().unwrap_or(line).trim();
        let ended = line.strip_prefix("--- ").and_then(|rest| rest.split_once(": "));
        let package = line.strip_prefix("ok  \t").or(line.strip_prefix("FAIL\t"));
        if let Some((status, rest)) = ended {
            let outcome = match status {
                "PASS" => Outcome::Passed,
                "FAIL" => Outcome::Failed,
                "SKIP" => Outcome::Skipped,
                _ => continue,
            };
            results.push(TestResult::new(
                rest.split(' ').next().unwrap_or(rest).split('/'),
                "",
                outcome,
            ));
        } else if let Some(package) = package.and_then(|rest| rest.split_whitespace().next()) {
            results[first..].iter_mut().for_each(|result| package.clone_into(&mut result.unit));
            results
                .extend(line.ends_with(" failed]").then(|| TestResult::not_loaded(None, package)));
            first = results.len();
        }
    }
    results
}

/// A docstring comes on a line between the name and the end.
fn unittest(output: &str) -> Vec<TestResult> {
    let (mut results, mut open) = (Vec::new(), None);
    for line in output.lines() {
        let named =
            line.split_once(" (").and_then(|(name, rest)| Some((name, rest.split_once(')')?.0)));
        open = named
            .filter(|(name, place)| {
                !name.contains(' ') && place.contains('.') && !place.contains(' ')
            })
            .or(open);
        let outcome = match line.rsplit_once(" ... ").map_or(line, |(_, end)| end) {
            "ok" => Outcome::Passed,
            "FAIL" | "ERROR" => Outcome::Failed,
            end if end.starts_with("skipped ") || end == "expected failure" => Outcome::Skipped,
            _ => continue,
        };
        results.extend(open.take().map(|(name, place)| {
            let unit = place.strip_suffix(name).map_or(place, |unit| unit.trim_end_matches('.'));
            match unit.rsplit('.').next() {
                Some("_FailedTest") => TestResult::not_loaded(None, name),
                class => TestResult::new(class.into_iter().chain([name]), unit, outcome),
            }
        }));
    }
    results
}

fn tap(output: &str) -> Vec<TestResult> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*(ok|not ok) [0-9]+ (?:- )?(.+)$"));
    let result = |line: &str| {
        let (_, [status, rest]) = line.contains("ok ").then(|| LINE.captures(line))??.extract();
        let (name, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
        let outcome = match status {
            _ if ["skip", "todo"].iter().any(|it| directive.to_lowercase().starts_with(it)) => {
                Outcome::Skipped
            }
            "ok" => Outcome::Passed,
            _ => Outcome::Failed,
        };
        Some(TestResult::new([name], "", outcome))
    };
    output.lines().filter_map(result).collect()
}
