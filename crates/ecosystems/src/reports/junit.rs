//! JUnit XML, as many test runners write it.

use pitcrew_agent_core::RepoPath;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Malformed, Outcome, TestResult};

const MAX_DEPTH: usize = 64;
const MAX_NAME_BYTES: usize = 4096;

/// Whether the XML that starts with `head` means to be a JUnit report.
pub fn is_junit(head: &str) -> bool {
    let root = head.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!']));
    root.is_some_and(|tag| tag.starts_with("testsuite"))
}

/// The results in a JUnit XML report.
pub fn junit(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    // For each open element, the name of the suite that it is, if it is one.
    let mut open = Vec::<Option<String>>::new();
    let mut results = Vec::new();
    let mut is_whole = false;
    let mut case: Option<TestResult> = None;
    let mut is_pytest = false;
    loop {
        match reader.read_event().map_err(malformed)? {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(malformed(format!("it is nested over {MAX_DEPTH} deep")));
            }
            Event::Start(tag) => {
                let is_suite = tag.name().as_ref() == "testsuite";
                let suite = attribute(&tag, "name")?.filter(|_| is_suite);
                is_pytest |= suite.as_deref() == Some("pytest");
                open.push(suite.filter(|name| name != "pytest"));
                match (tag.name().as_ref(), &mut case) {
                    ("testcase", _) => case = Some(test_case(&tag, &open)?),
                    ("error" | "failure", Some(case)) => fail(case, &tag)?,
                    ("flakyFailure" | "flakyError", Some(case)) => case.is_retried = true,
                    ("skipped", Some(case)) if case.outcome == Outcome::Passed => {
                        case.outcome = Outcome::Skipped
                    }
                    _ => {}
                }
            }
            Event::End(tag) => {
                open.pop();
                results.extend(case.take_if(|_| tag.name().as_ref() == "testcase"));
                is_whole = open.is_empty();
            }
            Event::Eof if is_whole && open.is_empty() => {
                return Ok(if is_pytest { last_tries(results) } else { results });
            }
            Event::Eof => return Err(malformed("it is cut short")),
            _ => {}
        }
    }
}

/// pytest-rerunfailures writes each failed try as a case that looks passed, before the last try.
fn last_tries(mut results: Vec<TestResult>) -> Vec<TestResult> {
    results.dedup_by(|later, earlier| {
        let is_retry = earlier.outcome == Outcome::Passed && later.is_same_test(earlier);
        if is_retry {
            earlier.outcome = later.outcome;
            earlier.is_retried = true;
        }
        is_retry
    });
    results
}

fn test_case(tag: &BytesStart<'_>, suites: &[Option<String>]) -> Result<TestResult, Malformed> {
    let name = attribute(tag, "name")?.ok_or_else(|| malformed("a test has no name"))?;
    let unit = attribute(tag, "classname")?.unwrap_or_default();
    let is_class = |part: &&str| part.starts_with(char::is_uppercase);
    let classes = unit.split('.').filter(|part| is_class(part) && !unit.contains([' ', '/']));
    let (name, parameters) = match name.find(['[', '(']) {
        Some(at) if at > 0 && !name[..at].contains(' ') && name.ends_with([']', ')']) => {
            name.split_at(at)
        }
        _ => (name.as_str(), ""),
    };
    let own = name.split(" > ").chain([parameters]).filter(|part| !["", "()"].contains(part));
    let path = suites
        .iter()
        .flatten()
        .map(String::as_str)
        .filter(|suite| *suite != unit)
        .chain(classes)
        .chain(own);
    let has_run =
        !matches!(attribute(tag, "status")?.as_deref(), Some("notrun" | "skipped" | "disabled"));
    let outcome = if has_run { Outcome::Passed } else { Outcome::Skipped };
    Ok(TestResult { file: attribute(tag, "file")?, ..TestResult::new(path, &unit, outcome) })
}

/// pytest and Node tell of a file that did not load as of a test.
fn fail(case: &mut TestResult, tag: &BytesStart<'_>) -> Result<(), Malformed> {
    let is_file = |name: &&String| {
        std::path::Path::new(name).is_absolute()
            && RepoPath::new(name.trim_start_matches('/')).is_some_and(|it| it.is_source())
    };
    *case = match case.path.last().filter(is_file) {
        Some(file) => TestResult::not_loaded(Some(file.clone()), ""),
        None if attribute(tag, "message")?.is_some_and(|it| it == "collection failure") => {
            TestResult::not_loaded(case.file.take(), &case.name())
        }
        None => TestResult { outcome: Outcome::Failed, ..case.clone() },
    };
    Ok(())
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>, Malformed> {
    let found = tag.try_get_attribute(name).map_err(malformed)?;
    let text = found
        .map(|it| it.normalized_value(quick_xml::XmlVersion::Implicit1_0).map_err(malformed))
        .transpose()?;
    Ok(text.map(|text| text[..text.floor_char_boundary(MAX_NAME_BYTES)].to_owned()))
}

fn malformed(cause: impl ToString) -> Malformed {
    Malformed(cause.to_string())
}
