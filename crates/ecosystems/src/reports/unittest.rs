//! What `unittest -v` prints.

use super::{Outcome, TestResult};

/// A docstring comes on a line between the name and the end.
pub(super) fn read(output: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut open = None;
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
