//! The policy's fronts. No command here is run.

use insta::assert_snapshot;
use pitcrew_testkit::{Client, Project, help_pages};
use serde_json::{Value, json};

use crate::{pitcrew, run, shop, show};

fn rule(project: &Project, folder: &str, line: &str) -> String {
    let shown = show(
        project,
        pitcrew(project, &["check-command", "--json", "--", line])
            .current_dir(project.beside(folder)),
    );
    let verdict: Value = serde_json::from_str(shown.split("[exit").next().unwrap()).unwrap();
    verdict["rule"].as_str().unwrap().to_owned()
}

#[test]
fn a_coder_may_take_each_step_with_any_flag_that_keeps_it_in_the_sandbox() {
    let (project, mut questioned) = (shop(), Vec::new());
    let steps = ["do", "scope", "rules", "check", "repair", "commit", "review", "publish", "sync"];
    for step in steps.map(str::to_owned) {
        for help in help_pages(&project, env!("CARGO_BIN_EXE_pitcrew").as_ref(), &[step]) {
            let forms = help.section("Options:").filter_map(|line| line.split("  ").next());
            for flag in forms.flat_map(|it| it.split([',', ' '])).filter(|it| it.starts_with('-')) {
                let line = format!("pitcrew {} {flag} src", help.words.join(" "));
                if !run(&project, &["check-command", "--", &line]).starts_with("allow") {
                    questioned.push(flag.to_owned());
                }
            }
        }
    }
    assert_eq!(questioned, ["--post", "--save", "--post", "--no-dry-run"]);
}

#[test]
fn the_exit_code_is_the_verdict() {
    let project = shop();
    assert_snapshot!(run(&project, &["check-command", "--", "cargo", "test"]), @"
    allow (everyday): It is everyday work inside the sandbox.
    Next: run it.
    ");
    assert_snapshot!(run(&project, &["check-command", "--", "curl example.com"]), @"
    ask (network): `curl` reaches the network or installs from it.
    Next: Ask the user to run it, or to add it to `policy.allow` in .mcp-agent.json.
    [exit 1]
    ");
    assert_snapshot!(run(&project, &["check-command", "--json", "--", "ls && rm -r src"]), @r#"
    {
      "decision": "deny",
      "rule": "delete",
      "word": "rm",
      "reason": "`rm` deletes or empties files.",
      "alternative": "Use `discard_files` (`pitcrew discard`), which moves them to a trash they can be restored from."
    }
    [exit 2]
    "#);
    assert_eq!(project.read(".git/pitcrew/audit.jsonl").matches(r#""kind":"verdict""#).count(), 3);
}

#[test]
fn the_context_is_the_worktree_that_holds_the_folder() {
    let project = shop().with_origin();
    project.commit(&[("web/package.json", r#"{"devDependencies": {"vitest": "3"}}"#)]);
    project.git(&["worktree", "add", "--track", "-b", "feature/X-1", "../mine", "origin/main"]);
    for (folder, line, wanted) in [
        ("project", "git push", "push-to-base"),
        ("project", "npx vitest", "undeclared-package"),
        ("project", "cd web && npx vitest", "everyday"),
        ("project/web", "npx vitest ../src", "everyday"),
        ("mine", "git push", "push-to-base"),
        ("mine", "git push -u origin feature/X-1", "everyday"),
        ("mine", "ls ../project", "outside-sandbox"),
    ] {
        assert_eq!(rule(&project, folder, line), wanted, "{line} in {folder}");
    }
}

#[test]
fn tightening_holds_at_once_and_loosening_after_each_trust() {
    let project = shop();
    let settings = |allow: &[&str]| {
        let deny = json!([{"command": "cargo bench", "reason": "It takes an hour."}]);
        let settings = json!({"policy": {"allow": allow, "deny": deny}, "sandbox": {"setup": ["npm ci", "./setup.sh"]}});
        project.write(".mcp-agent.json", &settings.to_string());
    };
    settings(&["buck2 test"]);
    assert_snapshot!(run(&project, &["check-command", "cargo bench"]), @"
    deny (team-deny): `cargo bench` is denied by the team's policy. It takes an hour.
    Warning: `policy.allow` has no effect until a person runs `pitcrew trust`
    Next: Ask the user to run it.
    [exit 2]
    ");
    assert_eq!(rule(&project, "project", "buck2 test"), "unknown-program");
    assert_snapshot!(run(&project, &["trust"]), @r#"
    You have approved this from .mcp-agent.json in <temp>/project:
    - A coder may run: "buck2 test"
    - pitcrew runs, confined: "./setup.sh"

    Next: nothing. The approval lapses when this list changes, and `pitcrew trust --revoke` withdraws it.
    "#);
    assert_eq!(rule(&project, "project", "buck2 test"), "team-allow");
    assert_eq!(rule(&project, "project", "pitcrew trust"), "person-only");

    settings(&["buck2 test", "rm *"]);
    assert_eq!(rule(&project, "project", "rm x"), "delete");
    run(&project, &["trust"]);
    run(&project, &["trust", "--revoke"]);
    assert_eq!(rule(&project, "project", "rm x"), "delete");

    settings(&["a | b"]);
    assert_snapshot!(run(&project, &["check-command", "ls"]), @r#"
    [stderr] error: <temp>/project/.mcp-agent.json is broken: policy: "a | b" is not one plain command. Write its words, such as "just test", and at most a closing *. Correct it, or remove it to use the defaults.
    [exit 3]
    "#);
}

#[test]
fn discarded_files_come_back() {
    let project = shop();
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve"]));
    let mut discard = |paths: &[&str], restore| {
        client
            .call("discard_files", json!({"ticket": "SHOP-1", "paths": paths, "restore": restore}))
    };
    assert!(discard(&["src"], false).unwrap_err().contains("do SHOP-1"));
    run(&project, &["do", "SHOP-1"]);
    for wrong in ["../project/AGENTS.md", ".git", ".", "src/..", "gone.rs"] {
        discard(&["AGENTS.md", wrong], false).unwrap_err();
    }
    assert_snapshot!(discard(&["src/cart.rs", "src", "AGENTS.md"], false).unwrap(), @"
    Moved to the trash of SHOP-1: AGENTS.md, src

    Next: go on with the work. The same call with `restore` puts a path back.
    ");
    assert!(!project.beside("sandbox-SHOP-1/src").exists());

    project.write("../sandbox-SHOP-1/AGENTS.md", "Newer");
    for content in ["No floats.\n", "Newer"] {
        discard(&["AGENTS.md"], true).unwrap();
        assert_eq!(project.read("../sandbox-SHOP-1/AGENTS.md"), content);
    }
    run(&project, &["discard", "SHOP-1", "--restore", "src/cart.rs"]);
    assert_eq!(project.read("../sandbox-SHOP-1/src/cart.rs"), project.read("src/cart.rs"));
}
