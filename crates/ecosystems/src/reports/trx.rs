//! TRX, which `dotnet test` writes for xUnit, NUnit and MSTest.
//!
//! A result has only a display name and the id of its test. The class and the method are in the
//! test's definition, which may come before or after it.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::junit::{attribute, deeper};
use super::{Malformed, Outcome, TestResult};

/// What one `<TestRun>` has said so far.
#[derive(Default)]
struct TestRun {
    rows: Vec<Row>,
    methods: HashMap<String, Method>,
    /// The id of the definition that is being read.
    test_id: String,
    has_failed: bool,
}

struct Row {
    test_id: String,
    display_name: String,
    outcome: Outcome,
}

#[derive(Default)]
struct Method {
    assembly: String,
    class: String,
    name: String,
}

/// The results in a TRX report, or in several in a row. A result's package is its assembly.
pub fn trx(xml: &str) -> Result<Vec<TestResult>, Malformed> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut run = TestRun::default();
    let mut results = None::<Vec<_>>;
    let mut depth = 0;
    loop {
        match reader.read_event().map_err(Malformed::new)? {
            Event::Start(tag) => {
                depth = deeper(depth)?;
                run.note(&tag)?;
            }
            Event::End(_) => {
                depth -= 1;
                if depth == 0 {
                    results.get_or_insert_default().extend(std::mem::take(&mut run).results());
                }
            }
            Event::Eof => {
                return results.filter(|_| depth == 0).ok_or(Malformed::new("it is cut short"));
            }
            _ => {}
        }
    }
}

impl TestRun {
    fn note(&mut self, tag: &BytesStart<'_>) -> Result<(), Malformed> {
        let text = |name| attribute(tag, name).map(Option::unwrap_or_default);
        match tag.name().as_ref() {
            "UnitTestResult" => self.rows.push(Row {
                test_id: text("testId")?,
                display_name: text("testName")?,
                outcome: outcome(&text("outcome")?),
            }),
            // The result before this only sums up the rows of a table, which follow.
            "InnerResults" => _ = self.rows.pop(),
            "UnitTest" => self.test_id = text("id")?,
            "TestMethod" => {
                let file = text("codeBase")?;
                let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
                let method = Method {
                    assembly: file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned(),
                    class: text("className")?,
                    name: text("name")?,
                };
                self.methods.insert(self.test_id.clone(), method);
            }
            "ResultSummary" => self.has_failed = outcome(&text("outcome")?) == Outcome::Failed,
            _ => {}
        }
        Ok(())
    }

    fn results(self) -> Vec<TestResult> {
        let unknown = Method::default();
        let result = |row: &Row| row.result(self.methods.get(&row.test_id).unwrap_or(&unknown));
        let mut results: Vec<_> = self.rows.iter().map(result).collect();
        if self.has_failed && !results.iter().any(TestResult::is_failure) {
            let assembly = self.methods.values().next().unwrap_or(&unknown).assembly.as_str();
            results.push(TestResult::crashed(assembly));
        }
        results
    }
}

impl Row {
    fn result(&self, method: &Method) -> TestResult {
        // NUnit adds a fixture's arguments to its class, and old versions of MSTest its assembly.
        let (class, fixture_arguments) = split_arguments(&method.class);
        let class = class.split(',').next().unwrap_or_default();
        let name = if method.name.is_empty() { &self.display_name } else { &method.name };
        let in_class = name.strip_prefix(class).and_then(|it| it.strip_prefix('.'));
        let (name, _) = split_arguments(in_class.unwrap_or(name));
        let (_, arguments) = split_arguments(&self.display_name);
        let arguments = [fixture_arguments, arguments].concat();
        let classes = class.rsplit('.').next().unwrap_or_default().split('+');
        let path = classes.chain([name, &arguments]).filter(|part| !part.is_empty());
        let result = TestResult::new(path, class, self.outcome);
        TestResult { package: method.assembly.clone(), ..result }
    }
}

/// Takes `Adds(1, 2)` or `Adds<Int32>(1)` apart into the name and the rest.
fn split_arguments(name: &str) -> (&str, &str) {
    let start = name.find(['(', '<']).filter(|_| name.ends_with([')', '>']));
    let (name, arguments) = name.split_at(start.unwrap_or(name.len()));
    (name.trim_end(), arguments)
}

/// An outcome that is not known to be harmless is a failure.
fn outcome(written: &str) -> Outcome {
    match written {
        "Passed" | "Completed" | "Warning" | "PassedButRunAborted" => Outcome::Passed,
        "NotExecuted" | "Inconclusive" | "NotRunnable" | "Pending" => Outcome::Skipped,
        _ => Outcome::Failed,
    }
}
