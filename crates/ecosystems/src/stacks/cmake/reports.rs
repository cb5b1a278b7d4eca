//! The results of a run of CTest. One of its tests is a program, which may hold many test cases.

use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::Event;
use regex::Regex;

use crate::reports::junit::{self, Case, attribute};
use crate::reports::{Malformed, Outcome, TestResult};

/// Reads CTest's JUnit XML. A result's unit is the name that CTest knows it by.
pub(super) fn ctest(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    junit::read(xml, |case, _| {
        let mut results = in_google_test_output(&case);
        results.extend(case.output.lines().filter_map(|line| in_unity_line(line, &case)));
        let is_explained = !results.is_empty()
            && (case.outcome != Outcome::Failed || results.iter().any(TestResult::is_failure));
        results.extend((!is_explained).then(|| of_whole_program(&case)));
        results
    })
}

fn of_whole_program(case: &Case<'_>) -> TestResult {
    match case.outcome {
        Outcome::Skipped if case.message.starts_with("Unable to find") => {
            TestResult::not_loaded(None, &case.name)
        }
        // A disabled test of GoogleTest has printed nothing.
        Outcome::Skipped if !case.name.contains(' ') => google_test(&case.name, case, case.outcome),
        _ => case.result([as_declared(&case.name)], &case.name),
    }
}

fn in_google_test_output(case: &Case<'_>) -> Vec<TestResult> {
    const ENDINGS: [(&str, Outcome); 3] = [
        ("[       OK ] ", Outcome::Passed),
        ("[  SKIPPED ] ", Outcome::Skipped),
        ("[  FAILED  ] ", Outcome::Failed),
    ];
    let of_test = |output: &str| {
        let name = output.lines().next()?.trim_end();
        let ending = ENDINGS.iter().find(|(sign, _)| output.contains(&format!("{sign}{name}")));
        // A test with no ending has taken the program down, unless that ended well.
        let unfinished = (case.outcome == Outcome::Failed).then_some(Outcome::Failed);
        Some(google_test(name, case, ending.map(|(_, outcome)| *outcome).or(unfinished)?))
    };
    case.output.split("[ RUN      ] ").skip(1).filter_map(of_test).collect()
}

/// Unity prints `FILE:LINE:NAME:PASS` for each test. The program is taken for its suite.
fn in_unity_line(line: &str, case: &Case<'_>) -> Option<TestResult> {
    static RESULT: LazyLock<Regex> =
        LazyLock::new(|| crate::regex(r"\.c(?:c|pp)?:[0-9]+:(\w+):(PASS|FAIL|IGNORE)\b"));
    let (_, [name, word]) = RESULT.captures(line)?.extract();
    let outcome = match word {
        "PASS" => Outcome::Passed,
        "FAIL" => Outcome::Failed,
        _ => Outcome::Skipped,
    };
    Some(TestResult { outcome, ..case.result([&case.name, name], &case.name) })
}

/// The result of a test such as `Cart.Adds`, `Prices/Cart.Adds/0` or, with a type, `Cart/0.Adds`.
fn google_test(full_name: &str, case: &Case<'_>, outcome: Outcome) -> TestResult {
    let (suite, test) = full_name.split_once('.').unwrap_or(("", full_name));
    let is_number = |part: &&str| part.parse::<usize>().is_ok();
    let suite = suite.rsplit('/').find(|part| !is_number(part)).unwrap_or_default();
    let test = test.split('/').next().unwrap_or(test);
    let row = if full_name.contains('/') { format!("[{full_name}]") } else { String::new() };
    TestResult { outcome, ..case.result([suite, test, &row], &case.name) }
}

/// Catch2 puts a word before the title of a `SCENARIO`.
fn as_declared(name: &str) -> &str {
    name.trim_start_matches("Scenario: ")
}

/// Reads Catch2's own XML. Before each report, the probe has put `<CTest name="…"/>`.
pub(super) fn catch2(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    let mut reader = Reader::from_str(xml);
    let mut unit = String::new();
    let mut results = Vec::new();
    loop {
        let tag = match reader.read_event().map_err(Malformed::new)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(results),
            _ => continue,
        };
        let text = |name| attribute(&tag, name).map(Option::unwrap_or_default);
        match (tag.name().as_ref(), results.last_mut()) {
            ("CTest", _) => unit = text("name")?,
            ("TestCase", _) => {
                let result = TestResult::new([as_declared(&text("name")?)], &unit, Outcome::Failed);
                results.push(TestResult { file: attribute(&tag, "filename")?, ..result });
            }
            ("OverallResult", Some(last)) if text("success")? == "true" => {
                let has_run = ["", "0"].contains(&text("skips")?.as_str());
                last.outcome = if has_run { Outcome::Passed } else { Outcome::Skipped };
            }
            _ => {}
        }
    }
}
