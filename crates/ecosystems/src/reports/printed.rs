//! Reads the results that test runners print among their other output.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{FORMATS, Format, TestResult};
use crate::regex;

/// The results in the output of `cargo test`, cargo-nextest, `go test -v`, `unittest -v` or a TAP producer.
pub fn printed(output: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    for (task, output) in by_task(output) {
        let read = |format: &Format| match format {
            Format::Printed(read) => read(&output),
            Format::ProbeFile { .. } => Vec::new(),
        };
        for mut result in FORMATS.iter().flat_map(read) {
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
