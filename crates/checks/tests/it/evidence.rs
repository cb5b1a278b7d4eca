//! Tags, declarations, reports and test code, without any runner. The binary's tests have the real ones.

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::{Overlay, Tags, declarations, overlay, reports};

fn path(name: &str) -> RepoPath {
    RepoPath::new(name).unwrap()
}

#[test]
fn tags_match_whole_in_every_spelling() {
    let tags = Tags::new(&"PROJ-142".parse().unwrap());
    for (text, wanted) in [
        ("PROJ-142 AC2", &[2][..]),
        ("test_proj_142_ac12_rounds", &[12]),
        ("TestProj142Ac1", &[1]),
        ("[PROJ-142] AC1, AC3 and AC4: rounds", &[1, 3, 4]),
        ("PROJ-1420 AC1", &[]),
        ("SUBPROJ-142 AC1", &[]),
        ("PROJ-142 accepts 1", &[]),
    ] {
        assert_eq!(Vec::from_iter(tags.find(text).iter().map(|id| id.0)), wanted, "{text}");
    }
}

#[test]
fn only_a_comment_directly_above_belongs_to_a_test() {
    let source = "// far\n\nmod cart {\n    // near\n    #[tokio::test(\n        flavor = \"x\"\n    )]\n    async fn adds() {\n        // inside\n    }\n    fn helper() {}\n    #[test] fn is_empty() {}\n}\n";
    for source in [source.to_owned(), source.replace('\n', "\r\n")] {
        let found = declarations(&path("src/lib.rs"), &source);
        let found: Vec<_> =
            found.iter().map(|it| (it.path.join("::"), it.line, it.comment.trim())).collect();
        assert_eq!(
            found,
            [
                ("cart".into(), 3, ""),
                ("cart::adds".into(), 8, "// near"),
                ("cart::is_empty".into(), 12, "")
            ]
        );
    }
}

#[test]
fn a_namesake_in_another_module_is_not_the_test() {
    let declared = declarations(&path("src/cart.rs"), "#[test]\nfn adds() {}\n").remove(0);
    let results = reports::printed(
        "Running unittests src/lib.rs (x)\nrunning 2 tests\ntest cart::adds ... ok\ntest tax::adds ... ok\n",
    );
    assert_eq!(
        Vec::from_iter(results.iter().map(|it| declared.distance(it).is_some())),
        [true, false]
    );
}

#[test]
fn what_a_failed_test_printed_is_no_result() {
    let output =
        "running 1 test\ntest a ... FAILED\n\nfailures:\n\n---- a stdout ----\ntest b ... ok\n";
    assert_eq!(
        Vec::from_iter(reports::printed(output).iter().map(reports::TestResult::name)),
        ["a"]
    );
}

#[test]
fn no_part_of_a_report_is_taken_for_all_of_it() {
    let xml = "<testsuites><testsuite name='a'><testcase name='b'/><testcase name='c'><failure/></testcase></testsuite></testsuites>";
    assert_eq!(reports::junit(xml).unwrap().len(), 2);
    assert!((0..xml.len()).all(|end| reports::junit(&xml[..end]).is_err()));
    assert!(
        reports::junit(&"<testsuite>".repeat(1000)).unwrap_err().to_string().contains("nested")
    );
    assert!(reports::jest(r#"{"testResults": [{"name": "a"}]}"#).is_err());
}

#[test]
fn the_base_gets_the_changes_tests_and_none_of_its_code() {
    let source = |code: &str, test: &str| {
        format!(
            "#![deny(warnings)]\nconst A: &str = r#\"}}\"#;\nfn {code}<'a>(_: &'a u8) {{}}\nmod inner {{\n/// Doc.\n#[cfg(all(test, unix))]\nmod tests {{ fn {test}() {{ '{{'; }} }}\n}}\n#[cfg(test)]\nmod checks;\n"
        )
    };
    let file = |name: &str, before: &str, after: &str| {
        FileChange::new(path(name), Some(before.into()), Some(after.into()))
    };
    let change = [
        file("src/lib.rs", &source("old_code", "old_test"), &source("new_code", "new_test")),
        file("src/checks.rs", "", "a"),
        file("src/fixtures.py", "", "a"),
        file("web/cart.test.ts", "", "a"),
        file("Cargo.toml", "", "[dev-dependencies]\ninsta = '1'"),
    ];
    let laid = overlay(&change, &[]);
    assert_eq!(
        Vec::from_iter(laid.iter().map(|(path, _)| path.as_str())),
        ["src/lib.rs", "src/checks.rs", "web/cart.test.ts", "Cargo.toml"]
    );
    let Overlay::Spliced(text) = &laid[0].1 else { panic!("{laid:?}") };
    let words = ["old_code", "new_test", "mod checks", "Doc.", "new_code", "old_test"];
    assert_eq!(words.map(|word| text.matches(word).count()), [1, 1, 1, 1, 0, 0], "{text}");
}
