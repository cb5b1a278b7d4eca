//! What becomes of an old test, in each language that has the same rules.

use pitcrew_agent_core::{FileChange, RepoPath};

/// How one language writes a test and a function. Capitals stand for what a case fills in.
struct Language {
    tests: &'static str,
    code: &'static str,
    function: &'static str,
    test: &'static str,
    /// Assertions that compare `CALL` with `WANT`.
    exact: &'static [&'static str],
    /// Assertions that `CALL` gives anything at all.
    vague: &'static [&'static str],
    /// Tests of `fare` on the rows 61, 400 and `ROW`.
    tables: &'static [&'static str],
}

const JAVASCRIPT: Language = Language {
    tests: "test/fares.test.js",
    code: "src/fares.js",
    function: "export function NAME(n) {\n  return n\n}\n",
    test: "test('NAME', () => {\n  BODY\n})\n",
    exact: &[
        "assert.equal(CALL, WANT)",
        "expect(CALL).toBe(WANT)",
        "const got = CALL\n  t.is(got, WANT)",
    ],
    vague: &[
        "assert.ok(CALL)",
        "expect(CALL).toBeDefined()",
        "expect(CALL).toBeTruthy()",
        "assert.notEqual(CALL, undefined)",
        "assert.equal(typeof CALL, 'number')",
    ],
    tables: &[
        "test.each([[61, 400], [ROW]])('costs %i', (n, want) => {\n  expect(fare(n)).toBe(want)\n})\n",
        "for (const [n, want] of [[61, 400], [ROW]]) {\n  test(`${n}`, () => {\n    assert.equal(fare(n), want)\n  })\n}\n",
    ],
};

const LANGUAGES: &[Language] = &[
    JAVASCRIPT,
    Language { tests: "src/fares.test.ts", code: "src/fares.ts", ..JAVASCRIPT },
    Language {
        tests: "tests/test_fares.py",
        code: "fares.py",
        function: "def NAME(n):\n    return n\n",
        test: "def test_NAME():\n    BODY\n",
        exact: &[
            "assert CALL == WANT",
            "self.assertEqual(CALL, WANT)",
            "got = CALL\n    assert got == WANT",
        ],
        vague: &[
            "assert CALL is not None",
            "assert CALL",
            "assert CALL > 0",
            "self.assertIsNotNone(CALL)",
            "assert isinstance(CALL, int)",
        ],
        tables: &[
            "@pytest.mark.parametrize('n, want', [(61, 400), (ROW)])\ndef test_costs(n, want):\n    assert fare(n) == want\n",
            "CASES = [\n    (61, 400),\n    (ROW),\n]\n@pytest.mark.parametrize('n, want', CASES)\ndef test_costs(n, want):\n    assert fare(n) == want\n",
        ],
    },
    Language {
        tests: "tests/fares.rs",
        code: "src/lib.rs",
        function: "pub fn NAME(n: u32) -> u32 {\n    n\n}\n",
        test: "#[test]\nfn NAME() {\n    BODY\n}\n",
        exact: &["assert_eq!(CALL, Ok(WANT));", "let got = CALL;\n    assert!(got == WANT);"],
        vague: &[
            "assert!(CALL.is_ok());",
            "assert!(CALL.is_some(), \"none\");",
            "assert!(matches!(CALL, Ok(_)));",
        ],
        tables: &[
            "#[test]\nfn costs() {\n    for (n, want) in [(61, 400), (ROW)] {\n        assert_eq!(fare(n), Ok(want));\n    }\n}\n",
            "#[rstest]\n#[case(61, 400)]\n#[case(ROW)]\nfn costs(#[case] n: u32, #[case] want: u32) {\n    assert_eq!(fare(n), want);\n}\n",
        ],
    },
    Language {
        tests: "fares_test.go",
        code: "fares.go",
        function: "func NAME(n int) int {\n\treturn n\n}\n",
        test: "func Test_NAME(t *testing.T) {\n\tBODY\n}\n",
        exact: &[
            "if got := CALL; got != WANT {\n\t\tt.Errorf(\"got %d\", got)\n\t}",
            "got, err := CALL\n\tif err != nil {\n\t\tt.Fatal(err)\n\t}\n\tif got != WANT {\n\t\tt.Errorf(\"got %d\", got)\n\t}",
            "assert.Equal(t, WANT, CALL)",
        ],
        vague: &[
            "if _, err := CALL; err != nil {\n\t\tt.Fatal(err)\n\t}",
            "if got := CALL; got == 0 {\n\t\tt.Error(\"none\")\n\t}",
            "assert.NotNil(t, CALL)",
        ],
        tables: &[
            "func TestCosts(t *testing.T) {\n\tfor _, row := range []struct{ n, want int }{\n\t\t{61, 400},\n\t\t{ROW},\n\t} {\n\t\tif got := fare(row.n); got != row.want {\n\t\t\tt.Error(got)\n\t\t}\n\t}\n}\n",
        ],
    },
];

