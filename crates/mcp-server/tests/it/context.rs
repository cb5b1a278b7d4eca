//! `scope` and `get_context`.

use pitcrew_testkit::{Client, Project};
use serde_json::json;

use crate::{pitcrew, run};

fn shop() -> Project {
    let filler: String =
        (0..2000).map(|n| format!("pub fn step_{n}() -> u32 {{\n    {n} + 1\n}}\n")).collect();
    let coupons =
        format!("{filler}pub fn redeem(coupon: Coupon) {{\n    assert!(!coupon.expired);\n}}\n");
    Project::new(&[
        (
            ".tickets/SHOP-1.md",
            "# Expired coupons are accepted\n\nDone when:\n- An expired one is rejected\n",
        ),
        ("src/billing/AGENTS.md", "No floats.\n"),
        ("src/billing/vouchers.rs", &coupons),
        ("src/search.rs", "pub fn find() {}\n"),
        ("tests/vouchers.rs", "#[test]\nfn an_expired_coupon() {}\n"),
    ])
}

#[test]
fn scope_lists_paths_and_the_tests_apart() {
    let project = shop();
    assert_eq!(
        run(&project, &["scope", "expired coupons"]),
        "src/billing/vouchers.rs\n[stderr] Related test: tests/vouchers.rs\n"
    );
    assert!(run(&project, &["scope"]).ends_with("[exit 3]"));
}

#[test]
fn a_ticket_that_names_no_file_gets_its_function_and_its_rules() {
    let project = shop();
    run(&project, &["do", "SHOP-1"]);
    let plan = project.read("../sandbox-SHOP-1/.mcp-plan-SHOP-1.md");
    for wanted in [
        "assert!(!coupon.expired)",
        "No floats.",
        "Related tests: tests/vouchers.rs",
        "tokens of these files are left out",
    ] {
        assert!(plan.contains(wanted), "{wanted} in {plan}");
    }
    assert!(!plan.contains("7 + 1") && !plan.contains("search.rs"));
}

#[test]
fn get_context_finds_outlines_and_quotes() {
    let project = shop();
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve"]));
    let mut get = |arguments| client.call("get_context", arguments);
    assert!(get(json!({"query": "expired coupon"})).unwrap().contains("assert!(!coupon.expired)"));
    let outline = get(json!({"paths": ["src/billing"]})).unwrap();
    assert!(
        outline.contains("pub fn step_7()")
            && !outline.contains("7 + 1")
            && !outline.contains("[Cut to fit")
    );
    assert!(
        get(json!({"paths": ["src/billing/vouchers.rs"], "symbol": "step_399"}))
            .unwrap()
            .contains("399 + 1")
    );
    for (arguments, cause) in [
        (json!({}), "`query`"),
        (json!({"paths": ["../home"]}), "is no file"),
        (json!({"symbol": "nowhere"}), "not found"),
    ] {
        assert!(get(arguments).unwrap_err().contains(cause));
    }
}
