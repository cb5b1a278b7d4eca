//! Projects with no settings get the right commands, and what those need is installed.
//! `cargo xtask interop evidence` runs the ignored tests.

use pitcrew_testkit::Project;
use serde_json::{Value, json};

use super::{Session, states, text};
use crate::{assert_has, run};

const TICKET: (&str, &str) = (
    ".tickets/SHOP-1.md",
    "# Fix the cart discount\n\nDone when:\n- A tenth off 2000 cents gives 1800\n",
);
const SUITE_PASSES: (&str, &str) = (
    ".tickets/SHOP-1.md",
    "# Bump greet to 2.0.0\n\nChange `package.json`.\n\nDone when:\n- All tests pass\n",
);

/// Each command of a verdict with its status.
fn commands(verdict: &Value) -> Vec<(&str, &str)> {
    let commands = verdict["commands"].as_array().unwrap_or_else(|| panic!("{verdict:#}"));
    commands.iter().map(|it| (text(&it["command"]), text(&it["status"]))).collect()
}

#[test]
fn do_and_doctor_name_the_commands_and_warn_of_those_that_prove_nothing() {
    let script = |line: &str| json!({"scripts": {"test": line}}).to_string();
    let settings = r#"{"checks": ["npm test", "cargo clippy"]}"#;
    for (files, said, warning) in [
        (vec![("README.md", String::new())], "", Some("no test command was found")),
        (vec![("package.json", script("node --test"))], "npm test", None),
        (
            vec![("package.json", script("cypress run"))],
            "npm test",
            Some("gives no result per test"),
        ),
        (
            vec![("package.json", script("node check.js"))],
            "npm test",
            Some("may give no result per test"),
        ),
        (
            vec![("package.json", script("jest")), (".mcp-agent.json", settings.to_owned())],
            "cargo clippy",
            None,
        ),
    ] {
        let project = Project::new(&[TICKET]);
        project.commit(&Vec::from_iter(files.iter().map(|(name, text)| (*name, text.as_str()))));
        for reply in [run(&project, &["do", "SHOP-1"]), run(&project, &["doctor"])] {
            assert_has(&reply, &[said, warning.unwrap_or_default()]);
            assert_eq!(reply.contains("proven"), warning.is_some(), "{reply}");
        }
    }
}

#[test]
fn a_teams_own_set_up_runs_again_only_when_a_manifest_changes() {
    let settings = r#"{"sandbox": {"setup": "cat requirements.txt >> installed"}}"#;
    let project =
        Project::new(&[TICKET, (".mcp-agent.json", settings), ("requirements.txt", "a==1\n")]);
    run(&project, &["trust", "--yes"]);
    let session = Session::on_ticket(project);
    let installed = || {
        session.person(&["exec", "SHOP-1", "--", "true"]);
        session.read("installed")
    };
    assert_eq!(installed(), "a==1\n");
    session.write("cart.py", "");
    assert_eq!(installed(), "a==1\n");
    session.write("requirements.txt", "a==2\n");
    assert_eq!(installed(), "a==1\na==2\n");
}

