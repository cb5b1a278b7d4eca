use std::{fs, thread};

use pitcrew_rules::Learned;
use tempfile::TempDir;

fn learned() -> (TempDir, Learned) {
    let folder = tempfile::tempdir().unwrap();
    let learned = Learned::at(folder.path().join("rules.json"));
    (folder, learned)
}

#[test]
fn a_rule_is_one_short_line_with_no_credential() {
    let (_folder, learned) = learned();
    let rule = format!("Use\r\n# tabs\u{202E} password=hunter22 {}", "é".repeat(400));
    let lesson = learned.teach(&rule, None).unwrap();
    assert!(lesson.kept.rule.starts_with("Use # tabs password=[redacted] é"), "{lesson:?}");
    assert!(lesson.shortened && lesson.kept.rule.chars().count() == 300);
    assert!(learned.teach(" \n", None).is_err());
    assert!(learned.teach("No logs", Some("console.log(")).is_err());
    assert_eq!(learned.list().unwrap().len(), 1);
}

#[test]
fn the_least_used_goes_and_never_the_newest() {
    let (_folder, learned) = learned();
    for n in 1..=50 {
        learned.teach(&format!("Rule {n}."), None).unwrap();
    }
    let plan: String = (1..=50).filter(|n| *n != 7).map(|n| format!("Rule {n}.")).collect();
    learned.count_uses(&plan).unwrap();
    let lesson = learned.teach("The newest", None).unwrap();
    assert_eq!((lesson.kept.id.as_str(), lesson.dropped.unwrap().id.as_str()), ("R51", "R7"));
    assert!(learned.teach("the NEWEST", None).unwrap().known);
    assert_eq!(learned.remove("51").unwrap().rule, "The newest");
    assert_eq!(learned.teach("Another", None).unwrap().kept.id, "R52");
}

#[test]
fn two_writers_lose_nothing() {
    let (_folder, learned) = learned();
    thread::scope(|scope| {
        for n in 0..8 {
            let learned = &learned;
            scope.spawn(move || learned.teach(&format!("Rule {n}"), None).unwrap());
        }
    });
    assert_eq!(learned.list().unwrap().len(), 8);
}

#[test]
fn version_1_opens() {
    let (folder, learned) = learned();
    let stored = r#"{"version":1,"last_id":4,"rules":[{"id":"R4","rule":"No dbg","pattern":"dbg!","uses":2}]}"#;
    fs::write(folder.path().join("rules.json"), stored).unwrap();
    assert_eq!(learned.list().unwrap()[0].pattern.as_deref(), Some("dbg!"));
}
