//! `sandbox.env`, `sandbox.readable` and `sandbox.writable`, and the failures that call for them.

use std::fs;

use pitcrew_testkit::{Project, files_under};
use serde_json::json;

use super::{eventually, exec, printed, sandboxed, with_toolchain};
use crate::{assert_has, run, show};

const ADDRESS: &str = "postgres://ci:open-sesame@localhost/shop";

fn test(project: &Project) -> String {
    let mut command = with_toolchain(project, &["exec", "SHOP-1", "--", "make test"]);
    show(project, command.env("DATABASE_URL", ADDRESS).env("SHOP_KEY", "plain-words-only"))
}

fn set(project: &Project, sandbox: serde_json::Value) {
    project.write(".mcp-agent.json", &json!({"sandbox": sandbox}).to_string());
}

#[test]
fn a_withheld_variable_is_named_and_then_let_through_as_a_secret() {
    let script = r#"
        value=$(printenv "DATABASE"_URL) || exit 1
        echo "$value, ${value:14:11}, $SHOP_KEY, $TIMEOUT, $PORT"
    "#;
    let project = sandboxed(script, &[("src/db.js", "connect(process.env.DATABASE_URL);\n")]);
    let reply = test(&project);
    assert_has(
        &reply,
        &[
            "pitcrew withheld DATABASE_URL from the run, and src/db.js reads it.",
            r#"Next: Have the user set `sandbox.env` to {"DATABASE_URL": true}"#,
        ],
    );
    assert!(!reply.contains("fix the"), "{reply}");

    let env = json!({"DATABASE_URL": true, "SHOP_KEY": true, "TIMEOUT": "a 'b' $c", "PORT": 80});
    set(&project, json!({"Env": env}));
    assert_has(
        &test(&project),
        &["`sandbox.env` has no effect until", "already. Have the user run `pitcrew trust`."],
    );
    assert_has(&run(&project, &["trust"]), &[r#"own value of: "DATABASE_URL""#, "PORT=80"]);
    assert_has(&test(&project), &["\n[redacted], [redacted], [redacted], a 'b' $c, 80\n"]);
    for file in files_under(&project.beside("")) {
        let content = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        assert!(!content.contains("open-sesame") && !content.contains("plain-words"), "{file:?}");
    }

    set(&project, json!({"env": ["DATABASE_URL", "GITHUB_TOKEN"]}));
    assert_has(&test(&project), &["Failed", "`sandbox.env` has no effect until"]);
}

#[test]
fn a_check_that_fails_for_a_withheld_variable_names_it() {
    let script = "grep -q old src/db.js || printenv \"DATABASE\"_URL";
    let project = sandboxed(script, &[("src/db.js", "old();\n")]);
    project.write("../sandbox-SHOP-1/src/db.js", "connect(process.env.DATABASE_URL);\n");
    let mut check = with_toolchain(&project, &["check", "SHOP-1"]);
    let reply = show(&project, check.env("DATABASE_URL", ADDRESS));
    assert_has(&reply, &["withheld DATABASE_URL", r#"`sandbox.env` to {"DATABASE_URL": true}"#]);
    assert!(!reply.to_lowercase().contains("fix the code"), "{reply}");
}

#[test]
fn a_variable_that_the_output_names_is_the_likely_cause() {
    let project = sandboxed("echo \"KeyError: 'GITHUB\"_TOKEN\\'; exit 1", &[]);
    assert_has(&test(&project), &["withheld GITHUB_TOKEN from the run, and the output names it."]);
}

#[test]
fn the_set_up_names_a_withheld_variable_and_then_gets_it() {
    let files = [
        (".mcp-agent.json", r#"{"sandbox": {"setup": "make build"}}"#),
        ("Makefile", "build:\n\t@: $${GITHUB_TOKEN:?}\ntest:\n\t@false\n"),
    ];
    let project = sandboxed("", &files);
    let named = ["Set-up failure", "withheld GITHUB_TOKEN", "set `sandbox.env` to"];
    assert_has(&test(&project), &named);

    set(&project, json!({"setup": "make build", "env": ["GITHUB_TOKEN"]}));
    run(&project, &["trust"]);
    show(&project, &mut with_toolchain(&project, &["do", "SHOP-1"]));
    // A command that came first would run the set-up itself, and not leave it to the background.
    let record = project.path().join(".git/pitcrew/tickets/SHOP-1/setup.json");
    eventually(|| record.exists());
    let reply = test(&project);
    assert!(reply.starts_with("Failed") && !reply.contains("Set-up"), "{reply}");
}

#[test]
fn the_setting_for_a_folder_in_the_checkout_is_one_that_can_be_approved() {
    let project = sandboxed("mkdir -p ../project/.cache && touch ../project/.cache/new", &[]);
    assert_has(&test(&project), &[r#"`sandbox.writable` to ["<temp>/project/.cache"]"#]);
    set(&project, json!({"writable": [project.path().join(".cache")]}));
    run(&project, &["trust"]);
    assert_has(&test(&project), &["Passed"]);
}

#[test]
fn an_unrelated_variable_or_refusal_is_not_blamed() {
    let script = "echo 'ok 1 - needs no DATABASE'_URL; touch mine; ./mine; exit 1";
    let project = sandboxed(
        script,
        &[
            (".github/workflows/ci.yml", "env: {DATABASE_URL: x}\n"),
            ("README.md", "Set DATABASE_URL.\n"),
            ("scripts/release.js", "process.env.SHOP_KEY;\n"),
            ("src/cart.js", "// See DATABASE_URL.\nprocess.env.OLD_DATABASE_URL;\n"),
            ("src/updates.js", "process.env.GITHUB_TOKEN;\n"),
        ],
    );
    let reply = test(&project);
    assert_has(&reply, &["Permission denied", "Next: fix the first failure"]);
    assert!(!reply.contains("Likely cause"), "{reply}");
}

#[test]
fn a_refused_path_is_named_with_a_setting_that_works() {
    let script =
        "set -e; cat \"$HOME/corpus/words\"; cat \"${PWD%/*}/home/notes\"; echo x > ../out/new";
    let project = sandboxed(script, &[]);
    project.write("../home/corpus/words", "words\n");
    project.write("../home/notes", "notes\n");
    fs::create_dir(project.beside("out")).unwrap();
    let approve = |sandbox| {
        set(&project, sandbox);
        run(&project, &["trust"]);
    };

    assert_has(&test(&project), &[r#"`sandbox.readable` to ["~/corpus/words"]"#]);
    approve(json!({"readable": ["~/corpus"]}));
    assert_has(&test(&project), &["may not read ~/notes", r#"`sandbox.readable` to ["~/notes"]"#]);
    approve(json!({"readable": ["~/corpus", "~/notes"]}));
    assert_has(
        &test(&project),
        &["may not write <temp>/out/new", r#"`sandbox.writable` to ["<temp>/out"]"#],
    );
    let all = json!({"readable": ["~/corpus", "~/notes"], "writable": [project.beside("out")]});
    set(&project, all.clone());
    assert_has(&test(&project), &["Failed", "have no effect until a person runs `pitcrew trust`"]);
    approve(all);
    assert_has(&test(&project), &["Passed", "words\nnotes"]);
    assert_eq!(project.read("../out/new"), "x\n");
}

#[test]
fn settings_that_would_undo_confinement_or_make_no_sense_are_refused() {
    let project = sandboxed("", &[]);
    for (sandbox, cause) in [
        (json!({"env": {"A-B": "x"}}), "is no variable's name"),
        (json!({"env": ["HOME=/"]}), "HOME is pitcrew's to set"),
        (json!({"env": {"A": null}}), "expected a list of names"),
        (json!({"readable": ["data"]}), "must start with `/` or `~/`"),
        (json!({"readable": ["~/pitcrew"]}), "would open pitcrew's own config"),
        (json!({"writable": [project.path()]}), "would open the shared git folder"),
    ] {
        set(&project, sandbox);
        assert_has(&run(&project, &["trust"]), &[cause, "[exit"]);
    }
}

#[test]
fn an_approval_that_was_stored_without_these_settings_still_holds() {
    let settings = r#"{"policy": {"allow": ["bash setup.sh"]}}"#;
    let project = sandboxed("true", &[(".mcp-agent.json", settings), ("setup.sh", "echo ran")]);
    let trusted = json!({"trusted": {"allow": ["bash setup.sh"], "commands": []}});
    let config = json!({"version": 1, "projects": {project.path().to_str().unwrap(): trusted}});
    project.write("../home/pitcrew/config.json", &config.to_string());
    assert_eq!(printed(&exec(&project, &[], "bash setup.sh")), "ran");
}
