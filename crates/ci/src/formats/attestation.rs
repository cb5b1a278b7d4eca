//! An in-toto Statement with the standard predicate for test results.
//!
//! It is one statement on one line, so the file is both a JSON document and JSON Lines.

use serde_json::json;

use super::identity::{Names, full_name};
use crate::report::{CaseOutcome, Level, Report, plain};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "https://in-toto.io/attestation/test-result/v0.1";
/// JSON allows these in a string, but some readers of lines end a line at them.
const OTHER_LINE_ENDS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

pub(super) fn render(report: &Report) -> String {
    let mut digest = json!({"gitTree": report.tree});
    if let Some(commit) = &report.commit {
        digest["gitCommit"] = json!(commit);
    }
    // The predicate has no field for the states of tests and criteria, so they annotate the subject.
    let subject =
        json!({"name": "head", "digest": digest, "annotations": {"pitcrew": report.details}});
    // The base holds the settings and the commands that the change was judged by.
    let configuration = json!({
        "name": "base",
        "digest": {"gitCommit": report.base_commit},
        "annotations": {"pitcrewVersion": env!("CARGO_PKG_VERSION")},
    });
    let lists = Lists::of(report);
    let statement = json!({
        "_type": STATEMENT_TYPE,
        "subject": [subject],
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            "result": result(report),
            "configuration": [configuration],
            "passedTests": lists.passed,
            "warnedTests": lists.warned,
            "failedTests": lists.failed,
        },
    });
    OTHER_LINE_ENDS.iter().fold(statement.to_string(), |text, &end| {
        text.replace(end, &format!("\\u{:04x}", u32::from(end)))
    })
}

/// A change that passes only because of a waiver is not said to have passed cleanly.
fn result(report: &Report) -> &'static str {
    match report.is_passed {
        false => "FAILED",
        true if report.entries.iter().any(|entry| entry.level == Level::Waived) => "WARNED",
        true => "PASSED",
    }
}

/// The names of the cases and the entries, by their results.
#[derive(Default)]
struct Lists {
    passed: Vec<String>,
    warned: Vec<String>,
    failed: Vec<String>,
}

impl Lists {
    fn of(report: &Report) -> Self {
        let mut lists = Self::default();
        let mut names = Names::default();
        for case in &report.cases {
            let list = match case.outcome {
                CaseOutcome::Passed => &mut lists.passed,
                CaseOutcome::Failed if !report.is_passed => &mut lists.failed,
                CaseOutcome::Failed | CaseOutcome::Skipped => &mut lists.warned,
            };
            list.push(names.unique(format!("{}: {}", case.group.name(), full_name(case))));
        }
        for entry in &report.entries {
            let (list, kind) = match entry.level {
                Level::Blocking => (&mut lists.failed, "finding"),
                Level::Doubt => (&mut lists.warned, "doubt"),
                Level::Waived => (&mut lists.warned, "waived"),
                Level::Note => continue,
            };
            list.push(names.unique(format!("{kind}: {}", plain(&entry.rule))));
        }
        lists
    }
}
