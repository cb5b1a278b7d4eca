//! The log, through its file.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::time::Duration;

use pitcrew_audit::{AuditSink, Event, Filter, Log};

#[test]
fn a_credential_is_redacted_even_where_the_detail_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let token = format!("ghp_{}", "Zq7".repeat(12));
    Log::at(&path).record(Event::new("step", "ticket", format!("{} {token}", "x".repeat(1985))));
    assert!(!fs::read_to_string(path).unwrap().contains("Zq7"));
}

#[test]
fn filters_narrow_the_totals_and_the_list() {
    let folder = tempfile::tempdir().unwrap();
    let log = Log::at(folder.path().join("audit.jsonl"));
    for (ticket, ok) in [("A-1", true), ("A-1", false), ("A-12", true)] {
        let mut event = Event::new("git", "fetch", "").ended(ok, Duration::from_millis(40));
        event.ticket = Some(ticket.into());
        log.record(event);
    }
    let mut filter = Filter::default();
    filter.ticket = Some("a-1".into());
    filter.limit = Some(1);
    let summary = log.summarize(&filter).unwrap();
    let total = summary.totals["git fetch"];
    assert_eq!((total.count, total.failed, total.duration_ms), (2, 1, 80));
    assert_eq!(summary.latest.iter().map(|event| event.ok).collect::<Vec<_>>(), [false]);

    filter.kind = Some("step".into());
    assert_eq!(log.summarize(&filter).unwrap().events, 0);
}

#[test]
fn version_1_opens_and_a_damaged_line_is_counted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let line = r#"{"version":1,"at":"2026-01-05T10:00:00Z","ticket":"A-1","kind":"step","name":"plan","detail":"d","ok":true,"duration_ms":3,"tokens":900}"#;
    fs::write(&path, format!("{line}\n{{\"version\":1,\"at")).unwrap();
    let summary = Log::at(path).summarize(&Filter::default()).unwrap();
    assert_eq!((summary.totals["step plan"].tokens, summary.unreadable), (900, 1));
}
