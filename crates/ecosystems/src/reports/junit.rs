//! JUnit XML, as many test runners write it.

use pitcrew_agent_core::RepoPath;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Malformed, Outcome, TestResult};

const MAX_DEPTH: usize = 64;
const MAX_NAME_BYTES: usize = 4096;

/// One `<testcase>`. Runners agree on little more than the names of its attributes.
pub(crate) struct Case<'a> {
    pub(crate) name: String,
    pub(crate) class: String,
    pub(crate) file: Option<String>,
    pub(crate) outcome: Outcome,
    pub(crate) is_retried: bool,
    /// The type of its failure or error.
    pub(crate) fault_type: String,
    /// The message of its failure, error or skip.
    pub(crate) message: String,
    /// What it printed, still escaped.
    pub(crate) output: &'a str,
}

/// A `<testsuite>` around a case.
pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) file: Option<String>,
}

/// Whether the XML that starts with `head` means to be a JUnit report.
pub fn is_junit(head: &str) -> bool {
    let root = head.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!']));
    root.is_some_and(|tag| tag.starts_with("testsuite"))
}

/// The results in a JUnit XML report.
pub fn junit(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    let mut is_pytest = false;
    let results = read(xml, |case, suites| {
        is_pytest |= suites.iter().any(|suite| suite.name == "pytest");
        vec![of_any_runner(&case, suites)]
    })?;
    Ok(if is_pytest { last_tries(results) } else { results })
}

/// The results that `interpret` makes of each case in `xml`, which may be several reports in a row.
pub(crate) fn read(
    xml: &str,
    mut interpret: impl FnMut(Case<'_>, &[Suite]) -> Vec<TestResult>,
) -> Result<Vec<TestResult>, Malformed> {
    let xml = xml.trim_start_matches('\u{FEFF}');
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    let mut suites = Vec::new();
    let mut results = Vec::new();
    let mut is_whole = false;
    let mut case: Option<Case<'_>> = None;
    loop {
        match reader.read_event().map_err(Malformed::new)? {
            Event::Start(tag) => {
                depth = deeper(depth)?;
                match (tag.name().as_ref(), &mut case) {
                    ("testsuite", _) => suites.push(Suite {
                        name: attribute(&tag, "name")?.unwrap_or_default(),
                        file: attribute(&tag, "file")?,
                    }),
                    ("testcase", _) => case = Some(Case::new(&tag)?),
                    ("system-out", Some(case)) => {
                        let bytes = reader.read_to_end(tag.name()).map_err(Malformed::new)?;
                        case.output =
                            xml.get(bytes.start as usize..bytes.end as usize).unwrap_or_default();
                        depth -= 1;
                    }
                    (_, Some(case)) => case.note(&tag)?,
                    _ => {}
                }
            }
            Event::End(tag) => {
                depth -= 1;
                suites.pop_if(|_| tag.name().as_ref() == "testsuite");
                if let Some(case) = case.take_if(|_| tag.name().as_ref() == "testcase") {
                    results.extend(interpret(case, &suites));
                }
                is_whole = depth == 0;
            }
            Event::Eof if is_whole && depth == 0 => return Ok(results),
            Event::Eof => return Err(Malformed::new("it is cut short")),
            _ => {}
        }
    }
}

/// The depth inside an element that starts at `depth`.
pub(super) fn deeper(depth: usize) -> Result<usize, Malformed> {
    let too_deep = || Malformed::new(format!("it is nested over {MAX_DEPTH} deep"));
    (depth < MAX_DEPTH).then_some(depth + 1).ok_or_else(too_deep)
}

impl Case<'_> {
    fn new(tag: &BytesStart<'_>) -> Result<Self, Malformed> {
        let status = attribute(tag, "status")?;
        let has_run = !matches!(status.as_deref(), Some("notrun" | "skipped" | "disabled"));
        Ok(Self {
            name: attribute(tag, "name")?.ok_or_else(|| Malformed::new("a test has no name"))?,
            class: attribute(tag, "classname")?.unwrap_or_default(),
            file: attribute(tag, "file")?,
            outcome: if has_run { Outcome::Passed } else { Outcome::Skipped },
            is_retried: false,
            fault_type: String::new(),
            message: String::new(),
            output: "",
        })
    }

    /// Takes in what an element inside the case says.
    fn note(&mut self, tag: &BytesStart<'_>) -> Result<(), Malformed> {
        match tag.name().as_ref() {
            "error" | "failure" => self.outcome = Outcome::Failed,
            "skipped" if self.outcome != Outcome::Failed => self.outcome = Outcome::Skipped,
            other => {
                self.is_retried |= ["flakyFailure", "flakyError"].contains(&other);
                return Ok(());
            }
        }
        self.fault_type = attribute(tag, "type")?.unwrap_or_default();
        self.message = attribute(tag, "message")?.unwrap_or_default();
        Ok(())
    }

    /// Its result, under the `path` and the `unit` that the caller has worked out.
    pub(crate) fn result<'p>(
        &self,
        path: impl IntoIterator<Item = &'p str>,
        unit: &str,
    ) -> TestResult {
        let path = path.into_iter().filter(|part| !part.is_empty());
        let result = TestResult::new(path, unit, self.outcome);
        TestResult { file: self.file.clone(), is_retried: self.is_retried, ..result }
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

/// The result of a case whose runner is not known.
fn of_any_runner(case: &Case<'_>, suites: &[Suite]) -> TestResult {
    let Case { name, class, .. } = case;
    let is_class = |part: &&str| part.starts_with(char::is_uppercase);
    let classes = class.split(['.', '$']).filter(|it| is_class(it) && !class.contains([' ', '/']));
    let (name, parameters) = match name.find(['[', '(']) {
        Some(at) if at > 0 && !name[..at].contains(' ') && name.ends_with([']', ')']) => {
            name.split_at(at)
        }
        _ => (name.as_str(), ""),
    };
    let own = name.split(" > ").chain([parameters]).filter(|part| *part != "()");
    let suites = suites.iter().map(|it| it.name.as_str());
    let suites = suites.filter(|suite| suite != class && *suite != "pytest");
    let result = case.result(suites.chain(classes).chain(own), class);

    // pytest and Node tell of a file that did not load as of a test.
    let is_file = |name: &&String| {
        std::path::Path::new(name).is_absolute()
            && RepoPath::new(name.trim_start_matches('/')).is_some_and(|it| it.is_source())
    };
    match result.path.last().filter(is_file) {
        _ if case.outcome != Outcome::Failed => result,
        Some(file) => TestResult::not_loaded(Some(file.clone()), ""),
        None if case.message == "collection failure" => {
            TestResult::not_loaded(case.file.clone(), &result.name())
        }
        None => result,
    }
}

pub(crate) fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>, Malformed> {
    let found = tag.try_get_attribute(name).map_err(Malformed::new)?;
    let text = found
        .map(|it| it.normalized_value(quick_xml::XmlVersion::Implicit1_0).map_err(Malformed::new))
        .transpose()?;
    Ok(text.map(|text| text[..text.floor_char_boundary(MAX_NAME_BYTES)].to_owned()))
}
