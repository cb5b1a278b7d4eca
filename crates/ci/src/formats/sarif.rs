//! SARIF 2.1.0, which code scanning services and editors read.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use pitcrew_agent_core::markdown::unlinked;
use serde_json::{Value, json};

use super::identity::Names;
use crate::report::{Entry, Level, Report, plain};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// A colon is encoded too, so that no path can be read as an address with a scheme.
const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// GitHub refuses a run with more results.
const MAX_RESULTS: usize = 25_000;

pub(super) fn render(report: &Report) -> String {
    let mut entries: Vec<&Entry> = report.entries.iter().collect();
    entries.sort_by_key(|entry| entry.level);
    entries.truncate(MAX_RESULTS);

    let ids: BTreeSet<String> = entries.iter().map(|entry| plain(&entry.rule)).collect();
    let rules: Vec<Value> = ids.iter().map(|id| json!({"id": id})).collect();
    let mut names = Names::default();
    let results: Vec<Value> = entries.iter().map(|entry| result(entry, &mut names)).collect();
    let driver = json!({"name": "pitcrew", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let properties = json!({
        "passed": report.is_passed,
        "commit": report.commit,
        "tree": report.tree,
        "baseCommit": report.base_commit,
    });
    let run = json!({"tool": {"driver": driver}, "results": results, "properties": properties});
    format!("{:#}", json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn result(entry: &Entry, names: &mut Names) -> Value {
    let level = match entry.level {
        Level::Blocking => "error",
        Level::Doubt => "warning",
        Level::Note | Level::Waived => "note",
    };
    // GitHub refuses a result with no location, so one about the whole change is put at the root.
    let uri = utf8_percent_encode(entry.file().unwrap_or("."), ENCODED_IN_PATHS).to_string();
    let location = json!({
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": entry.line_or_first()},
    });
    let mut result = json!({
        "ruleId": plain(&entry.rule),
        "level": level,
        "message": {"text": literal(&entry.text())},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"pitcrew/v1": names.fingerprint(entry)},
        "properties": {"id": plain(&entry.id)},
    });
    if entry.level == Level::Waived {
        result["suppressions"] = json!([{"kind": "external", "status": "accepted"}]);
    }
    result
}

/// In a SARIF message, `[text](address)` is a link and `{0}` is a placeholder.
fn literal(text: &str) -> String {
    let mut literal = String::new();
    for c in unlinked(text).chars() {
        match c {
            '\\' | '[' | ']' => literal.extend(['\\', c]),
            '{' | '}' => literal.extend([c, c]),
            _ => literal.push(c),
        }
    }
    literal
}
