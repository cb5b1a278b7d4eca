//! What `cargo test` prints.
//!
//! A test's own output can land anywhere in the list of tests: before a test's name, between the
//! name and its `ok`, or on a line that looks like cargo's. So a test whose end was not seen is
//! settled by the list of failures, which the binary prints once all its tests have ended.

use std::collections::HashSet;

use super::{Outcome, TestResult};

/// The test binary whose output is being read.
#[derive(Default)]
struct Binary<'a> {
    unit: &'a str,
    package: &'a str,
    part: Part,
    /// Each test, with its outcome if that was seen.
    tests: Vec<(&'a str, Option<Outcome>)>,
    /// The indented names that came after the list of tests.
    listed_as_failed: Vec<&'a str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Outside,
    Tests,
    Failures,
    Successes,
}

pub(super) fn read(output: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut binary = Binary::default();
    let mut is_failure_told = false;
    for line in output.lines() {
        let is_outside = binary.part == Part::Outside;
        if is_outside && let Some(next) = Binary::announced_by(line, &binary) {
            binary = next;
            is_failure_told = false;
        } else if is_outside && line.starts_with("running ") && line.contains(" test") {
            binary.part = Part::Tests;
        } else if !is_outside && line.starts_with("test result: ") {
            is_failure_told = line.contains("FAILED");
            results.extend(binary.take_results(true));
        } else if line.contains("error: test failed, to rerun") && !is_failure_told {
            // The binary died, or it has no list of tests at all.
            results.extend(binary.take_results(false));
            results.push(binary.result("", Outcome::Crashed));
        } else {
            binary.read_line(line);
        }
    }
    results.extend(binary.take_results(false));
    results
}

/// A doctest's name ends in its line, which changes with every edit above it.
pub(super) fn without_line(name: &str) -> &str {
    let doctest = name.rsplit_once(" (line ").filter(|(item, _)| item.contains(".rs - "));
    doctest.map_or(name, |(item, _)| item)
}

impl<'a> Binary<'a> {
    /// Reads a line such as `Running unittests src/lib.rs (target/debug/deps/shop-1a2b)`.
    fn announced_by(line: &'a str, last: &Self) -> Option<Self> {
        let line = line.trim_start();
        if let Some(package) = line.strip_prefix("Doc-tests ") {
            return Some(Self { unit: "doc", package, ..Self::default() });
        }
        let rest = line.strip_prefix("Running ")?.trim_start_matches("unittests ");
        let Some((unit, path)) = rest.split_once(" (") else {
            // `cargo test -v` names the binary's path alone.
            return Some(Self { unit: last.unit, package: last.package, ..Self::default() });
        };
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let package = file.rsplit_once('-').map_or("", |(name, _)| name);
        Some(Self { unit, package, ..Self::default() })
    }

    fn read_line(&mut self, line: &'a str) {
        match (self.part, line) {
            (Part::Outside, _) => {}
            (_, "failures:") => {
                self.part = Part::Failures;
                self.listed_as_failed.clear();
            }
            (_, "successes:") => self.part = Part::Successes,
            (Part::Failures, _) => self.listed_as_failed.extend(line.strip_prefix("    ")),
            (Part::Successes, _) => {}
            (Part::Tests, _) => self.read_test(line),
        }
    }

    fn read_test(&mut self, line: &'a str) {
        let named = line.split_once(" ... ").and_then(|(before, end)| {
            let name =
                before.strip_prefix("test ").or(before.rsplit_once("test ").map(|it| it.1))?;
            let suffixes = [" - should panic", " - compile fail", " - compile"];
            Some((suffixes.iter().fold(name, |name, it| name.trim_end_matches(it)), end))
        });
        self.tests.extend(named.map(|(name, _)| (name, None)));
        let outcome = match named.map_or(line, |(_, end)| end) {
            "ok" => Outcome::Passed,
            "FAILED" => Outcome::Failed,
            end if named.is_some() && end.starts_with("ignored") => Outcome::Skipped,
            _ => return,
        };
        if let Some((_, last)) = self.tests.last_mut() {
            last.get_or_insert(outcome);
        }
    }

    /// `has_ended` says that the binary printed its summary, so that its list of failures is whole.
    fn take_results(&mut self, has_ended: bool) -> Vec<TestResult> {
        self.part = Part::Outside;
        let failed: HashSet<_> = self.listed_as_failed.drain(..).collect();
        let settle = |(name, seen): (&str, Option<Outcome>)| {
            let outcome = match seen {
                _ if failed.contains(name) => Outcome::Failed,
                None if has_ended => Outcome::Passed,
                _ => seen?,
            };
            Some(self.result(name, outcome))
        };
        let results = self.tests.iter().copied().filter_map(settle).collect();
        self.tests.clear();
        results
    }

    fn result(&self, name: &str, outcome: Outcome) -> TestResult {
        let path = name.split("::").filter(|part| !part.is_empty());
        TestResult { package: self.package.to_owned(), ..TestResult::new(path, self.unit, outcome) }
    }
}
