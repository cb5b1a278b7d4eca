//! The evidence for a ticket's criteria, and what it is bound to.

use pitcrew_agent_core::TreeId;
use pitcrew_matrix_loop::{CheckRequest, State};
use pitcrew_testkit::Project;
use serde_json::json;

use crate::session::{EDITED, Session, assert_refused, criteria, states, text};

pub(crate) const CRITERIA: &[&str] = &["The total is 1", "The total is a number"];
/// Each line of `tests/list` is a test's name, and a pattern that the source must hold. An early
/// `return 0` fails every test, as it would if the source were compiled and run.
pub(crate) const RUNNER: &str = r#"status=0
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

/// A project with a runner that writes JUnit reports.
pub(crate) fn counting() -> Project {
    Project::new(&[
        ("Makefile", "test:\n\t@sh tests/run.sh\n"),
        ("src/cart.rs", "pub fn total() -> u64 {\n    0\n}\n"),
        ("tests/run.sh", RUNNER),
        ("tests/list", ""),
    ])
}

fn started(tests: &str) -> Session {
    let session = Session::on_ticket(counting(), CRITERIA);
    session.write("src/cart.rs", EDITED);
    session.write("tests/list", tests);
    session
}

#[test]
fn evidence_holds_for_one_content_and_one_wording() {
    let session = started(TAGGED);
    assert_eq!(states(&session.expect(&[], "passed", &[])), ["proven", "covered"]);
    let runs = session.host.lines.borrow().len();
    session.expect(&[], "passed", &[]);
    assert_eq!(session.host.lines.borrow().len(), runs, "nothing runs twice");

    let mut build_loop = session.open();
    build_loop.set_criteria(criteria(&["The total is exactly 1", CRITERIA[1]]));
    let progress = build_loop.progress().unwrap();
    assert_eq!(
        Vec::from_iter(progress.evidence.iter().map(|it| it.state)),
        [State::Missing, State::Covered]
    );
    assert_refused(build_loop.commit(&Default::default()), "criteria have changed");

    assert!(!progress.is_stale);
    session.append("src/cart.rs", "// More.\n");
    assert!(build_loop.progress().unwrap().is_stale);
}

#[test]
fn a_criterion_with_no_tagged_test_blocks_until_one_is_named() {
    let session = started("total is one: 1$\nSHOP-1 AC2:u64\n");
    let verdict = session.expect(&[], "needs_repair", &["evidence-missing"]);
    assert_eq!(states(&verdict), ["missing", "covered"]);

    let mut request = CheckRequest::default();
    request.evidence.insert("AC1".to_owned(), json!("total is one"));
    session.open().check(&request).unwrap();
    assert_eq!(states(&session.expect(&[], "passed", &[])), ["proven", "covered"]);
}

#[test]
fn a_summary_runs_a_check_only_where_it_may() {
    let session = started(TAGGED);
    let mut build_loop = session.open();
    let [base, head] = build_loop.span().unwrap().map(TreeId::new);
    assert!(build_loop.check_summary(&head, false).unwrap().is_none());
    assert!(build_loop.check_summary(&base, true).unwrap().is_none());
    assert!(session.host.lines.borrow().is_empty());
    let summary = build_loop.check_summary(&head, true).unwrap().unwrap();
    assert_eq!(summary.evidence[0].state, State::Proven);
    assert!(build_loop.check_summary(&head, false).unwrap().is_some());
}

#[test]
fn a_bad_report_is_an_error_and_none_is_explained() {
    for damage in [
        "printf '<testsuite><testcase na' >",
        "echo '<testsuite></testcase>' >",
        "truncate -s 70M ",
    ] {
        let session = started(TAGGED);
        session.write(
            "tests/run.sh",
            &RUNNER.replace(
                "exit $status",
                &format!("{damage}$PITCREW_REPORTS/all.xml\nexit $status"),
            ),
        );
        assert_refused(session.open().check(&CheckRequest::default()), "cannot be read");
        session.commit_is_refused("nothing was committed");
    }
    let session = started("");
    let verdict = session.expect(&[], "needs_repair", &["evidence-missing"]);
    assert!(text(&verdict["issues"][0]["message"]).contains("JUnit XML"));
}
