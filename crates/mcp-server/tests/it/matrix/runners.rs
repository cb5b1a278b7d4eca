//! Every state of evidence, from each real runner. `cargo xtask interop evidence` installs what the
//! ignored ones need, and runs them.

mod sandbox;

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{Session, text};

const TICKET: &str = "# Add up and halve\n\nDone when:\n- 1 and 2 make 3\n- Half of 4 is 2\n- An empty cart makes 0\n\
                      - The receipt is printed in blue\n- Half of 3 is 2\n- A total is kept on Windows\n- A price of 0 is rejected\n";
const STATES: [&str; 7] = ["proven", "new", "covered", "manual", "failing", "missing", "missing"];

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("../../../../../fixtures/runners/", $name, ".txt"))
    };
}

/// Commits the fixture's base, makes its change in a sandbox, and checks that.
fn check(fixture: &str, states: [&str; 7]) -> Value {
    let files = |side: &'static str| {
        let parts = fixture
            .split("\n--- ")
            .filter_map(move |part| part.strip_prefix(side)?.split_once('\n'));
        parts.map(|(name, content)| (name, format!("{content}\n"))).collect::<Vec<_>>()
    };
    let project = Project::new(&[(".tickets/SHOP-1.md", TICKET)]);
    files("base ").iter().for_each(|(name, content)| project.write(name, content));
    project.commit(&[]);
    assert!(crate::pitcrew(&project, &["trust", "--yes"]).output().unwrap().status.success());
    let mut session = Session::on_ticket(project);
    files("change ").iter().for_each(|(name, content)| session.write(name, content));

    let manual = json!({"AC4": {"reason": "It takes a printer.", "steps": "Print one."}});
    let verdict = session.call("check", json!({"evidence": manual}));
    assert_eq!(super::states(&verdict), states, "{verdict:#}");
    assert_eq!(verdict["evidence"][5]["note"], "Its test is skipped.");
    let rules: Vec<_> =
        verdict["issues"].as_array().unwrap().iter().map(|it| text(&it["rule"])).collect();
    assert_eq!(
        rules,
        ["check-failed", "evidence-failing", "evidence-missing", "evidence-missing"],
        "{verdict:#}"
    );
    verdict
}

/// The same, and the first criterion's test is at `place`, and the third's was seen to pass on the base.
fn check_all(fixture: &str, place: &str) {
    let evidence = check(fixture, STATES)["evidence"].take();
    let test = &evidence[0]["tests"][0];
    assert_eq!(format!("{}:{}", text(&test["path"]), test["line"]), place);
    assert_eq!(evidence[2]["note"], "Its test passes without the change too.");
}

#[test]
fn cargo_test() {
    check_all(fixture!("cargo"), "shop/src/cart.rs:19");
}

/// This runner does not say why a test is absent from the base's report, so that is not called new.
#[test]
fn any_command_that_writes_junit() {
    let mut states = STATES;
    states[1] = "covered";
    let verdict = check(fixture!("junit"), states);
    assert!(text(&verdict["evidence"][1]["note"]).starts_with("There is no control run"));
    assert_eq!(verdict["left_out"], json!(["reports/junit.xml"]));

    states[..3].fill("new");
    check(
        &fixture!("junit").replace(
            "check 'SHOP-1 AC1",
            "half 2 || { rm reports/junit.xml; exit 2; }\ncheck 'SHOP-1 AC1",
        ),
        states,
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn cargo_nextest() {
    check_all(
        &fixture!("cargo").replace("cargo test -q", "cargo nextest run"),
        "shop/src/cart.rs:19",
    );
}

#[test]
#[ignore = "needs npm"]
fn vitest() {
    check_all(fixture!("vitest"), "packages/web/test/total.test.js:6");
}

#[test]
#[ignore = "needs npm"]
fn jest() {
    check_all(fixture!("jest"), "packages/cart/[id]/total.test.js:5");
}

#[test]
#[ignore = "needs npm"]
fn jest_behind_yarn() {
    let fixture = fixture!("jest")
        .replace(r#""jest": "30"#, r#""yarn": "1.22.22", "jest": "30"#)
        .replace(r#"{"sandbox""#, r#"{"checks": ["yarn test"], "sandbox""#);
    check_all(&fixture, "packages/cart/[id]/total.test.js:5");
}

#[test]
#[ignore = "needs npm"]
fn node_test() {
    check_all(fixture!("node"), "test/total.test.js:7");
}

#[test]
#[ignore = "needs Python"]
fn pytest() {
    check_all(fixture!("pytest"), "tests/test_total.py:12");
    check_all(
        &fixture!("pytest").replace("\tpytest", "\t.venv/bin/python -m pytest"),
        "tests/test_total.py:12",
    );
}

#[test]
#[ignore = "needs Python"]
fn pytest_with_no_lockfile_and_no_settings() {
    let settings =
        fixture!("pytest").split("--- ").find(|part| part.starts_with("base .mcp-agent.json"));
    let fixture =
        fixture!("pytest").replace(settings.unwrap(), "base requirements-dev.txt\npytest==8.4.2\n");
    check_all(&fixture, "tests/test_total.py:12");
}

#[test]
#[ignore = "needs Python"]
fn an_editable_install_of_the_checkout_does_not_stand_in_for_the_sandbox() {
    let test = "import unittest, shop\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(shop.ONE, 1)\n";
    let project = Project::new(&[
        (
            ".tickets/SHOP-1.md",
            "# Tidy\n\nChange `src/shop/__init__.py`.\n\nDone when:\n- All tests pass\n",
        ),
        (".gitignore", ".venv\n__pycache__\n"),
        ("Makefile", "test:\n\tpython -m unittest discover -s tests\n"),
        ("src/shop/__init__.py", "ONE = 1\n"),
        ("tests/test_shop.py", test),
    ]);
    let link = "python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && echo \"$OLDPWD/src\" >shop.pth";
    assert!(project.command("sh").args(["-c", link]).status().unwrap().success());
    let mut session = Session::on_ticket(project);
    session.write("src/shop/__init__.py", "ONE = 2\n");
    let verdict = session.call("check", json!({}));
    assert_eq!(verdict["commands"][0]["status"], "failed", "{verdict:#}");
    session.write("src/shop/__init__.py", "ONE = 2 - 1\n");
    session.expect(&[], "passed", &[]);
}

#[test]
#[ignore = "needs Python"]
fn unittest() {
    check_all(fixture!("unittest"), "tests/test_total.py:8");
}

#[test]
#[ignore = "needs Go"]
fn go_test() {
    check_all(fixture!("go"), "api/cart/cart_test.go:6");
}
