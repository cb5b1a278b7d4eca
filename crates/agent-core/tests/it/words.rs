use std::collections::BTreeMap;

use pitcrew_agent_core::{RepoPath, TicketKey, front_matter, text};

#[test]
fn keys_are_validated_and_capitalised() {
    assert_eq!(" ab2_c-07 ".parse::<TicketKey>().unwrap().as_str(), "AB2_C-07");
    for key in [
        "",
        "PROJ",
        "PROJ-",
        "-1",
        "../A-1",
        "A-1/..",
        "A-1 B-2",
        "1A-2",
        "Ä-1",
        &format!("A-{:0>70}", 1),
    ] {
        assert!(key.parse::<TicketKey>().is_err(), "{key}");
    }
}

#[test]
fn repo_paths_stay_inside() {
    assert_eq!(RepoPath::new("./src//lib.rs").unwrap().as_str(), "src/lib.rs");
    for path in ["", ".", "/etc/hosts", "../a", "a/../b", "a\nb"] {
        assert_eq!(RepoPath::new(path), None, "{path}");
    }
}

#[test]
fn text_cannot_close_its_fence_or_hide_characters() {
    assert_eq!(text::fence("md", "a\n```\n\u{1b}b\u{202E}\n"), "````md\na\n```\nb\n````");
    assert_eq!(text::one_line(" a\r\n\tb\u{E0041}\u{200B} "), "a b");
    assert_eq!([text::clip("héllo", 5), text::clip("héllo", 4)], ["héllo", "hél…"]);
}

#[test]
fn front_matter_is_told_from_a_rule() {
    let parse =
        |text| front_matter::parse::<BTreeMap<String, String>>(text).map_err(|e| e.to_string());
    let (settings, body) = parse("\u{FEFF}\r\n--- \r\na: b\r\n---\r\nbody").unwrap();
    assert_eq!((settings["a"].as_str(), body), ("b", "body"));
    assert_eq!(parse("---\n---\nbody").unwrap().1, "body");
    assert_eq!(parse("---\nJust prose.\n").unwrap().1, "---\nJust prose.\n");
    assert!(parse("---\na: b\nbody").unwrap_err().contains("never ends"));
    assert!(parse("---\na: b\nc: d: e\n---\n").unwrap_err().contains("line 3"));
}
