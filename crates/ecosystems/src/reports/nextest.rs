//! What cargo-nextest prints.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Outcome, TestResult};
use crate::regex;

/// A line such as `TRY 2 PASS [   0.004s] (1/3) shop::total adds`.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^\s*((?:TRY [0-9]+ )?)([A-Z][A-Z0-9 +/-]*)\s\[[ 0-9.s]*\]\s(?:\([^)]*\)\s)?([!-~]+)\s+([!-~]+)$",
    )
});

pub(super) fn read(output: &str) -> Vec<TestResult> {
    let mut results = Vec::<TestResult>::new();
    for run in output.split("Nextest run ID").skip(1) {
        let mut positions = HashMap::new();
        // The summary repeats the failures.
        for line in run.lines().take_while(|line| !line.trim_start().starts_with("Summary [")) {
            let Some(found) = LINE.captures(line) else { continue };
            let (_, [attempt, status, binary, name]) = found.extract();
            let Some(outcome) = outcome(status) else { continue };
            let result = TestResult {
                package: binary.split(':').next().unwrap_or(binary).to_owned(),
                is_retried: !["", "TRY 1 "].contains(&attempt),
                ..TestResult::new(name.split("::"), &unit(binary), outcome)
            };
            // A test's last try is its result.
            match *positions.entry((binary, name)).or_insert(results.len()) {
                at if at < results.len() => results[at] = result,
                _ => results.push(result),
            }
        }
    }
    results
}

/// Any status that is not known to be harmless is a failure, as are `FL+LK` and `XFAIL`.
fn outcome(status: &str) -> Option<Outcome> {
    let is_progress = ["START", "SLOW", "RETRY", "DELAY", "TERMINATING", "TRMNTG", "SETUP"];
    match status {
        "PASS" | "LEAK" | "TIMEOUT-PASS" | "TMPASS" | "SLOW + LEAK" => Some(Outcome::Passed),
        "SKIP" => Some(Outcome::Skipped),
        _ if is_progress.iter().any(|it| status.starts_with(it)) => None,
        _ => Some(Outcome::Failed),
    }
}

/// The target's usual path, which is what `cargo test` would print.
fn unit(binary: &str) -> String {
    match binary.split_once("::") {
        None => "src/lib.rs".to_owned(),
        Some((_, target)) if target.contains('/') => format!("src/{target}.rs"),
        Some((_, target)) => format!("tests/{target}.rs"),
    }
}
