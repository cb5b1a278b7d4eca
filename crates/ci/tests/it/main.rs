//! The tests of `pitcrew-ci`. `cargo xtask interop ci` holds the formats against their schemas.

#![allow(clippy::unwrap_used)]

mod formats;
mod github;
mod gitlab;

use pitcrew_ci::{CiJob, Entry, Error, Level};

const BASE: &str = "1111111111111111111111111111111111111111";
const HEAD: &str = "2222222222222222222222222222222222222222";
const MERGE: &str = "3333333333333333333333333333333333333333";

/// The job that `variables` describe. Of two with the same name, the later one counts.
fn detect(variables: &[(&str, &str)]) -> Result<Option<CiJob>, Error> {
    pitcrew_ci::detect(&|name| variables.iter().rfind(|it| it.0 == name).map(|it| it.1.to_owned()))
}

fn commits(job: &CiJob) -> [Option<&str>; 3] {
    [&job.base_commit, &job.head_commit, &job.checked_out].map(Option::as_deref)
}

fn entry(level: Level, path: Option<&str>, message: &str) -> Entry {
    Entry {
        level,
        id: "F1".to_owned(),
        rule: "test-skipped".to_owned(),
        message: message.to_owned(),
        remedy: String::new(),
        path: path.map(str::to_owned),
        line: Some(3),
    }
}

#[test]
fn a_machine_that_only_says_ci_is_no_job() {
    assert!(detect(&[("CI", "true"), ("GITHUB_ACTIONS", "false")]).unwrap().is_none());
}
