//! The events of `node --test`.

use serde::Deserialize;
use serde_json::Value;

use super::{Malformed, Outcome, TestResult};

const MAX_NESTING: usize = 64;

#[derive(Deserialize)]
struct Event {
    event: String,
    name: String,
    nesting: usize,
    file: Option<String>,
    #[serde(default)]
    kind: Value,
    #[serde(default)]
    skip: Value,
    #[serde(default)]
    todo: Value,
    #[serde(default, rename = "expectFailure")]
    expects_failure: Value,
    /// Why it failed.
    cause: Option<String>,
}

/// The results in the events of `node --test`, one JSON object to a line. Its JUnit report names no files.
pub fn node(events: &str) -> Result<Vec<TestResult>, Malformed> {
    let mut open = Vec::<String>::new();
    let mut results = Vec::new();
    for event in serde_json::Deserializer::from_str(events).into_iter() {
        let Event { event, name, nesting, file, kind, skip, todo, expects_failure, cause } =
            event.map_err(|cause| Malformed(cause.to_string()))?;
        open.truncate(nesting.min(MAX_NESTING));
        let is_file = nesting == 0
            && file.as_ref().is_some_and(|file| file.ends_with(&name) && name.contains('.'));
        open.push(name);
        let outcome = match event.as_str() {
            // A suite counts only when it fails by itself, as when one of its hooks throws.
            _ if kind == "suite" && cause.as_ref().is_none_or(|it| it == "subtestsFailed") => {
                continue;
            }
            "test:fail" if is_file => Outcome::NotLoaded,
            "test:pass" | "test:fail" if !skip.is_null() || !todo.is_null() => Outcome::Skipped,
            // It passes because its assertion fails, which shows nothing.
            "test:pass" if !expects_failure.is_null() && expects_failure != false => {
                Outcome::Skipped
            }
            "test:pass" if !is_file => Outcome::Passed,
            "test:fail" => Outcome::Failed,
            _ => continue,
        };
        results.push(TestResult {
            file,
            ..TestResult::new(open.iter().filter(|_| !is_file), "", outcome)
        });
    }
    Ok(results)
}
