//! The JSON report of Jest and Vitest.

use serde::Deserialize;

use super::{Malformed, Outcome, TestResult};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
}

/// The results in Jest's JSON report, which Vitest writes too.
pub fn jest(json: &str) -> Result<Vec<TestResult>, Malformed> {
    let report: Report =
        serde_json::from_str(json).map_err(|cause| Malformed(cause.to_string()))?;
    let mut results = Vec::new();
    for File { name, status, assertion_results } in report.test_results {
        if status == "failed" && assertion_results.is_empty() {
            results.push(TestResult::not_loaded(Some(name.clone()), ""));
        }
        results.extend(assertion_results.into_iter().map(|test| {
            let outcome = match test.status.as_str() {
                "passed" => Outcome::Passed,
                "failed" => Outcome::Failed,
                _ => Outcome::Skipped,
            };
            let path =
                test.ancestor_titles.into_iter().filter(|it| !it.is_empty()).chain([test.title]);
            TestResult { file: Some(name.clone()), ..TestResult::new(path, "", outcome) }
        }));
    }
    Ok(results)
}
