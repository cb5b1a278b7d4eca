//! Every state of evidence, from each real runner. `cargo xtask interop stacks` installs what the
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

/// Commits the fixture's base, makes its change in a sandbox, and gives the verdict on that. Then it
/// mends the change, and sees that the one test which fails on the base too blocks nothing.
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
    if !fixture.contains("reports/junit.xml") {
        session.expect_explained();
    }
    assert_eq!(super::states(&verdict), states, "{verdict:#}");
    assert_eq!(verdict["evidence"][5]["note"], "Its test is skipped.");
    let rules: Vec<_> =
        verdict["issues"].as_array().unwrap().iter().map(|it| text(&it["rule"])).collect();
    assert_eq!(
        rules,
        ["check-failed", "evidence-failing", "evidence-missing", "evidence-missing"],
        "{verdict:#}"
    );

    files("mended ").iter().for_each(|(name, content)| session.write(name, content));
    let mended = session.expect(&[], "needs_repair", &["evidence-missing"]);
    let known = mended["known_failures"].as_array().unwrap();
    assert!(known.iter().any(|it| text(&it["name"]).ends_with("is_broken")), "{mended:#}");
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

    // No stub can be made in a shell script.
    states[..3].fill("doubtful");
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
fn mocha() {
    check_all(fixture!("mocha"), "test/total.js:6");
}

#[test]
#[ignore = "needs npm"]
fn ava() {
    check_all(fixture!("ava"), "test/total.js:5");
}

#[test]
#[ignore = "needs npm"]
fn jasmine() {
    check_all(fixture!("jasmine"), "spec/total.spec.js:5");
}

/// The Jasmine fixture as plain scripts in a simulated browser, where the tests name no files.
#[test]
#[ignore = "needs npm"]
fn karma() {
    let packages = r#""karma": "6.4.4", "karma-jasmine": "5.1.0", "karma-jsdom-launcher": "17.0.0", "jsdom": "26.1.0""#;
    let settings = "--- base karma.conf.js\nmodule.exports = (it) => it.set({ singleRun: true, \
                    frameworks: ['jasmine'], browsers: ['jsdom'], files: ['cart/*.js', 'spec/*.js'] })\n";
    let fixture = fixture!("jasmine")
        .replace(r#""jasmine": "5.13.0""#, packages)
        .replace(r#""test": "jasmine""#, r#""test": "karma start""#)
        .replace("exports.", "window.")
        .replace("const {", "// const {");
    check(&(fixture + settings), STATES);
}

#[test]
#[ignore = "needs npm"]
fn playwright() {
    check_all(fixture!("playwright"), "tests/total.spec.js:6");
}

/// The workspace whose root runs `run_all`, and has `tool` among its dependencies and `files` beside it.
fn check_workspace(run_all: &str, tool: &str, files: &str) {
    let fixture = fixture!("workspace").replace("\"RUN_ALL", &format!("\"{run_all}"));
    check_all(&(fixture.replace("{TOOL", &format!("{{{tool}")) + files), "web/total.test.js:5");
}

#[test]
#[ignore = "needs npm"]
fn behind_pnpm() {
    check_workspace("pnpm -r test", "", "");
}

#[test]
#[ignore = "needs npm"]
fn behind_turborepo() {
    let tasks = "--- base turbo.json\n{\"tasks\": {\"test\": {}}}\n";
    check_workspace("turbo run test", r#""turbo": "2.11.14", "#, tasks);
}

#[test]
#[ignore = "needs npm"]
fn behind_nx() {
    let tasks = "--- base nx.json\n{\"targetDefaults\": {\"test\": {\"cache\": true}}}\n";
    check_workspace("nx run-many -t test -p icons web", r#""nx": "22.3.3", "#, tasks);
}

#[test]
#[ignore = "needs npm"]
fn a_runners_own_reporter_and_report_file_stay() {
    let own = "vitest run --reporter=junit --outputFile=junit.xml";
    let verdict = check(&fixture!("vitest").replace("vitest run test", own), STATES);
    assert_eq!(verdict["left_out"], json!(["packages/web/junit.xml"]));
}

#[test]
#[ignore = "needs npm"]
fn node_test() {
    check_all(fixture!("node"), "test/total.test.js:7");
}

#[test]
#[ignore = "needs npm"]
fn node_test_started_by_a_program() {
    let program = "--- base all.mjs\nimport { readdirSync } from 'node:fs'\nimport { run } from 'node:test'\n\
                   const files = readdirSync('test').map((name) => `test/${name}`)\n\
                   run({ files }).on('test:fail', () => (process.exitCode = 1)).resume()\n";
    let fixture = fixture!("node").replace("node --test --test-reporter dot test/", "node all.mjs");
    check_all(&(fixture + program), "test/total.test.js:7");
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

/// The pytest fixture with `command` as its check, no set-up of its own, and more `files`.
fn check_pytest_behind(command: &str, files: &str) {
    let setup = fixture!("pytest").lines().find(|line| line.contains("setup")).unwrap();
    let fixture = fixture!("pytest").replace(setup, &json!({"checks": [command]}).to_string());
    let fixture =
        fixture.replace("*.egg-info\n", "*.egg-info\n.tox\n.nox\n*.lock\nbuild\n").replace(
            "version = \"1\"\n",
            "version = \"1\"\nrequires-python = \">=3.10\"\ndependencies = [\"pytest==8.4.2\"]\n\n\
         [build-system]\nrequires = [\"setuptools\"]\nbuild-backend = \"setuptools.build_meta\"\n",
        );
    check_all(&(fixture + files), "tests/test_total.py:12");
}

#[test]
#[ignore = "needs tox"]
fn behind_tox() {
    check_pytest_behind("tox", "--- base tox.ini\n[testenv]\ncommands = pytest\n");
}

#[test]
#[ignore = "needs nox"]
fn behind_nox() {
    let sessions = "import nox\n\n@nox.session\ndef tests(session):\n    session.install('.')\n    session.run('pytest')\n";
    check_pytest_behind("nox", &format!("--- base noxfile.py\n{sessions}"));
}

#[test]
#[ignore = "needs uv"]
fn behind_uv_run() {
    check_pytest_behind("uv run pytest", "");
}

#[test]
#[ignore = "needs Poetry"]
fn behind_poetry_run() {
    check_pytest_behind("poetry run pytest", "");
}

#[test]
#[ignore = "needs Python"]
fn django() {
    check_all(fixture!("django"), "shop/tests/test_total.py:8");
}

#[test]
#[ignore = "needs Python"]
fn a_skipped_subtest_does_not_hide_its_test() {
    let subtests = "def test_adds(self, prices, wanted, subtests):\n        with subtests.test():\n            pytest.skip()";
    let fixture = fixture!("pytest").replace("def test_adds(self, prices, wanted):", subtests);
    check_all(&fixture.replace("8.4.2", "9.0.2"), "tests/test_total.py:12");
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
    assert_eq!(session.call("check", json!({}))["commands"][0]["status"], "passed");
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
    // `-C` must stay the first flag.
    let settings = "--- base .mcp-agent.json\n{\"checks\": [\"go test -C api ./...\"]}\n";
    check_all(&(fixture!("go").to_owned() + settings), "api/cart/cart_test.go:6");
}