#[test]
#[ignore = "needs npm"]
fn a_bumped_package_is_installed_before_the_check_and_leaves_no_lockfile() {
    let manifest = |version: u32| {
        let greet = format!("file:vendor/greet-{version}.tgz");
        json!({"scripts": {"test": "node --test"}, "dependencies": {"greet": greet}}).to_string()
    };
    for is_locked in [true, false] {
        let test = "require('node:test')('greets', () => require('greet').hello1());\n";
        let project =
            Project::new(&[SUITE_PASSES, ("package.json", &manifest(1)), ("test/a.test.js", test)]);
        let shell = |line: &str| {
            assert!(project.command("sh").args(["-c", line]).status().unwrap().success())
        };
        for version in [1, 2] {
            project.write(
                "../package/package.json",
                &format!(r#"{{"name": "greet", "version": "{version}.0.0"}}"#),
            );
            project
                .write("../package/index.js", &format!("exports.hello{version} = () => 'hi';\n"));
            shell(&format!("mkdir -p vendor && tar czf vendor/greet-{version}.tgz -C .. package"));
        }
        if is_locked {
            shell("npm install --package-lock-only --offline --no-audit");
        }
        project.commit(&[]);

        let mut session = Session::on_ticket(project);
        session.person(&["exec", "SHOP-1", "--", "npm test"]);
        session.write("package.json", &manifest(2));
        let verdict = session.call("check", json!({}));
        assert_eq!(commands(&verdict), [("npm test", "failed")], "{verdict:#}");
        assert_ne!(verdict["status"], "passed");
        assert_has(&session.read("node_modules/greet/index.js"), &["hello2"]);
        let status =
            ["-C", "../sandbox-SHOP-1", "status", "--short", "--", "*.json", ":!node_modules"];
        assert_eq!(session.project.git(&status), " M package.json");
    }
}

#[test]
#[ignore = "needs Python and npm"]
fn a_django_backend_and_a_javascript_front_end_are_both_tested() {
    let manage = "import os, sys\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n\
                  from django.core.management import execute_from_command_line as run\nrun(sys.argv)\n";
    let settings = "INSTALLED_APPS = ['shop']\n\
                    DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}\n";
    let tests = "from django.test import TestCase\nfrom shop.cart import discount\n\n\
                 class CartTests(TestCase):\n    def test_zero(self):\n        self.assertEqual(discount(0), 0)\n";
    let mut session = Session::on_ticket(Project::new(&[
        TICKET,
        ("api/manage.py", manage),
        ("api/requirements/base.txt", "Django==5.2.*\n"),
        ("api/settings.py", settings),
        ("api/shop/__init__.py", ""),
        ("api/shop/cart.py", "def discount(cents):\n    return cents\n"),
        ("api/shop/tests/__init__.py", ""),
        ("api/shop/tests/test_cart.py", tests),
        (
            "web/package.json",
            r#"{"scripts": {"test": "node --test"}, "dependencies": {"ms": "2.1.3"}}"#,
        ),
        ("web/test/a.test.js", "require('node:test')('loads', () => { require('ms'); });\n"),
    ]));
    session.write("api/shop/cart.py", "def discount(cents):\n    return cents * 9 // 10\n");
    let test = "\n    def test_shop_1_ac1(self):\n        self.assertEqual(discount(2000), 1800)\n";
    session.append("api/shop/tests/test_cart.py", test);
    let verdict = session.call("check", json!({}));
    let expected =
        [("cd ./web && npm test", "passed"), ("cd ./api && python3 manage.py test", "passed")];
    assert_eq!(commands(&verdict), expected, "{verdict:#}");
    assert_eq!(states(&verdict), ["proven"], "{verdict:#}");
    assert!(!session.folder.join("web/package-lock.json").exists());
}

#[test]
#[ignore = "needs npm"]
fn the_projects_package_manager_is_fetched_and_leaves_no_lockfile() {
    for manager in ["pnpm@9.15.0", "yarn@1.22.22", "bun@1.2.0"] {
        let manifest = json!({
            "packageManager": manager,
            "scripts": {"test": "node --test"},
            "dependencies": {"ms": "2.1.3"},
        });
        let mut session = Session::on_ticket(Project::new(&[
            TICKET,
            (".gitignore", "node_modules\n"),
            ("package.json", &manifest.to_string()),
            ("cart.js", "exports.discount = (cents) => cents;\n"),
            ("test/a.test.js", "require('node:test')('loads', () => { require('ms'); });\n"),
        ]));
        session.write("cart.js", "exports.discount = (cents) => cents * 0.9;\n");
        let verdict = session.call("check", json!({}));
        assert_eq!(commands(&verdict)[0].1, "passed", "{manager}: {verdict:#}");
        let status = session.project.git(&["-C", "../sandbox-SHOP-1", "status", "--short"]);
        assert_eq!(status, " M cart.js", "{manager}");
    }
}
