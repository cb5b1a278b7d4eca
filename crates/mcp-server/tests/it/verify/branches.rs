//! Which change is judged, by which settings, and what is left behind.

use std::fs;

use insta::assert_snapshot;
use pitcrew_testkit::{Project, files_under};

use super::{LOWER_RATE, each, json_of, shop, verify};
use crate::{assert_has, pitcrew, run, show};

#[test]
fn committed_and_uncommitted_work_is_judged_and_the_checkout_stays_as_it_is() {
    let project = shop(&[]);
    project.commit(&LOWER_RATE[..1]);
    project.git(&["switch", "main"]);
    project.commit(&[("other.txt", "Not the branch's.\n")]);
    project.git(&["switch", "work"]);
    project.write(LOWER_RATE[1].0, LOWER_RATE[1].1);
    let contents = || {
        let files = files_under(&project.path()).into_iter();
        Vec::from_iter(files.map(|path| (fs::read(&path).unwrap(), path)))
    };
    let before = contents();

    let verdict = verify(&project, &[]);
    assert_eq!(verdict["status"], "passed");
    assert_eq!(verdict["files_checked"], serde_json::json!(["src/prices.sh", "tests/rate.case"]));
    assert!(verdict["commit"].is_null() && each(&verdict, "doubts", "rule").is_empty());
    assert_eq!(contents(), before);

    let commit = project.commit(&[]);
    for _ in 0..2 {
        assert_eq!(verify(&project, &["--junit=out/verdict.xml"])["commit"], commit);
    }
    assert_has(&project.read("out/verdict.xml"), &["make test"]);
}

#[test]
fn a_branch_cannot_loosen_its_own_gate() {
    let project = shop(&[]);
    project.git(&["switch", "main"]);
    project.commit(&[(
        ".mcp-agent.json",
        "\u{FEFF}{\"checks\": \"sh tests/run.sh\", \"sandbox\": {\"setup\": []}}\r\n",
    )]);
    project.git(&["switch", "work"]);
    project.commit(&[
        (".mcp-agent.json", r#"{"checks": "true"}"#),
        (".github/workflows/ci.yml", "on: push\n"),
        ("requirements.txt", "left-pad\n"),
        ("src/prices.sh", "rate=10\n"),
    ]);
    let verdict = verify(&project, &[]);
    assert_eq!(each(&verdict, "commands", "command"), ["sh tests/run.sh"]);
    assert_eq!(each(&verdict, "issues", "rule"), ["check-failed"]);
    assert_eq!(each(&verdict, "notes", "rule"), ["RMD-116", "ci-edited", "settings-edited"]);
}

#[test]
fn source_with_no_test_is_a_doubt_that_blocks_only_if_asked_to() {
    let project = shop(&[("tests/old.case", "was broken:src/prices.sh:discount=\n")]);
    project.commit(&[LOWER_RATE[0], ("tests/notes.txt", "No test reads this.\n")]);
    let verdict = verify(&project, &[]);
    assert_eq!(verdict["status"], "passed");
    assert_eq!(each(&verdict, "doubts", "rule"), ["no-test"]);
    assert_eq!(each(&verdict, "known_failures", "name"), ["was broken"]);
    assert_eq!(each(&verify(&project, &["--strict"]), "issues", "rule"), ["no-test"]);
}

#[test]
fn a_secret_in_an_earlier_commit_blocks() {
    let project = shop(&[]);
    project.commit(&[("src/key.sh", &format!("token=ghp_{}\n", "k3Vq9Zt7Lm2X".repeat(3)))]);
    project.commit(&[("src/key.sh", "token=$TOKEN\n")]);
    assert_eq!(each(&verify(&project, &[]), "issues", "rule"), ["secret-in-history"]);
}

#[test]
fn tests_that_need_a_folder_built_by_hand_get_it_with_a_warning() {
    let built = ("tests/built.case", "is built:dist/shop:ready\n");
    let project = shop(&[(".gitignore", "dist/\n"), built]);
    project.write("dist/shop", "ready\n");
    project.commit(&LOWER_RATE);
    let verdict = verify(&project, &[]);
    assert_eq!(each(&verdict, "commands", "status"), ["passed"]);
    assert_has(&verdict["warnings"].to_string(), &["the tests need `dist`"]);
}

#[test]
fn each_dead_end_names_its_cause_and_its_fix() {
    let project = shop(&[]);
    let outside =
        show(&project, pitcrew(&project, &["verify"]).current_dir(project.beside("home")));
    assert_has(&outside, &["is not in a git repository", "`git init`", "[exit 3]"]);
    assert_has(
        &run(&project, &["verify"]),
        &["Nothing has changed since main.", "`--base`", "[exit 1]"],
    );
    assert_snapshot!(run(&project, &["verify", "--base=nowhere"]), @r#"
    [stderr] error: the base "nowhere" is no branch or commit here. Name another with `--base`, or fetch it with `git fetch origin BRANCH:BRANCH`.
    [exit 3]
    "#);
    project.git(&["branch", "--move", "main", "stable"]);
    assert_has(&run(&project, &["verify"]), &["there is no base", "`--base`", "[exit 3]"]);
    project.git(&["switch", "--orphan", "apart"]);
    project.commit(&[("notes.txt", "1\n")]);
    assert_has(&run(&project, &["verify", "--base=stable"]), &["shares no commit", "[exit 3]"]);

    let bare = Project::new(&[("notes.txt", "1\n")]);
    bare.write("notes.txt", "2\n");
    assert_has(
        &run(&bare, &["verify"]),
        &["No test command was found", "set `checks`", "[exit 1]"],
    );
}

#[test]
fn shards_that_are_joined_give_the_verdict_of_one_run() {
    let runner = crate::lifecycle::RUNNER.replace(
        "IFS=: read",
        r#"[ -z "$PITCREW_SHARD" ] || [ $((${#case} % 2 + 1)) = "${PITCREW_SHARD%/*}" ] || continue
        IFS=: read"#,
    );
    let old = ("tests/old.case", "was broken:src/prices.sh:discount=\n");
    let project =
        shop(&[("tests/run.sh", &runner), old, ("tests/rate.case", "is ten:src/prices.sh:=10\n")]);
    project.commit(&LOWER_RATE[..1]);

    assert_has(
        &run(&project, &["verify", "--shard=1/2", "--part=../parts/1.json"]),
        &["ran 2 tests"],
    );
    assert_has(
        &run(&project, &["verify", "--join", "../parts"]),
        &["the part 2/2 is missing", "[exit 3]"],
    );
    assert_has(
        &run(&project, &["verify", "--shard=2/2", "--part=../parts/2.json"]),
        &["ran 1 test,"],
    );
    let whole = verify(&project, &[]);
    let joined = json_of(&mut pitcrew(&project, &["verify", "--join", "../parts"]));
    assert_eq!(each(&whole, "issues", "rule"), ["check-failed"]);
    for field in ["status", "issues", "doubts", "known_failures", "tests"] {
        assert_eq!(joined[field], whole[field], "{field}");
    }

    project.commit(&[("notes.txt", "More.\n")]);
    assert_has(
        &run(&project, &["verify", "--join", "../parts"]),
        &["is of other content", "[exit 3]"],
    );
}
