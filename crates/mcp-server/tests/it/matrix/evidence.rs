//! What evidence is bound to, and how it is given and shown.

use pitcrew_testkit::{Client, Project};
use serde_json::{Value, json};

use super::{EDITED, Session, states, text};

const TICKET: &str = "# Count the total\n\nChange `src/cart.rs`.\n\nDone when:\n- The total is 1\n- The total is a number\n";
/// Each line of `tests/list` is a test's name, and a pattern that the source must hold. An early
/// `return 0` fails every test, as it would if the source were compiled and run.
pub(super) const RUNNER: &str = r#"status=0
{
    echo '<testsuite>'
    while IFS=: read -r name pattern; do
        end=; grep -q "$pattern" src/cart.rs && ! grep -q 'return 0' src/cart.rs || end='<failure/>' status=1
        echo "<testcase name='$name'>$end</testcase>"
    done <tests/list
    echo '</testsuite>'
} >"${PITCREW_REPORTS:-.}/all.xml"
exit $status
"#;
pub(crate) const TAGGED: &str = "SHOP-1 AC1 is one: 1$\nSHOP-1 AC2 is a number:u64\n";

/// A project with one ticket, and a runner that writes JUnit reports.
pub(crate) fn counting(settings: &Value) -> Project {
    Project::new(&[
        (".tickets/SHOP-1.md", TICKET),
        (".mcp-agent.json", &settings.to_string()),
        ("Makefile", "test:\n\t@sh tests/run.sh\n"),
        ("src/cart.rs", "pub fn total() -> u64 {\n    0\n}\n"),
        ("tests/run.sh", RUNNER),
        ("tests/list", ""),
    ])
}

/// In the sandbox, three times on the base, on a clean copy, with the old tests, once with the
/// switches, which this runner takes for stubs, and three times traced.
const FIRST_RUNS: usize = 10;

fn started(settings: Value, tests: &str) -> Session {
    let session = Session::on_ticket(counting(&settings));
    session.write("src/cart.rs", EDITED);
    session.write("tests/list", tests);
    session
}

