//! The format that the probe's own scripts write: one JSON object for each test, on a line.

use serde::Deserialize;

use super::{Malformed, Outcome, TestResult};

#[derive(Deserialize)]
struct Line {
    file: Option<String>,
    path: Vec<String>,
    outcome: Outcome,
    #[serde(default)]
    unit: String,
    #[serde(default)]
    is_retried: bool,
}

pub(crate) fn lines(text: &str) -> Result<Vec<TestResult>, Malformed> {
    let read = |line: serde_json::Result<Line>| {
        let Line { file, path, outcome, unit, is_retried } =
            line.map_err(|cause| Malformed(cause.to_string()))?;
        Ok(TestResult { file, is_retried, ..TestResult::new(path, &unit, outcome) })
    };
    serde_json::Deserializer::from_str(text).into_iter().map(read).collect()
}
