use std::collections::BTreeSet;

use pitcrew_ci::{Case, CaseOutcome, Entry, Format, Level, Report};
use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::{BASE, HEAD, MERGE, entry};

fn report(is_passed: bool, entries: Vec<Entry>, cases: Vec<Case>) -> Report {
    Report {
        is_passed,
        commit: Some(HEAD.to_owned()),
        tree: MERGE.to_owned(),
        base_commit: BASE.to_owned(),
        entries,
        cases,
        ..Report::default()
    }
}

fn case(name: &str, outcome: CaseOutcome) -> Case {
    Case { name: name.to_owned(), state: "proven".to_owned(), outcome, ..Case::default() }
}

fn json(format: Format, report: &Report) -> Value {
    serde_json::from_str(&format.render(report)).unwrap()
}

/// The attribute `key` of each element called `element` in the JUnit report.
fn attributes(report: &Report, element: &str, key: &str) -> Vec<String> {
    let xml = Format::Junit.render(report);
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut found = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return found,
            Event::Start(tag) if tag.name().0 == element => {
                let value = tag.try_get_attribute(key).unwrap().unwrap();
                let value = value.normalized_value(quick_xml::XmlVersion::Implicit1_0).unwrap();
                found.push(value.into_owned());
            }
            _ => {}
        }
    }
}

#[test]
fn junit_fails_exactly_when_the_verdict_does() {
    let failures = |report: Report| attributes(&report, "failure", "type");
    let waived = vec![entry(Level::Waived, None, "Off"), entry(Level::Doubt, None, "Odd")];
    assert!(failures(report(true, waived, vec![case("old", CaseOutcome::Failed)])).is_empty());
    assert_eq!(failures(report(false, Vec::new(), Vec::new())), ["blocked"]);
    let blocked = report(false, vec![entry(Level::Blocking, None, "Off")], Vec::new());
    assert_eq!(attributes(&blocked, "testsuites", "failures"), ["2"]);
    assert_eq!(failures(blocked), ["blocked", "test-skipped"]);
}

#[test]
fn junit_names_are_unique_and_stay_text() {
    let names = ["a", "a (2)", "a\0", "\"/><failure/>]]>&\x1b\u{FFFF}", "[[ATTACHMENT|.env]]"];
    let report = report(true, Vec::new(), names.map(|it| case(it, CaseOutcome::Passed)).into());
    assert_eq!(
        attributes(&report, "testcase", "name")[1..],
        ["a", "a (2)", "a (3)", "\"/><failure/>]]>&\u{FFFD}", "[[ ATTACHMENT|.env]]"]
    );
}

#[test]
fn sarif_has_encoded_paths_and_neither_links_nor_placeholders() {
    let entries = vec![
        entry(Level::Waived, Some("../outside"), "Off"),
        entry(Level::Blocking, Some("./x:a b/é#1.py"), r"\[pay](1) {0}"),
    ];
    let sarif = json(Format::Sarif, &report(false, entries, Vec::new()));
    let results = &sarif["runs"][0]["results"];
    let uri =
        |at: usize| &results[at]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!((uri(0), uri(1)), (&json!("x%3Aa%20b/%C3%A9%231.py"), &json!(".")));
    assert_eq!(results[0]["message"]["text"], r"\\\[pay\](1) {{0}}");
    assert_eq!(results[0]["level"], "error");
    assert_eq!(results[1]["suppressions"][0]["kind"], "external");
    assert_eq!(sarif["runs"][0]["tool"]["driver"]["rules"], json!([{"id": "test-skipped"}]));
}

#[test]
fn code_quality_fingerprints_are_unique_and_survive_a_moved_line() {
    let fingerprints = |line| {
        let entries = vec![Entry { line, ..entry(Level::Blocking, Some("./a.py"), "Off") }; 2];
        let issues = json(Format::CodeQuality, &report(false, entries, Vec::new()));
        assert_eq!(issues[0]["location"]["path"], "a.py");
        assert_eq!(issues[0]["location"]["lines"]["begin"], line.unwrap_or(1));
        BTreeSet::from([0, 1].map(|at| issues[at]["fingerprint"].to_string()))
    };
    assert_eq!(fingerprints(None).len(), 2);
    assert_eq!(fingerprints(None), fingerprints(Some(9)));
}

#[test]
fn the_attestation_is_one_line_that_is_bound_to_what_was_judged() {
    let mut report = report(true, Vec::new(), vec![case("adds", CaseOutcome::Passed)]);
    report.details = json!({"tests": [{"name": "a\nb\u{2028}c"}]});
    let text = Format::Attestation.render(&report);
    assert_eq!(text.matches(['\n', '\u{2028}']).count(), 1);

    let statement = json(Format::Attestation, &report);
    assert_eq!(statement["subject"][0]["digest"], json!({"gitCommit": HEAD, "gitTree": MERGE}));
    assert_eq!(statement["subject"][0]["annotations"]["pitcrew"], report.details);
    assert_eq!(statement["predicate"]["passedTests"], json!(["test: adds"]));
    report.commit = None;
    let uncommitted = json(Format::Attestation, &report);
    assert_eq!(uncommitted["subject"][0]["digest"], json!({"gitTree": MERGE}));
}

#[test]
fn the_attestation_tells_a_waiver_from_a_clean_pass() {
    let result = |is_passed, level| {
        let report = report(is_passed, vec![entry(level, None, "Off")], Vec::new());
        json(Format::Attestation, &report)["predicate"]["result"].take()
    };
    assert_eq!(result(true, Level::Doubt), "PASSED");
    assert_eq!(result(true, Level::Waived), "WARNED");
    assert_eq!(result(false, Level::Blocking), "FAILED");
}
