//! GitLab's Code Quality report, whose items are issues in Code Climate's format.

use pitcrew_agent_core::markdown::unlinked;
use serde_json::{Value, json};

use super::identity::Names;
use crate::report::{Entry, Level, Report, plain};

pub(super) fn render(report: &Report) -> String {
    let mut names = Names::default();
    format!("{:#}", Value::from_iter(report.entries.iter().map(|entry| issue(entry, &mut names))))
}

fn issue(entry: &Entry, names: &mut Names) -> Value {
    let severity = match entry.level {
        Level::Blocking => "blocker",
        Level::Doubt => "minor",
        Level::Note | Level::Waived => "info",
    };
    let line = entry.line_or_first();
    json!({
        "type": "issue",
        "check_name": plain(&entry.rule),
        "description": unlinked(&entry.text()),
        "categories": ["Bug Risk"],
        "fingerprint": names.fingerprint(entry),
        "severity": severity,
        // Every issue needs a location, so one about the whole change is put at the root.
        "location": {"path": entry.file().unwrap_or("."), "lines": {"begin": line, "end": line}},
    })
}
