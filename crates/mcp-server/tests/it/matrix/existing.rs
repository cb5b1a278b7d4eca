//! A repository with no bundle.

use pitcrew_testkit::Project;
use serde_json::json;

use super::{CRATE, EDITED, LIBRARY, MANIFEST, Session, TEST, text};

#[test]
fn a_rust_fix_is_judged_by_cargo_outside_the_checkout() {
    let mut session = Session::planned(Project::new(CRATE), "Make the total saturate");
    session.write("src/lib.rs", &LIBRARY.replace("sum()", "product()"));
    session.expect(&[], "needs_repair", &["check-failed"]);
    let repair = session.ok("repair", json!({}));
    assert!(text(&repair["repair_prompt"]).contains("left: 2"), "{repair:#}");

    session.write("tests/total.rs", &TEST.replace("#[test]", "#[test]\n#[ignore]"));
    assert_eq!(session.call("check", json!({}))["issues"][0]["rule"], "test-skipped");
    session.write("tests/total.rs", TEST);
    session.write(
        "src/lib.rs",
        &LIBRARY.replace("sum()", "fold(0, |sum, it| it.saturating_add(sum))"),
    );
    let verdict = session.expect(&["src/lib.rs"], "passed", &[]);
    assert_eq!(
        [&verdict["commands"][0]["command"], &verdict["commands"][0]["status"]],
        ["cargo test", "passed"]
    );
    assert!(!session.folder.join("target").exists() && !session.folder.join("Cargo.lock").exists());

    session.write(
        "Cargo.toml",
        &format!(
            "{MANIFEST}\n[dependencies]\nbroken = {{ version = \"1\", registry = \"nowhere\" }}\n"
        ),
    );
    session.expect(&[], "needs_repair", &["RMD-116", "check-failed"]);
}

#[test]
fn the_prompt_has_the_goal_the_rules_and_the_files() {
    let files = [
        ("src/git/checkout.rs", "pub fn check_out(tag: &str) {}\n"),
        ("src/billing.rs", "pub fn pay() {}\n"),
        ("AGENTS.md", "No floats.\n"),
    ];
    let mut session = Session::planned(Project::new(&files), "Fix git checkout of tags");
    let reply = session.ok("prompt", json!({"write_files": false}));
    let prompt = text(&reply["prompt"]);
    assert!(
        ["Fix git checkout of tags", "src/git/checkout.rs", "No floats."]
            .iter()
            .all(|it| prompt.contains(it)),
        "{prompt}"
    );
    assert!(!prompt.contains("billing") && reply["prompt_path"].is_null());
    assert!(!session.folder.join(".gitpilotrules").exists());
}

#[test]
fn a_repair_restores_a_file_and_writes_the_named_coders_helper() {
    let mut session = Session::scripted(&[]);
    session.write("stray.md", "Stray\n");
    session.expect(&[], "needs_repair", &["RMD-107"]);
    session.ok("repair", json!({"restore": ["stray.md"], "coder": "codex"}));
    assert!(!session.folder.join("stray.md").exists());
    assert!(session.read("AGENTS.md").contains("prompts/repair.md"));
}

#[test]
fn markers_learned_patterns_and_weakened_scripts_are_found() {
    let mut session = Session::scripted(&[]);
    session
        .client
        .call("capture_behavior_feedback", json!({"rule": "No floats", "pattern": "f64"}))
        .unwrap();
    session.append("src/cart.rs", "const RATE: f64 = 0.2;\n");
    assert_eq!(session.expect(&[], "needs_repair", &["learned-rule"])["issues"][0]["line"], 4);

    let conflict = ["<", "=", ">"].map(|mark| mark.repeat(7));
    session.write(
        "src/cart.rs",
        &format!("{} ours\n{EDITED}{}\n{} theirs\n", conflict[0], conflict[1], conflict[2]),
    );
    session.expect(&[], "needs_repair", &["conflict-marker"]);

    session.write("src/cart.rs", EDITED);
    session.write("Makefile", "test:\n\t@true\n");
    session.call("check", json!({"widen": ["Makefile"], "reason": "Quicker"}));
    session.expect(&[], "needs_repair", &["check-weakened"]);
}

#[test]
fn a_failure_of_the_base_is_named_and_a_person_can_waive_it() {
    let mut session = Session::scripted(&[("tests/old.sh", "echo 'FAILED: old'; exit 1\n")]);
    session.write("src/cart.rs", EDITED);
    let verdict = session.expect(&[], "needs_repair", &["check-failed"]);
    assert!(text(&verdict["issues"][0]["message"]).contains("on the base too"));
    session.person(&["allow", text(&verdict["issues"][0]["id"]), "--reason", "Known"]);
    assert_eq!(session.expect(&[], "passed", &[])["waived"][0]["reason"], "Known");
}

#[test]
fn configured_checks_are_pinned_and_need_trust() {
    let mut session = Session::scripted(&[(
        ".mcp-agent.json",
        r#"{"checks": ["getconf PATH", "no-such-linter"]}"#,
    )]);
    session.write("src/cart.rs", EDITED);
    session.expect(&[], "needs_repair", &["check-untrusted"]);
    session.person(&["trust", "--yes"]);
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(
        [&verdict["commands"][0]["status"], &verdict["commands"][1]["status"]],
        ["passed", "skipped"]
    );
    session.write(".mcp-agent.json", r#"{"checks": []}"#);
    session.expect(&[], "rejected", &["RMD-001", "RMD-002"]);
}

#[test]
fn repair_stops_on_the_same_failure_or_after_its_rounds() {
    let mut session =
        Session::scripted(&[(".mcp-agent.json", r#"{"contract": {"maxRepairs": 2}}"#)]);
    session.refused("repair", json!({}), "nothing to repair");
    let round = |session: &mut Session, stray: &str| {
        session.write(stray, "Stray\n");
        session.expect(&[], "needs_repair", &["RMD-107"]);
        session.call("repair", json!({}))
    };
    assert_eq!(round(&mut session, "a.md")["allowed_files"], json!(["a.md"]));
    assert_eq!(session.ok("repair", json!({}))["round"], 1);
    assert!(text(&round(&mut session, "a.md")["message"]).contains("twice running"));

    session.person(&["allow", "--repairs"]);
    let statuses =
        ["b.md", "c.md", "d.md"].map(|stray| round(&mut session, stray)["status"].take());
    assert_eq!(statuses, ["ok", "ok", "needs_human"]);
}

#[test]
fn commands_see_generated_code_and_a_misspelt_program_is_no_skip() {
    let mut session = Session::scripted(&[
        (".gitignore", "generated/\n"),
        ("tests/greet.sh", "sh src/generated/greet.sh && sh src/greet.sh\n"),
        ("src/greet.sh", "echo hello\n"),
        (".mcp-agent.json", r#"{"checks": "sh tests/greet.sh"}"#),
    ]);
    session.person(&["trust", "--yes"]);
    session.write("src/generated/greet.sh", "true\n");
    session.write("src/greet.sh", "echo good day\n");
    assert_eq!(session.expect(&[], "passed", &[])["commands"][0]["status"], "passed");
    session.write("src/greet.sh", "ehco good day\n");
    session.expect(&[], "needs_repair", &["check-weakened"]);
}
