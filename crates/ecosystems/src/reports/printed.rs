//! Runners whose report is what they print.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{TestResult, go, libtest, nextest, tap, unittest};
use crate::regex;

const FORMATS: &[fn(&str) -> Vec<TestResult>] =
    &[nextest::read, libtest::read, go::read, unittest::read, tap::read];

/// The results in the output of `cargo test`, cargo-nextest, `go test -v`, `unittest -v` or a TAP producer.
pub fn printed(output: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    for (task, output) in by_task(output) {
        for mut result in FORMATS.iter().flat_map(|read| read(&output)) {
            if result.package.is_empty() {
                task.clone_into(&mut result.package);
            }
            results.push(result);
        }
    }
    results
}

/// Takes apart the output of tasks that ran side by side. `pnpm -r` and Turborepo announce each
/// task, and then put its name before every line. All other lines go under the empty name.
fn by_task(output: &str) -> BTreeMap<&str, String> {
    static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^(?:([!-~]+ [\w:.-]+)\$ |([!-~]+:[\w.-]+): cache (?:miss|bypass|hit))")
    });
    let mut tasks = BTreeMap::from([("", String::new())]);
    for line in output.lines() {
        if let Some(announced) = ANNOUNCEMENT.captures(line) {
            tasks.entry(announced.extract::<1>().1[0]).or_default();
        }
        let named = line.split_once(": ").filter(|(task, _)| tasks.contains_key(task));
        let (task, rest) = named.unwrap_or(("", line));
        tasks.entry(task).or_default().extend([rest, "\n"]);
    }
    tasks
}
