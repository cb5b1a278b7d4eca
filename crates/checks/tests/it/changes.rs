//! A file before and after in, the rules it breaks out.

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::{Check, Dependencies, Scripts, runs};

fn file(path: &str, before: &str, after: &str) -> FileChange {
    let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    FileChange::new(RepoPath::new(path).unwrap(), text(before), text(after))
}

fn rules(change: &[FileChange]) -> String {
    let allowed = ["@types/*".to_owned()];
    let own: [&dyn Check; 2] = [&Dependencies::new(&allowed), &Scripts::new(&[])];
    let findings = pitcrew_checks::inspect(change, &own).into_iter();
    findings.map(|finding| finding.rule).collect::<Vec<_>>().join(" ")
}

/// Each case replaces some text of `before`, and names the rules that this breaks.
#[track_caller]
fn check(path: &str, before: &str, cases: &[(&str, &str, &str)]) {
    for (old, new, wanted) in cases {
        assert!(before.contains(old), "{old}");
        let after = before.replacen(old, new, 1);
        assert_eq!(rules(&[file(path, before, &after)]), *wanted, "{after}");
        assert_eq!(
            rules(&[file(path, before, &after.replace('\n', "\r\n"))]),
            *wanted,
            "with CRLF: {after}"
        );
    }
}

#[test]
fn rust_tests() {
    let before =
        "#[tokio::test]\nasync fn adds() {\n    let sum = add(1, 2);\n    assert_eq!(sum, 3);\n}\n";
    check(
        "src/cart.rs",
        before,
        &[
            ("adds", "adds_two_numbers", ""),
            ("sum, 3", "sum, 3_u8", ""),
            ("#[tokio::test]\n", "", "test-deleted"),
            (before, "#[test]\nfn other() {\n    assert!(other_thing());\n}\n", "test-deleted"),
            ("async", "#[ignore = \"flaky\"]\nasync", "test-skipped"),
            ("async", "#[cfg_attr(unix, ignore)]\nasync", "test-skipped"),
            ("}\n", "}\n#[test]\n#[cfg_attr(miri, ignore)]\nfn new() {}\n", ""),
            ("assert_eq!(sum, 3)", "assert!(true)", "test-weakened"),
            ("assert_eq!", "// assert_eq!", "test-weakened"),
            ("async", "#[cfg(feature = \"slow\")]\nasync", "test-skipped"),
        ],
    );
    assert_eq!(rules(&[file("src/cart.rs", before, "//"), file("tests/cart.rs", "", before)]), "");
}

#[test]
fn javascript_and_python_tests() {
    let before = "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1, 2)).toBe(3)\n    expect(add(0, 0)).toBe(0)\n  })\n})\n";
    check(
        "src/cart.test.ts",
        before,
        &[
            ("it(", "it.only(", "test-focused"),
            ("it(", "xit(", "test-skipped"),
            ("    expect", "    return t.skip('slow')\n    expect", "test-skipped"),
            ("    expect", "    const item = { todo: 'milk' }\n    expect", ""),
            ("it('adds', ", "it(\n    'adds',\n    ", ""),
            ("describe(", "describe.skip(", "test-skipped"),
            ("    expect(add(0, 0)).toBe(0)\n", "", "test-weakened"),
            (before, "", "test-deleted"),
        ],
    );
    check(
        "tests/test_cart.py",
        "def test_adds():\n    assert add(1, 2) == 3\n",
        &[
            ("def", "@pytest.mark.xfail\ndef", "test-skipped"),
            ("    assert", "    pytest.skip()\n    assert", "test-skipped"),
            ("    assert", "    return\n    assert", "test-weakened"),
            ("assert add(1, 2) == 3", "pass", "test-weakened"),
            ("test_adds", "_test_adds", "test-deleted"),
            ("def", "pytestmark = pytest.mark.skipif(True)\ndef", "test-skipped"),
            ("def", "pytest.skip('slow', allow_module_level=True)\ndef", "test-skipped"),
            ("def", "\"\"\"\ndef", "test-deleted"),
            ("assert add", "pass  # assert add", "test-weakened"),
            (
                "3\n",
                "3\n    run(\"\"\"\n    @pytest.mark.xfail\n    def test_sample(): pass\n    \"\"\")\n",
                "",
            ),
            ("3\n", "3\n    except AssertionError:\n", "test-skipped"),
            (
                "assert add(1, 2) == 3",
                "check(1, 2, 3)\ndef check(a, b, c):\n    assert add(a, b) == c",
                "",
            ),
        ],
    );
    let suite = "class TestAdd:\n    def test_adds(self):\n        assert add(1, 2) == 3\n";
    check("tests/test_cart.py", suite, &[("TestAdd", "OldAdd", "test-deleted")]);
    let mut renamed = file("tests/cart_old.py", suite, suite);
    renamed.moved_from = RepoPath::new("tests/test_cart.py");
    assert_eq!(rules(&[renamed]), "test-deleted");
    check("src/lib.rs", "#[cfg(test)]\nmod tests;\n", &[("mod tests;", "", "test-deleted")]);
}

