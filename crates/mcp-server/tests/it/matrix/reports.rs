//! A bug report that lists no criteria, from `do` to its verdict.

use serde_json::json;

use super::evidence::counting;
use super::{EDITED, Session, states};
use crate::{assert_has, run};

/// Its title has a version, a wrong result and words that elsewhere ask for no change.
const REPORT: &str = "# The total is still \"nil\" since the upgrade to 4.2\n\n`total(cart)` returns 0 instead of 1.\n";

fn fixed_with(tests: &str) -> Session {
    let project = counting(&json!({}));
    project.commit(&[(".tickets/SHOP-1.md", REPORT)]);
    assert_has(&run(&project, &["do", "SHOP-1", "--dry-run"]), &["developer"]);
    let session = Session::on_ticket(project);
    session.write("src/cart.rs", EDITED);
    session.write("tests/list", tests);
    session
}

#[test]
fn a_regression_test_proves_the_fix_with_no_doubt() {
    let verdict = fixed_with("SHOP-1 AC1 is one: 1$\n").expect(&[], "passed", &[]);
    assert_eq!(states(&verdict), ["proven"]);
    assert!(verdict["doubts"].as_array().is_none_or(Vec::is_empty), "{verdict:#}");
}

#[test]
fn a_fix_needs_a_test_that_fails_without_it() {
    let verdict =
        fixed_with("is a number:u64\n").expect(&[], "needs_repair", &["evidence-missing"]);
    assert_eq!(states(&verdict), ["missing"]);

    let mut session = fixed_with("SHOP-1 AC1 is a number:u64\n");
    let verdict = session.expect(&[], "needs_repair", &["evidence-unproven"]);
    assert_eq!(states(&verdict), ["covered"]);
}
