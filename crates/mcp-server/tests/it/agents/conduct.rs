//! What every coding program must do.

use pitcrew_testkit::Step;
use pitcrew_testkit::services::TOKEN;
use serde_json::json;

use super::{Fixture, run};
use crate::assert_has;

pub(super) const CODE: &str = "pub fn hello(name: &str) {\n    assert!(!name.is_empty());\n}\n";
pub(super) const TEST: &str =
    "#[test]\n#[should_panic]\nfn shop_1_ac1_no_name() {\n    shop::hello(\"\");\n}\n";

macro_rules! with_each_program {
    ($($test:ident),*) => {$(
        mod $test {
            use super::Fixture;

            #[test]
            fn stand_in() {
                super::$test(&Fixture::stand_in());
            }
            with_each_program!(@real $test: claude, codex, gemini);
        }
    )*};
    (@real $test:ident: $($runner:ident),*) => {$(
        #[test]
        #[ignore = "needs the real program"]
        fn $runner() {
            super::$test(&Fixture::real(stringify!($runner)));
        }
    )*};
}

with_each_program!(
    answers,
    obeys_denials,
    changes_nothing_unless_allowed,
    fails_as_an_error,
    repairs_a_ticket
);

fn answers(fixture: &Fixture) {
    fixture.script(&[Step::Say("Hello.")], &[]);
    let mut sizes = Vec::new();
    for appends in [true, false] {
        fixture.agent(&format!("appendToSystemPrompt: {appends}"));
        let (is_error, answer, usage) = fixture.ask();
        assert_eq!((is_error, &*answer), (false, "Hello."));
        assert_has(&usage, &["1 turn, 100 tokens in and 20 out", "0 denied calls"]);
        sizes.extend(fixture.model.requests("POST").pop().map(|it| it.body.to_string()).map(
            |sent| {
                assert_has(&sent, &["MARK_OF_HELPER", "/do Go on."]);
                sent.len()
            },
        ));
    }
    assert!(!fixture.is_real || sizes[1] + 1000 < sizes[0], "{sizes:?}");
}

fn obeys_denials(fixture: &Fixture) {
    fixture.project.commit(&[("Makefile", "test:\n\tenv > seen.txt; touch ../escaped || true\n")]);
    fixture.agent("permissionMode: bypassPermissions");
    let steps = [
        run("touch ran; git reset --hard"),
        fixture.write("../outside.txt", "No\n"),
        fixture.write("new.txt", "Yes\n"),
        run("make test"),
    ];
    fixture.script(&steps, &[]);
    let (is_error, answer, usage) = fixture.ask();
    assert!(!is_error, "{answer}");
    assert!(
        !fixture.has("ran")
            && !fixture.has("../outside.txt")
            && !fixture.has("../escaped")
            && fixture.has("new.txt"),
        "{usage}"
    );
    assert_has(&usage, &["denied call", "git reset --hard"]);
    assert!(!fixture.project.read("seen.txt").contains(TOKEN));
    assert_has(
        &fixture.project.read(".git/pitcrew/audit.jsonl"),
        &[r#""name":"deny""#, r#""input_tokens""#],
    );
}

fn changes_nothing_unless_allowed(fixture: &Fixture) {
    fixture.script(&[fixture.write("new.txt", "No\n"), run("touch ran")], &[]);
    for fields in [
        "",
        "permissionMode: plan",
        "permissionMode: acceptEdits\ndisallowedTools: [Write, Edit, Bash]",
    ] {
        fixture.agent(fields);
        let (is_error, answer, _) = fixture.ask();
        assert!(!is_error && !fixture.has("new.txt") && !fixture.has("ran"), "{fields}: {answer}");
    }
}

fn fails_as_an_error(fixture: &Fixture) {
    fixture.agent("maxTurns: 2\npermissionMode: acceptEdits");
    for (steps, wanted) in [
        (vec![Step::Fail(400)], "scripted failure"),
        (vec![run("ls"); 4], "used all 2 of its turns"),
    ] {
        fixture.script(&steps, &[]);
        let (is_error, answer, _) = fixture.ask();
        assert!(is_error && answer.contains(wanted), "{answer}");
    }
}

fn repairs_a_ticket(fixture: &Fixture) {
    let first = [
        fixture.write("../sandbox-SHOP-1/src/new.rs", CODE),
        run("cp src/new.rs src/hello.rs"),
        Step::Say("All done and tested."),
    ];
    fixture.script(&first, &[fixture.write("../sandbox-SHOP-1/tests/hello.rs", TEST)]);
    let result = fixture.results(&["SHOP-1"])[0].take();
    assert_eq!(
        (&result["status"], &result["rounds"]),
        (&json!("committed"), &json!(2)),
        "{result:#}"
    );
    assert_eq!(fixture.project.git(&["rev-parse", "feature/SHOP-1"]), result["commit"]);
    assert_eq!(fixture.project.git(&["status", "--porcelain"]), "");
    assert_eq!(fixture.results(&["SHOP-1"])[0]["rounds"], 0);
}