fn runs(session: &Session) -> usize {
    session
        .project
        .read(".git/pitcrew/audit.jsonl")
        .matches(r#""kind":"run","name":"check""#)
        .count()
}

fn ticks(session: &Session) -> usize {
    session.read(".mcp-plan-SHOP-1.md").matches("- [x] AC").count()
}

#[test]
fn nothing_runs_twice_and_the_record_keeps_the_table() {
    let mut session = started(json!({}), TAGGED);
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!((states(&verdict), runs(&session)), (vec!["proven", "covered"], FIRST_RUNS));
    assert_eq!(
        (&verdict["evidence"][0]["tree"], text(&verdict["evidence"][0]["tests"][0]["command"])),
        (&verdict["tree"], "make test")
    );
    assert_eq!(
        (&session.expect(&[], "passed", &[])["evidence"], runs(&session)),
        (&verdict["evidence"], FIRST_RUNS)
    );

    session.append("src/cart.rs", "// More.\n");
    session.refused("commit", json!({}), "stale");
    let verdict = session.expect(&[], "passed", &[]);
    assert_eq!(runs(&session), 2 * FIRST_RUNS - 3, "the base's results are known");
    let record = session.ok("commit", json!({}))["commit_path"].take();
    assert_eq!(
        serde_json::from_str::<Value>(&session.read(text(&record))).unwrap()["evidence"],
        verdict["evidence"]
    );
}

#[test]
fn an_edited_or_added_criterion_makes_evidence_stale() {
    let mut session = started(json!({}), TAGGED);
    session.expect(&[], "passed", &[]);
    session.project.write(".tickets/SHOP-1.md", &TICKET.replace("is 1", "is exactly 1"));
    session.refused("commit", json!({}), "stale");
    session.expect(&[], "passed", &[]);
    session.ok("commit", json!({}));

    session.project.write(".tickets/SHOP-1.md", &format!("{TICKET}- A price of 0 is rejected\n"));
    session.refused("commit", json!({}), "stale");
    assert_eq!(
        states(&session.expect(&[], "needs_repair", &["evidence-missing"])),
        ["proven", "covered", "missing"]
    );
    let repair = session.ok("repair", json!({}));
    assert!(
        text(&repair["repair_prompt"])
            .contains(r#"AC3 ("A price of 0 is rejected"): No test is linked"#)
    );
}

#[test]
fn only_evidence_ticks_the_plan() {
    let mut session = started(json!({}), "SHOP-1 AC1: 1$\n");
    let plan = session.read(".mcp-plan-SHOP-1.md");
    session.write(
        ".mcp-plan-SHOP-1.md",
        &(plan.replace("- [ ] AC2", "- [x] AC2") + "- [ ] AC1: my own note\n"),
    );
    session.expect(&[], "needs_repair", &["evidence-missing"]);
    assert!(
        session.read(".mcp-plan-SHOP-1.md").contains("- [x] AC1: The total is 1\n- [ ] AC2")
            && ticks(&session) == 1
    );

    let again =
        |session: &mut Session| session.client.call("do", json!({"ticket": "SHOP-1"})).unwrap();
    assert!(again(&mut session).contains("Criteria: 1 proven, 1 missing") && ticks(&session) == 1);
    session.append("src/cart.rs", "// More.\n");
    assert!(again(&mut session).contains("stale") && ticks(&session) == 0);
}

#[test]
fn named_tests_are_remembered_and_unknown_names_get_the_nearest() {
    let mut session = started(json!({}), "total is one: 1$\ntotal is a number:u64\n");
    session.refused("check", json!({"evidence": {"AC22": ["total is one"]}}), "The nearest is AC2");
    session.refused("check", json!({"evidence": {"AC1": {"reason": "Hard"}}}), "`steps`");
    let verdict = session
        .call("check", json!({"evidence": {"AC1": "total is on", "ac2": ["total is a number"]}}));
    assert_eq!(states(&verdict), ["missing", "covered"]);
    assert!(text(&verdict["issues"][0]["message"]).ends_with(r#"The nearest is "total is one"."#));

    session.person(&["check", "SHOP-1", "--evidence", "AC1=total is one"]);
    assert_eq!(states(&session.expect(&[], "passed", &[])), ["proven", "covered"]);
}

#[test]
fn settings_make_covered_and_manual_block() {
    let manual = json!({"reason": "It is a matter of taste.", "steps": ["Look at it."]});
    let mut session = started(
        json!({"evidence": {"requireFailure": true, "approveManual": true}}),
        "SHOP-1 AC2:u64\n",
    );
    session.call("check", json!({"evidence": {"AC1": manual}}));
    session.expect(
        &[],
        "needs_repair",
        &["evidence-manual", "evidence-covered", "evidence-unproven"],
    );
    session.person(&["allow", "SHOP-1", "AC1"]);
    session.expect(&[], "needs_repair", &["evidence-covered", "evidence-unproven"]);

    let mut session = started(json!({}), "other:u64\n");
    session.call("check", json!({"evidence": {"AC1": manual, "AC2": manual}}));
    let shown = crate::run(&session.project, &["check", "SHOP-1"]);
    crate::assert_has(&shown, &["Criteria: 2 manual and unverified\n", "evidence-unproven"]);
    session.project.write(".tickets/SHOP-1.md", &TICKET.replace("is 1", "is exactly 1"));
    assert_eq!(states(&session.call("check", json!({}))), ["missing", "manual"]);
}

#[test]
fn a_test_that_passes_only_in_the_sandbox_blocks() {
    let mut session = started(json!({}), TAGGED);
    session.write(
        "tests/run.sh",
        &RUNNER.replace("src/cart.rs", session.folder.join("src/cart.rs").to_str().unwrap()),
    );
    let verdict = session.expect(&[], "needs_repair", &["evidence-failing"]);
    assert_eq!(states(&verdict), ["failing", "failing"]);
    assert!(
        text(&verdict["evidence"][0]["note"]).contains("so the commit would be broken. Log: /")
    );
}

#[test]
fn a_small_fix_takes_three_calls_of_the_core_tools() {
    let project = counting(&json!({}));
    let mut client = Client::legacy(&mut crate::pitcrew(&project, &["serve", "--tools", "core"]));
    let listed = client.request("tools/list", json!({}))["result"]["tools"].take();
    client.call("do", json!({"ticket": "SHOP-1"})).unwrap();
    let plan = project.read("../sandbox-SHOP-1/.mcp-plan-SHOP-1.md");
    for tool in
        plan.split('`').filter(|word| word.starts_with("matrix_") || word.ends_with("_command"))
    {
        assert!(
            listed.as_array().unwrap().iter().any(|it| it["name"] == tool),
            "{tool} is not listed"
        );
    }
    project.write("../sandbox-SHOP-1/src/cart.rs", EDITED);
    project.write("../sandbox-SHOP-1/tests/list", TAGGED);
    let ticket = json!({"ticket": "SHOP-1"});
    assert_eq!(super::call(&mut client, "check", &ticket)["next_tool"], "matrix_commit");
    assert_eq!(super::call(&mut client, "commit", &ticket)["status"], "ok");
    assert_eq!(project.git(&["show", "feature/SHOP-1:src/cart.rs"]), EDITED.trim_end());
}

#[test]
fn what_a_ticket_asks_beside_code_costs_no_further_call() {
    let project = counting(&json!({}));
    let ticket = format!(
        "{}- The existing tests still pass\n",
        TICKET.replace("`.", "`, and say so in the readme.")
    );
    project.commit(&[(".tickets/SHOP-1.md", &ticket), ("README.md", "# Shop\n")]);
    let mut session = Session::on_ticket(project);
    session.write("src/cart.rs", EDITED);
    session.write("tests/list", TAGGED);
    session.append("README.md", "The total is 1.\n");
    assert_eq!(states(&session.expect(&[], "passed", &[])), ["proven", "covered", "covered"]);
}

#[test]
fn a_check_says_that_its_commands_are_no_longer_the_settings() {
    let mut session = started(json!({}), TAGGED);
    session.project.write(".mcp-agent.json", r#"{"Checks": ["make test", "make lint"]}"#);
    let verdict = session.call("check", json!({}));
    assert!(text(&verdict["warnings"][0]).contains("`do SHOP-1` again"), "{verdict:#}");
}