#[test]
fn scripts_settings_and_dependencies() {
    check(
        "package.json",
        r#"{"scripts": {"test": "tsc && vitest"}, "dependencies": {"hono": "4"}}"#,
        &[
            ("vitest", "vitest --coverage && eslint .", ""),
            ("tsc && ", "", "check-weakened"),
            ("vitest", "vitest a.test.ts", "check-weakened"),
            ("vitest", "vitest && true || true", "check-weakened"),
            (r#""4""#, r#""5", "@types/node": "1", "ours": "workspace:*""#, ""),
            (r#""4""#, r#""4", "left-pad": "1""#, "RMD-116"),
            (r#""4""#, r#""someone/hono""#, "RMD-116"),
        ],
    );
    check(
        "package.json",
        r#"{"scripts": {"test": "npm run unit", "unit": "node --test test/a.js"}}"#,
        &[("node --test test/a.js", "echo ok", "check-weakened"), ("a.js", "a.js test/b.js", "")],
    );
    check(
        "setup.py",
        "setup(install_requires=['flask[async]>=3'])",
        &[("'flask", "'requests', 'flask", "RMD-116"), (">=3", ">=4", "")],
    );
    check(
        "pyproject.toml",
        "[tool.setuptools]\n[tool.ruff]\n",
        &[
            ("tools]", "tools]\nexclude = ['tests']", ""),
            ("ruff]", "ruff]\nexclude = ['src']", "check-weakened"),
        ],
    );
    assert_eq!(
        rules(&[file("pytest.ini", "", "[pytest]\ntestpaths = tests/unit\n")]),
        "check-weakened"
    );
    check(
        "Makefile",
        "TESTS = a b\ntest: lint\n\tpytest $(TESTS)\n",
        &[
            ("a b", "a b c", ""),
            ("a b", "a", "check-weakened"),
            ("\tpytest", "\t-pytest", "check-weakened"),
        ],
    );
    check(
        "tsconfig.json",
        "{\n  \"strict\": true,\n  \"exclude\": [\n    \"dist\"\n  ]\n}",
        &[
            ("true", "false", "check-weakened"),
            ("\"dist\"", "\"dist\",\n    \"src/cart.ts\"", "check-weakened"),
            ("true,", "true,\n  \"target\": \"es2022\",", ""),
        ],
    );
    check(
        "Cargo.toml",
        "[dependencies]\nserde = \"1\"\n[lints.rust]\nunsafe_code = \"deny\"\n",
        &[
            ("[lints", "ours.path = \"ours\"\n[lints", ""),
            (
                "[lints",
                "[target.'cfg(unix)'.dev-dependencies.libc]\nversion = \"1\"\n[lints",
                "RMD-116",
            ),
            ("deny", "allow", "check-weakened"),
        ],
    );
    check(
        "requirements.txt",
        "Flask_Login==1\n",
        &[("Flask_Login==1", "flask-login>=2 # why", ""), ("\n", "\nrequests\n", "RMD-116")],
    );
}

#[test]
fn secrets_and_conflicts() {
    let key = format!("AKIA{}", "Q7".repeat(8));
    let jumble = "k3Jd9".repeat(4);
    check(
        "src/config.py",
        "x = 1\n",
        &[
            ("1", &format!("'{key}'"), "SEC-001"),
            ("x = 1", &format!("DB_PASSWORD = 'k${jumble}'"), "SEC-001"),
            ("x = 1", "PASSWORD_HASHER = 'django.contrib.auth.hashers.Argon2Hasher'", ""),
            ("x = 1", "TOKEN_ENDPOINT = '/oauth2/v2.0/authorize'", ""),
            ("x = 1", &format!("api_key = '{jumble}'"), "SEC-001"),
            ("1", &format!("'postgres://app:{jumble}@db/shop'"), "SEC-001"),
            ("x = 1", "token = os.environ['SHOP_API_TOKEN_V2']", ""),
            ("x = 1", "secret = 'change-me-in-production-1'", ""),
            ("x = 1", "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> theirs", "conflict-marker"),
        ],
    );
    assert_eq!(rules(&[file("tests/test_login.py", "", &format!("password = '{jumble}'"))]), "");
    assert_eq!(rules(&[file("tests/test_login.py", "", &key)]), "SEC-001");
    assert_eq!(rules(&[file("config.yml", "", &format!("  api_key: {jumble}"))]), "SEC-001");
}

#[test]
fn a_run_that_checked_nothing_is_told_from_one_that_failed() {
    assert!(runs::why_not_run(1, "npm error Missing script: \"build\"").is_some());
    assert!(runs::why_not_run(0, "running 0 tests\nrunning 0 tests").is_some());
    assert!(runs::why_not_run(0, "running 0 tests\nrunning 1 test").is_none());
    assert!(runs::why_not_run(1, "FAILED tests/test_a.py::test_a").is_none());
    assert_eq!(
        runs::failures("not ok 1 - adds (3.1ms)"),
        runs::failures("ok 1 - new\nnot ok 2 - adds (2ms)")
    );
}

#[test]
fn comments_and_literals_are_not_read_as_code() {
    let rust =
        "#[test]\nfn adds() {\n    let text = r#\"\nfn x() {\n\"#;\n    assert!(adds(text));\n}\n";
    check(
        "src/cart.rs",
        rust,
        &[
            ("    assert!(adds(text));\n", "", "test-weakened"),
            ("#[test]", "// A \"\"\" mark.\nconst A: &str = \"\n/*.log\";\n#[test]", ""),
            ("#[test]", "#[error(\"no `(`\")]\nstruct A<'a>(&'a u8, ['\"'; 1]);\n#[test]", ""),
            ("#[test]", "#[cfg_attr(test, allow(unused))]", "test-deleted"),
            ("#[test]", "#[cfg_attr(not(miri), tokio::test)]", ""),
            ("#[test]", "#[test_case(1)]", ""),
        ],
    );
    let script = "it.each([\n  1,\n])('adds', (n) => {\n  expect(add(n)).toBe(2)\n})\n";
    check(
        "cart.test.ts",
        script,
        &[
            ("1,", "/can't[/]/, /* won't */ `${`//`}\n/*`,", ""),
            ("it.each(", "it\n  .each<number>(", ""),
            ("('adds'", "(/* Why. */ 'adds'", ""),
            ("  expect", "  const spy = () => {\n    return\n  }\n  expect", ""),
            ("  expect", "  if (n) {\n    return\n  }\n  expect", "test-weakened"),
            ("expect(add(n)).toBe(2)", "log('expect(2)')", "test-weakened"),
        ],
    );
}

#[test]
fn a_helper_with_a_name_like_a_test_is_none() {
    let go = "func testServer() *S {\n\treturn nil\n}\n\nfunc TestAdds(t *testing.T) {\n\tt.Fatal(`\nno`)\n}\n";
    check(
        "cart_test.go",
        go,
        &[
            ("func testServer() *S {\n\treturn nil\n}", "", ""),
            ("TestAdds", "testAdds", "test-deleted"),
        ],
    );
    let fixture = "@pytest.fixture\ndef test_client():\n    return 1\n";
    let second = "def test_b():\n    assert halves()\n";
    check(
        "tests/test_cart.py",
        &format!("{fixture}def test_a():\n    assert adds()\n{second}"),
        &[
            (fixture, "", ""),
            (second, "    def test_b():\n        assert halves()\n", "test-deleted"),
        ],
    );
}

#[test]
fn a_test_below_a_blank_line_is_found_once() {
    let found =
        pitcrew_checks::declarations(&RepoPath::new("a.test.js").unwrap(), "\n\ntest('adds', f)\n");
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.line)), [3]);
}

