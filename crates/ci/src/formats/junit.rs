//! JUnit's XML, in the form that the schemas of both Jenkins and JUnit 5 accept.
//!
//! Those schemas have no attribute for a file, so a case's place is in its text.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::identity::Names;
use crate::report::{Case, CaseGroup, CaseOutcome, Entry, Level, Report, plain};

const SUITES: [(&str, CaseGroup); 3] = [
    ("pitcrew.commands", CaseGroup::Command),
    ("pitcrew.criteria", CaseGroup::Criterion),
    ("pitcrew.tests", CaseGroup::Test),
];

/// One `testcase` element.
struct Row {
    name: String,
    outcome: CaseOutcome,
    /// The state of a case, or the rule of an entry.
    kind: String,
    message: String,
    place: Option<String>,
    seconds: Option<f64>,
}

pub(super) fn render(report: &Report) -> String {
    let mut suites = vec![("pitcrew.verdict", vec![verdict_row(report)])];
    for (name, group) in SUITES {
        let cases = report.cases.iter().filter(|case| case.group == group);
        suites.push((name, cases.map(case_row).collect()));
    }
    suites.push(("pitcrew.findings", report.entries.iter().map(entry_row).collect()));
    suites.retain(|(_, rows)| !rows.is_empty());

    let mut names = Names::default();
    for row in suites.iter_mut().flat_map(|(_, rows)| rows) {
        row.name = names.unique(legal(&row.name));
        // A failure that blocks nothing, such as one that the base has too, must not fail the report.
        if report.is_passed && row.outcome == CaseOutcome::Failed {
            row.outcome = CaseOutcome::Skipped;
        }
    }
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suites(&mut writer, &suites).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned()
}

fn verdict_row(report: &Report) -> Row {
    let (outcome, kind, message) = match report.is_passed {
        true => (CaseOutcome::Passed, "passed", "Nothing blocks the change."),
        false => (CaseOutcome::Failed, "blocked", "The change is blocked."),
    };
    Row {
        name: "pitcrew verify".to_owned(),
        outcome,
        kind: kind.to_owned(),
        message: message.to_owned(),
        place: None,
        seconds: None,
    }
}

fn case_row(case: &Case) -> Row {
    let message = match &case.note {
        Some(note) => format!("{}: {}", plain(&case.state), plain(note)),
        None => plain(&case.state),
    };
    Row {
        name: plain(&case.name),
        outcome: case.outcome,
        kind: plain(&case.state),
        message,
        place: place(case.path.as_deref(), case.line),
        seconds: case.seconds.filter(|it| it.is_finite() && it.is_sign_positive()),
    }
}

fn entry_row(entry: &Entry) -> Row {
    let outcome = match entry.level {
        Level::Blocking => CaseOutcome::Failed,
        Level::Doubt | Level::Waived => CaseOutcome::Skipped,
        Level::Note => CaseOutcome::Passed,
    };
    let name = match entry.file() {
        Some(file) => format!("{} in {file}", entry.rule),
        None => entry.rule.clone(),
    };
    Row {
        name: plain(&name),
        outcome,
        kind: plain(&entry.rule),
        message: entry.text(),
        place: place(entry.file(), entry.line),
        seconds: None,
    }
}

fn place(path: Option<&str>, line: Option<usize>) -> Option<String> {
    let path = plain(path?);
    Some(line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")))
}

fn write_suites(writer: &mut Writer<Vec<u8>>, suites: &[(&str, Vec<Row>)]) -> io::Result<()> {
    let all = || suites.iter().flat_map(|(_, rows)| rows);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer
        .create_element("testsuites")
        .with_attribute(("name", "pitcrew"))
        .with_attribute(("tests", all().count().to_string().as_str()))
        .with_attribute(("failures", count(all(), CaseOutcome::Failed).as_str()))
        .with_attribute(("errors", "0"))
        .write_inner_content(|writer| {
            suites.iter().try_for_each(|(name, rows)| write_suite(writer, name, rows))
        })?;
    Ok(())
}

fn write_suite(writer: &mut Writer<Vec<u8>>, name: &str, rows: &[Row]) -> io::Result<()> {
    writer
        .create_element("testsuite")
        .with_attribute(("name", name))
        .with_attribute(("tests", rows.len().to_string().as_str()))
        .with_attribute(("failures", count(rows.iter(), CaseOutcome::Failed).as_str()))
        .with_attribute(("errors", "0"))
        .with_attribute(("skipped", count(rows.iter(), CaseOutcome::Skipped).as_str()))
        .write_inner_content(|writer| rows.iter().try_for_each(|it| write_row(writer, name, it)))?;
    Ok(())
}

fn write_row(writer: &mut Writer<Vec<u8>>, suite: &str, row: &Row) -> io::Result<()> {
    let text = legal(&match &row.place {
        Some(place) => format!("{place}: {}", row.message),
        None => row.message.clone(),
    });
    let time = row.seconds.map(|seconds| format!("{seconds:.3}"));
    writer
        .create_element("testcase")
        .with_attributes([("classname", suite), ("name", &row.name)])
        .with_attributes(time.as_deref().map(|time| ("time", time)))
        .write_inner_content(|writer| {
            let element = match row.outcome {
                CaseOutcome::Passed => writer.create_element("system-out"),
                CaseOutcome::Skipped => writer.create_element("skipped"),
                CaseOutcome::Failed => writer
                    .create_element("failure")
                    .with_attribute(("message", legal(&row.message).as_str()))
                    .with_attribute(("type", legal(&row.kind).as_str())),
            };
            element.write_text_content(BytesText::new(&text)).map(drop)
        })?;
    Ok(())
}

fn count<'a>(rows: impl Iterator<Item = &'a Row>, outcome: CaseOutcome) -> String {
    rows.filter(|row| row.outcome == outcome).count().to_string()
}

/// `text`, which has no control characters, without the two other characters that XML forbids.
/// GitLab and Jenkins would also take `[[ATTACHMENT|path]]` for a file to show.
fn legal(text: &str) -> String {
    text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}").replace("[[ATTACHMENT", "[[ ATTACHMENT")
}
