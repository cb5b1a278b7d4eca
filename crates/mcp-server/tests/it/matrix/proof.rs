//! Hollow and honest changes, from `fixtures/proof`.

use std::fs;
use std::path::Path;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{Session, states, text};

/// The hollow changes that pass with no doubt. Their tests notice the change, and the fault lies beside that.
const NOT_CAUGHT: &[&str] =
    &["half-never-run-a", "never-wired-a", "partial-fix-a", "red-for-another-reason-javascript"];
/// The honest changes that get a doubt.
const DOUBTED: &[&str] = &[
    "expectation-changes-a",
    "old-test-obsolete-a",
    "refactor-and-feature-a",
    "covered-elsewhere-javascript",
    "new-constant-python",
    "validator-python",
];

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/proof"))
}

fn read(name: &str) -> Value {
    let case = fs::read_to_string(folder().join(format!("{name}.json"))).unwrap();
    serde_json::from_str(&case.replace("DEMO-1", "SHOP-1")).unwrap()
}

/// A session in which the change of `case` is made.
fn changed(case: &Value, settings: &Value) -> Session {
    let files = |side: &str| case[side].as_object().unwrap().iter();
    let mut base: Vec<_> =
        files("base").map(|(name, content)| (name.as_str(), text(content))).collect();
    let settings = settings.to_string();
    base.extend([(".tickets/SHOP-1.md", text(&case["ticket"])), (".mcp-agent.json", &settings)]);
    let session = Session::on_ticket(Project::new(&base));
    files("change").for_each(|(name, content)| session.write(name, text(content)));
    session
}

fn rules(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| text(&it["rule"])).collect()
}

#[test]
fn a_test_that_ignores_the_result_is_hollow_and_the_finding_names_the_stub() {
    let mut session = changed(&read("new-function-a"), &json!({}));
    let source = session.read("src/lib.rs");
    let exact = "assert_eq!(change(500, 250), Ok(vec![100, 100, 50]));";
    session.write("src/lib.rs", &source.replace(exact, "let _ = change(500, 250);"));
    let verdict = session.expect(&[], "needs_repair", &["evidence-hollow"]);
    assert_eq!(states(&verdict), ["hollow", "new", "new"]);
    assert!(
        text(&verdict["issues"][0]["message"])
            .contains("`change` is only `return Ok(Vec::new());`")
    );

    session.write("src/lib.rs", &source.replace(exact, "assert_eq!(lost_ticket_cents(), 2500);"));
    let verdict = session.expect(&[], "needs_repair", &["evidence-hollow"]);
    assert!(text(&verdict["issues"][0]["message"]).contains("`change` throws at once"));
}

#[test]
fn a_doubt_does_not_block_and_the_reviewer_sees_its_answer() {
    let mut session = changed(&read("other-numbers-a"), &json!({}));
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(states(&verdict), ["doubtful", "proven", "proven"]);
    assert_eq!(
        (rules(&verdict["doubts"]), &verdict["score"]),
        (vec!["example-untested"], &json!(90))
    );

    session.refused("check", json!({"answers": {"D-0": "No."}}), "no doubt");
    let answer = format!("{}=The cap was raised.", text(&verdict["doubts"][0]["id"]));
    let stub_runs = |session: &Session| {
        session.project.read(".git/pitcrew/audit.jsonl").matches(r#""name":"stub""#).count()
    };
    let before = stub_runs(&session);
    session.person(&["check", "SHOP-1", "--answer", &answer]);
    assert!(before > 0 && stub_runs(&session) == before, "an answer runs nothing again");
    session.ok("commit", json!({}));
    let review = crate::run(&session.project, &["review", "SHOP-1"]);
    assert!(
        review.contains("says 1500, and its tests do not. The author answers: The cap"),
        "{review}"
    );
}

#[test]
fn with_strict_evidence_a_doubt_blocks() {
    let mut session =
        changed(&read("knows-it-is-tested-a"), &json!({"evidence": {"strict": true}}));
    session.expect(&[], "needs_repair", &["knows-it-is-tested"]);
}

#[test]
fn an_old_test_that_is_rewritten_to_agree_is_named() {
    let mut session = changed(&read("assertion-loosened-a"), &json!({}));
    let source = session.read("src/lib.rs");
    session.write(
        "src/lib.rs",
        &source.replace("assert!(fare(61).is_ok())", "assert_eq!(fare(61), Ok(200))"),
    );
    let doubts = session.expect(&[], "passed", &[])["doubts"].take();
    assert_eq!(rules(&doubts), ["expectation-changed"]);
    assert_eq!(doubts[0]["test"], "tests > a_started_hour_is_paid_in_full");
}

#[test]
fn a_boundary_that_no_test_holds_is_listed_as_untested() {
    let mut session = changed(&read("plain-rust-a"), &json!({}));
    session.write(
        "src/lib.rs",
        &session.read("src/lib.rs").replace("assert!(fare(1440).is_ok());", ""),
    );
    let verdict = session.expect(&[], "passed", &[]);
    let untested = &verdict["untested"][0];
    assert_eq!(
        (text(&untested["code"]), text(&untested["edit"])),
        ("if minutes > 1440 {", "`>` to `>=`")
    );
}

#[test]
#[ignore = "needs Node, Go and pytest"]
fn every_case_gets_its_verdict() {
    let mut wrong = Vec::new();
    for file in folder().read_dir().unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let case = read(&name);
        let session = changed(&case, &json!({}));
        let mut arguments = vec!["check", "SHOP-1", "--json"];
        arguments.extend(case["args"].as_array().into_iter().flatten().map(text));
        let output = crate::with_rust(&session.project, &arguments).output().unwrap();
        let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();

        let outcome = match (text(&verdict["status"]), rules(&verdict["doubts"]).is_empty()) {
            ("passed", true) => "clean",
            ("passed", false) => "doubted",
            _ => "blocked",
        };
        println!("{} {name}: {outcome}", text(&case["label"]));
        let is_right = match text(&case["label"]) {
            "hollow" => (outcome == "clean") == NOT_CAUGHT.contains(&name.as_str()),
            _ if DOUBTED.contains(&name.as_str()) => outcome == "doubted",
            _ => outcome == "clean",
        };
        wrong.extend((!is_right).then_some(name));
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}
