//! `matrix_check` with `brief`, and what else a ticket's user is told.

use serde_json::json;

use super::evidence::{TAGGED, counting};
use super::{EDITED, Session};
use crate::{assert_has, run};

fn brief(session: &mut Session, ticket: &str) -> Result<String, String> {
    session.client.call("matrix_check", json!({"ticket": ticket, "brief": true}))
}

#[test]
fn it_gives_the_text_of_a_terminal_with_tools_as_the_next_step() {
    let mut session = Session::on_ticket(counting(&json!({})));
    assert_has(&session.read(".mcp-plan-SHOP-1.md"), &["`brief: true`"]);
    session.write("src/cart.rs", EDITED);
    let blocked = brief(&mut session, "SHOP-1").unwrap();
    assert_has(&blocked, &["Needs repair: SHOP-1", "evidence-missing", "`matrix_repair`"]);

    session.write("tests/list", TAGGED);
    let passed = brief(&mut session, "SHOP-1").unwrap();
    assert_has(&passed, &["Passed: SHOP-1", "AC1  proven", "Next: call `matrix_commit`"]);
    assert!(brief(&mut session, "SHOP-9").unwrap_err().starts_with("Error: "));
}

#[test]
fn a_plain_pass_has_at_most_800_characters_however_many_criteria_it_has() {
    let project = counting(&json!({}));
    let lines = |line: fn(usize) -> String| String::from_iter((1..=30).map(line));
    let criteria = lines(|it| format!("- The total of cart {} is 1\n", "i".repeat(it)));
    project.write(".tickets/SHOP-1.md", &format!("# Count\n\nDone when:\n{criteria}"));
    let mut session = Session::on_ticket(project);
    session.write("src/cart.rs", EDITED);
    session.write("tests/list", &lines(|it| format!("SHOP-1 AC{it} is one: 1$\n")));
    let passed = brief(&mut session, "SHOP-1").unwrap();
    assert_has(&passed, &["Passed: SHOP-1", "Criteria: 30 proven", "Next: call `matrix_commit`"]);
    assert!(passed.chars().count() <= 800, "{passed}");
}

#[test]
fn a_tickets_user_is_not_told_of_matrix() {
    let session = Session::on_ticket(counting(&json!({})));
    let step = |words: &str| run(&session.project, &Vec::from_iter(words.split(' ')));
    let mut told = session.read(".mcp-plan-SHOP-1.md") + &step("doctor") + &step("do SHOP-1");
    session.write("src/cart.rs", EDITED);
    told += &(step("check SHOP-1") + &step("repair SHOP-1") + &step("commit SHOP-1"));
    session.write("tests/list", TAGGED);
    for words in ["check SHOP-1", "commit SHOP-1", "status", "report --out=-"] {
        told += &step(words);
    }
    assert_has(&told, &["# Repair SHOP-1", "Committed as"]);
    // The tools keep the names under which they were released.
    let told = told.replace("`matrix_", "`").to_lowercase();
    for word in ["matrix", "batch", "bundle", "gitpilot", ".mb"] {
        assert!(!told.contains(word), "{word:?} is in:\n{told}");
    }
}