/// One language with one of its ways to assert.
struct Style(&'static Language, &'static str);

fn styles() -> impl Iterator<Item = Style> {
    LANGUAGES.iter().flat_map(|it| it.exact.iter().map(move |assertion| Style(it, assertion)))
}

impl Style {
    fn test(&self, name: &str, call: &str, want: &str) -> String {
        let body = self.1.replace("CALL", call).replace("WANT", want);
        self.0.test.replace("NAME", name).replace("BODY", &body)
    }

    fn code(&self, functions: [&str; 2]) -> FileChange {
        let [before, after] = functions.map(|name| self.0.function.replace("NAME", name));
        file(self.0.code, &before, &after)
    }

    #[track_caller]
    fn check(&self, before: &str, after: &str, code: Option<FileChange>, wanted: &str) {
        let change = Vec::from_iter(code.into_iter().chain([file(self.0.tests, before, after)]));
        assert_eq!(rules(&change), wanted, "{before}\n{after}");
    }
}

fn file(path: &str, before: &str, after: &str) -> FileChange {
    FileChange::new(RepoPath::new(path).unwrap(), Some(before.into()), Some(after.into()))
}

fn rules(change: &[FileChange]) -> String {
    let findings = pitcrew_checks::inspect(change, &[]).into_iter();
    findings.map(|finding| finding.rule).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_test_that_is_retitled_and_updated_is_kept_and_an_unrelated_one_does_not_replace_it() {
    for style in styles() {
        let before = style.test("a_started_hour_costs_400", "fare(61)", "400");
        for (name, call, want, wanted) in [
            ("two_hours_are_dearer_now", "fare(61)", "500", ""),
            ("a_started_hour_costs_600", "fare(121)", "600", ""),
            ("a_started_hour_costs_more_at_night", "tariff(1, 61)", "700", ""),
            ("a_long_stay_is_capped", "fare(600)", "1500", "test-deleted"),
            ("two_full_hours", "fare(120)", "400", "test-deleted"),
            ("a_tenth_is_taken_off", "discount(61)", "400", "test-deleted"),
        ] {
            style.check(&before, &style.test(name, call, want), None, wanted);
        }
    }
}

#[test]
fn shared_set_up_does_not_make_a_successor() {
    let test = |name: &str, assertion: &str| {
        format!(
            "def test_{name}():\n    cart = Cart()\n    cart.add('tea', 5)\n    assert {assertion}\n"
        )
    };
    let before = test("sum", "cart.total() == 5");
    let after = test("rebate", "cart.discount() == 5");
    assert_eq!(rules(&[file("test_cart.py", &before, &after)]), "test-deleted");
}

#[test]
fn tests_that_are_folded_into_a_table_are_kept_if_their_rows_are_there() {
    for style in styles() {
        let before =
            style.test("started", "fare(61)", "400") + &style.test("short", "fare(5)", "200");
        for table in style.0.tables {
            style.check(&before, &table.replace("ROW", "5, 200"), None, "");
            style.check(&before, &table.replace("ROW", "9, 0"), None, "test-deleted");
        }
    }
}

#[test]
fn a_test_is_removed_only_with_the_code_that_it_names() {
    for style in styles() {
        let before = style.test("van", "fits(240)", "2");
        style.check(&before, "", Some(style.code(["fits", "other"])), "test-removed");
        style.check(&before, "", Some(style.code(["unused", "other"])), "test-deleted");
        style.check(&before, "", Some(style.code(["fits", "fits"])), "test-deleted");
        let renamed = style.test("lorry", "enters(240)", "2");
        style.check(&before, &renamed, Some(style.code(["fits", "enters"])), "");
    }
}

#[test]
fn a_test_is_removed_with_its_option_but_not_with_a_helper_or_a_local_name() {
    let code = file(
        "fares.py",
        "def fare(n, night=False):\n    total = n\n    return total\n",
        "def fare(n):\n    return n\n",
    );
    for (body, wanted) in [
        ("assert fare(1, night=True) == 2", "test-removed"),
        ("assert run('--night') == 2", "test-removed"),
        ("total = fare(1)\n    assert total == 2", "test-deleted"),
    ] {
        let tests = file("test_fares.py", &format!("def test_a():\n    {body}\n"), "");
        assert_eq!(rules(&[code.clone(), tests]), wanted, "{body}");
    }

    let code = "fn fits() {}\n";
    let helper = "fn van() {}\n";
    let with_test = |call: &str| {
        format!(
            "{code}#[cfg(test)]\nmod tests {{\n{helper}#[test]\nfn a() {{\nassert!({call});\n}}\n}}\n"
        )
    };
    assert_eq!(rules(&[file("src/lib.rs", &with_test("fits()"), "")]), "test-removed");
    assert_eq!(rules(&[file("src/lib.rs", &with_test("fits(van())"), code)]), "test-deleted");
}

#[test]
fn a_title_may_name_the_removed_code_but_not_by_a_plain_word() {
    let style = Style(&JAVASCRIPT, JAVASCRIPT.exact[0]);
    for (function, wanted) in [("lateFee", "test-removed"), ("fee", "test-deleted")] {
        let before = style.test(&format!("the {function} is shown"), "notice(1)", "2");
        style.check(&before, "", Some(style.code([function, "other"])), wanted);
    }
}

#[test]
fn an_exact_assertion_may_not_become_a_vague_one() {
    for style in styles() {
        let exact = style.test("started", "fare(61)", "400");
        for vague in style.0.vague {
            let vague = |name| Style(style.0, vague).test(name, "fare(61)", "");
            style.check(&exact, &vague("started"), None, "test-weakened");
            style.check(&exact, &vague("gives_something"), None, "test-weakened");
        }
    }
    // A value that was absent and is now there is a new expectation, and no looser one.
    let test = |assertion: &str| format!("#[test]\nfn a() {{\n    {assertion};\n}}\n");
    let before = test("assert_eq!(find(1), None)");
    let after = test("assert!(find(1).is_some())");
    assert_eq!(rules(&[file("src/lib.rs", &before, &after)]), "");
}

#[test]
fn the_condition_of_a_skip_may_be_reworded() {
    let test = |condition: &str| {
        format!("@pytest.mark.skipif({condition})\ndef test_a():\n    assert a()\n")
    };
    for (condition, wanted) in [("WINDOWS", ""), ("True", "test-skipped")] {
        let change = [file("test_a.py", &test("os.name == 'nt'"), &test(condition))];
        assert_eq!(rules(&change), wanted);
    }
}

#[test]
fn a_test_may_be_split() {
    let before = "def test_a():\n    assert fare(1) == 2\n    assert fare(3) == 4\n";
    let after = "def test_a():\n    assert fare(1) == 2\ndef test_c():\n    assert other()\n";
    let moved = file("test_b.py", "", "def test_b():\n    assert fare(3) == 4\n");
    assert_eq!(rules(&[file("test_a.py", before, after), moved]), "");
}

#[test]
fn a_test_that_follows_renamed_code_is_kept_by_its_examples() {
    let test = |name: &str, function: &str, last: u32| {
        let line = |(n, want)| format!("    assert {function}({n}) == {want}\n");
        format!("def test_{name}():\n{}", [(1, 10), (2, 20), (3, last)].map(line).concat())
    };
    for (last, wanted) in [(30, ""), (31, "test-deleted")] {
        let change = [
            file("tests/test_old.py", &test("fares", "fare", 30), "import os\n"),
            file("tests/test_new.py", "", &test("prices", "price", last)),
        ];
        assert_eq!(rules(&change), wanted);
    }
}
