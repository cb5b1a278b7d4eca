//! The quirks of runners' reports.

use pitcrew_ecosystems::reports::{TestResult, junit, node, printed, trx};
use pitcrew_ecosystems::runners::read_report;

fn listing(results: &[TestResult]) -> String {
    let entry = |it: &TestResult| {
        format!("{} {:?}{}", it.name(), it.outcome, if it.is_retried { " on a retry" } else { "" })
    };
    results.iter().map(entry).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_node_test_that_is_expected_to_fail_shows_nothing() {
    let events = r#"{"event": "test:pass", "name": "adds", "nesting": 0, "expectFailure": true}
        {"event": "test:pass", "name": "halves", "nesting": 0, "expectFailure": false}"#;
    assert_eq!(listing(&node(events).unwrap()), "adds Skipped, halves Passed");
}

#[test]
fn a_repeated_case_of_pytest_is_a_retry() {
    let report = r#"<testsuites><testsuite name="pytest">
        <testcase classname="test_cart" name="test_adds"/><testcase classname="test_cart" name="test_adds"/>
        <testcase classname="test_cart" name="test_halves"/>
        <testcase classname="test_cart" name="test_halves"><failure/></testcase>
        </testsuite></testsuites>"#;
    let results = junit(report).unwrap();
    assert_eq!(listing(&results), "test_adds Passed on a retry, test_halves Failed on a retry");
}

#[test]
fn every_status_of_nextest_is_read() {
    let output = "Nextest run ID 1 with nextest profile: default
  TRY 1 FAIL [   0.004s] (───) shop::total adds
  TRY 2 PASS [   0.004s] (1/6) shop::total adds
 FAIL + LEAK [   0.104s] (2/6) shop::total a
   LEAK-FAIL [   0.104s] (3/6) shop::total b
 TRY 1 FL+LK [   0.104s] (4/6) shop::total c
       XFAIL [   0.000s] (5/6) shop::total d
        LEAK [   0.104s] (6/6) shop::total e
";
    assert_eq!(
        listing(&printed(output)),
        "adds Passed on a retry, a Failed, b Failed, c Failed, d Failed, e Passed"
    );
}

#[test]
fn a_rust_tests_own_output_changes_no_result() {
    let output = "     Running tests/total.rs (target/debug/deps/total-1a2b)

running 3 tests
test adds ... error: this is the test's own line
ok
test halves ... no line breakok
test rounds ... it says ok
FAILED

failures:

failures:
    rounds

test result: FAILED. 2 passed; 1 failed
error: test failed, to rerun pass `--test total`
";
    assert_eq!(listing(&printed(output)), "adds Passed, halves Passed, rounds Failed");
}

#[test]
fn the_lines_of_packages_that_run_side_by_side_are_told_apart() {
    let output = "cart test$ tape
web test$ tape
cart test: TAP version 13
web test: TAP version 13
cart test: ok 1 - works
web test: not ok 1 - works
cart test: 1..1
web test: 1..1
";
    for output in [output.to_owned(), output.replace('\n', "\r\n")] {
        let results = printed(&output);
        assert_eq!(listing(&results), "works Passed, works Failed");
        assert!(!results[0].is_same_test(&results[1]));
    }
}

fn read(format: &str, text: &str) -> String {
    listing(&read_report(format).unwrap()(text).unwrap())
}

#[test]
fn surefire_names_rows_nested_classes_and_failed_set_ups() {
    let report = r#"<testsuite><testcase classname="shop.CartTest$Halves" name="rounds(long)[2]"/>
        <testcase classname="shop.CartTest" name="adds (two)"><flakyFailure/></testcase>
        <testcase classname="shop.DatabaseTest" name=""><error/></testcase></testsuite>"#;
    assert_eq!(
        read("surefire", report),
        "CartTest > Halves > rounds[2] Passed, CartTest > adds (two) Passed on a retry,  Crashed"
    );
}

#[test]
fn only_gradles_retry_plugin_makes_a_repeated_test_a_retry() {
    let tries = |is_retried: bool| {
        ["failed", "passed"].map(|outcome| {
            format!(r#"{{"unit": "A", "path": ["adds()"], "outcome": "{outcome}", "is_retried": {is_retried}}}"#)
        })
    };
    assert_eq!(read("gradle-tests", &tries(true).concat()), "A > adds Passed on a retry");
    assert_eq!(read("gradle-tests", &tries(false).concat()), "A > adds Failed, A > adds Passed");
}

#[test]
fn a_program_of_ctest_gives_each_of_its_cases_and_a_failure_outside_them() {
    let report = r#"<testsuite><testcase name="all" status="fail"><failure/><system-out>
[ RUN      ] Cart.Adds
[       OK ] Cart.Adds (0 ms)
[ RUN      ] Cart/0.Halves
</system-out></testcase><testcase name="leaks" status="fail"><failure/><system-out>
[ RUN      ] Cart.Empties
[       OK ] Cart.Empties (0 ms)
</system-out></testcase></testsuite>"#;
    assert_eq!(
        read("ctest", report),
        "Cart > Adds Passed, Cart > Halves[Cart/0.Halves] Failed, Cart > Empties Passed, leaks Failed"
    );
}

#[test]
fn a_trx_run_that_failed_outside_its_tests_has_crashed() {
    let report = r#"<TestRun><Results>
        <UnitTestResult testId="1" testName="Adds(a: 1)" outcome="Passed"/></Results><TestDefinitions>
        <UnitTest id="1"><TestMethod codeBase="C:\Shop.Tests.dll" className="Shop.Cart+Sums" name="Adds"/></UnitTest>
        </TestDefinitions><ResultSummary outcome="Failed"/></TestRun>"#;
    assert_eq!(listing(&trx(report).unwrap()), "Cart > Sums > Adds > (a: 1) Passed,  Crashed");
    assert!(trx(&report[..100]).is_err());
}
