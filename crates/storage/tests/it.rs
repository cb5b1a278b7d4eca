//! The crate's promises, on real files.
#![allow(clippy::unwrap_used)]

use std::{fs, thread};

use pitcrew_storage::{Error, Format, Journal, Store, read_text};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
struct Laps {
    count: u32,
}

impl Format for Laps {
    const VERSION: u32 = 2;
}

#[test]
fn concurrent_updates_are_all_kept() {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::<Laps>::at(dir.path().join("deep/laps.json"));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| store.update(|laps| laps.count += 1).unwrap()));
        }
    });
    assert_eq!(store.load().unwrap().count, 40);
}

#[test]
fn a_newer_or_damaged_store_is_refused_and_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("laps.json");
    for (content, fix) in [(r#"{"version":3}"#, "Upgrade pitcrew"), ("{\"vers", "move it away")] {
        fs::write(&path, content).unwrap();
        let error = Store::<Laps>::at(&path).update(|laps| laps.count = 1).unwrap_err().to_string();
        assert!(error.contains("laps.json") && error.contains(fix), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_torn_journal_line_hides_no_other() {
    let dir = tempfile::tempdir().unwrap();
    let journal = Journal::at(dir.path().join("log.jsonl"));
    fs::write(journal.path(), "{\"count\":1}\n{\"cou").unwrap();
    journal.append(&Laps { count: 2 }).unwrap();
    let mut seen = Vec::new();
    assert_eq!(journal.scan(|laps: Laps| seen.push(laps.count)).unwrap(), 1);
    assert_eq!(seen, [1, 2]);
}

#[test]
fn a_rotating_journal_keeps_its_newest_files_and_reads_them_in_order() {
    let dir = tempfile::tempdir().unwrap();
    let journal = Journal::at(dir.path().join("log.jsonl")).rotating(20, 3);
    (0..25).for_each(|count| journal.append(&Laps { count }).unwrap());
    let mut seen = Vec::new();
    journal.scan(|laps: Laps| seen.push(laps.count)).unwrap();
    assert_eq!(seen, Vec::from_iter(18..25));
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("note.md");
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        read_text(&path, 16)
    };
    for bytes in [&b"a\nb"[..], b"a\r\nb", b"\xEF\xBB\xBFa\nb", b"\xFF\xFEa\0\r\0\n\0b\0"] {
        assert_eq!(read(bytes).unwrap(), "a\nb");
    }
    assert!(matches!(read(b"caf\xE9"), Err(Error::NotText { .. })));
    assert!(matches!(read(&[b'a'; 17]), Err(Error::TooLarge { .. })));
}

#[test]
#[cfg(unix)]
fn paths_cannot_leave_a_root() {
    let dir = tempfile::tempdir().unwrap();
    let tree = dir.path().join("tree");
    fs::create_dir_all(tree.join(".git")).unwrap();
    for file in ["secret", "tree/inside", "tree/.git/config"] {
        fs::write(dir.path().join(file), file).unwrap();
    }
    std::os::unix::fs::symlink(dir.path(), tree.join("up")).unwrap();
    let root = pitcrew_storage::Root::open(&tree).unwrap();
    for path in
        ["../secret", "up/secret", ".git/config", dir.path().join("secret").to_str().unwrap()]
    {
        assert!(matches!(root.read_text(path, 99), Err(Error::Outside { .. })), "{path}");
    }
    assert_eq!(root.read_text("up/tree/inside", 99).unwrap(), "tree/inside");
}

#[test]
fn a_programs_output_is_read_whatever_bytes_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("run.log");
    std::fs::write(&log, b"\0\xff\r\nok\n").unwrap();
    assert_eq!(pitcrew_storage::read_output(&log, 100).unwrap(), "\0\u{FFFD}\nok\n");
}