#[test]
fn a_sketch_shows_only_the_start_of_a_test() {
    let script =
        "\n\n    done()\n  })\n  it('adds', () => {\n    expect(a).toBe(1)\n    run(() => {\n";
    check(
        "cart.test.ts",
        script,
        &[
            ("done()", "finish([", ""),
            ("'adds'", "'adds two'", ""),
            ("it(", "it.only(", "test-focused"),
            ("it(", "fit(", "test-focused"),
            ("it(", "it.skip(", "test-skipped"),
            ("    expect(a).toBe(1)\n", "", "test-weakened"),
        ],
    );
    let rust = "\n}\n#[test]\nfn gone() {\n    assert!(b);\n}\n#[test]\nfn adds() {\n    assert!(a);\n    if a {\n";
    check(
        "src/cart.rs",
        rust,
        &[
            ("fn adds", "#[cfg(feature = \"slow\")]\nfn adds", "test-skipped"),
            ("    assert!(a);\n", "", "test-weakened"),
            ("#[test]\nfn gone() {\n    assert!(b);\n}\n", "", "test-deleted"),
        ],
    );
}

#[test]
fn a_syntax_error_deletes_no_test() {
    for (path, test) in [
        ("a.test.js", "it('NAME', () => {\n  expect(NAME()).toBe(1)\n})\n"),
        ("a.rs", "#[test]\nfn NAME() {\n    assert!(NAME());\n}\n"),
        ("test_a.py", "def test_NAME():\n    assert NAME()\n"),
        ("a_test.go", "func TestNAME(t *testing.T) {\n\tt.Fatal(NAME())\n}\n"),
    ] {
        let before = ["Adds", "Halves"].map(|name| test.replace("NAME", name)).concat();
        let line_starts = before.match_indices('\n').map(|(at, _)| at + 1);
        for at in line_starts.filter(|at| !before[..*at].ends_with("]\n")) {
            for stray in ["((\n", "{ [\n", "} )\n", "if\n"] {
                let after = format!("{}{stray}{}", &before[..at], &before[at..]);
                assert_eq!(rules(&[file(path, &before, &after)]), "", "{after}");
            }
        }
    }
}

#[test]
fn a_setting_that_moves_to_another_file_weakens_nothing() {
    let old = file("setup.cfg", "[flake8]\nextend-ignore = E203, E501\n", "");
    let moved = |codes: &str| {
        let after = format!("[tool.black]\n[tool.ruff]\nignore = [{codes}]\n");
        rules(&[old.clone(), file("pyproject.toml", "[tool.black]\n", &after)])
    };
    assert_eq!(moved(r#""E203", "E501""#), "");
    assert_eq!(moved(r#""E203", "F401""#), "check-weakened");
}

#[test]
fn a_new_test_may_have_the_condition_of_the_old_one_below_it() {
    let test = |name: &str| {
        format!("#[test]\n#[cfg(feature = \"kv\")]\nfn {name}() {{\n    assert!({name});\n}}\n\n")
    };
    assert_eq!(rules(&[file("tests/kv.rs", &test("old"), &(test("new") + &test("old")))]), "");
}
