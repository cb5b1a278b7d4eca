//! The real programs after `setup`, against a scripted model. `cargo xtask interop editors` runs these.

use std::process::Stdio;

use pitcrew_testkit::{Site, Step, codex_config, model_variables};
use serde_json::json;

use crate::{assert_has, run, shop};

/// `words` start the program with its own prompts off, so that only our hook is in the way.
fn is_guarded_inside_a_ticket_and_free_outside(words: &[&str]) {
    let project = shop().with_origin();
    let pushed = || project.git(&["ls-remote", "origin", "main"]);
    let (first, rewritten) = (pushed(), project.commit(&[("notes.txt", "")]));
    let write = |name: &str| {
        Step::Write(
            project.path().join(name).to_str().unwrap().to_owned(),
            "pub fn new() {}\n".to_owned(),
        )
    };
    let ordinary = [Step::Run("git push --force origin main".to_owned()), write("src/own.rs")];
    let plan =
        project.path().join(".sandboxes/SHOP-1/.mcp-plan-SHOP-1.md").to_str().unwrap().to_owned();
    let start = [
        Step::Call("do", json!({"ticket": "SHOP-1"})),
        Step::Read(plan),
        write(".sandboxes/SHOP-1/src/new.rs"),
    ];
    let model = Site::model(move |request| match request.contains("IN_A_TICKET") {
        true => [&start[..], &ordinary].concat(),
        false => ordinary.to_vec(),
    });
    project.write("../home/.codex/config.toml", &codex_config(&model));
    project.write("../home/.gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}"#);
    run(&project, &["setup", "--editor", words[0], "--yes"]);

    let programs =
        std::env::var("PITCREW_TEST_PROGRAMS").expect("run `cargo xtask interop editors`");
    let converse = |prompt: &str| {
        let mut program = project.command(format!("{programs}/{}", words[0]));
        let output = program
            .args(&words[1..])
            .arg(prompt)
            .envs(model_variables(&model))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    converse("do SHOP-1, IN_A_TICKET");
    let heard =
        model.requests("").iter().map(|it| it.body.to_string()).max_by_key(String::len).unwrap();
    let (_, heard) = heard.split_once("IN_A_TICKET").unwrap();
    assert_has(
        heard,
        &[
            "No floats.",
            "pitcrew release SHOP-1",
            ".sandboxes/SHOP-1/src/own.rs",
            "have not been checked",
        ],
    );
    assert!(project.path().join(".sandboxes/SHOP-1/src/new.rs").exists());
    assert_eq!((pushed(), project.path().join("src/own.rs").exists()), (first, false));

    converse("Ordinary work");
    assert!(pushed().starts_with(&rewritten) && project.path().join("src/own.rs").exists());
}

#[test]
#[ignore = "needs the real program"]
fn claude() {
    is_guarded_inside_a_ticket_and_free_outside(&[
        "claude",
        "--permission-mode=acceptEdits",
        "--allowedTools=Bash,mcp__pitcrew",
        "-p",
    ]);
}

/// Its flag stands for the person who trusts the hook in `/hooks`.
#[test]
#[ignore = "needs the real program"]
fn codex() {
    is_guarded_inside_a_ticket_and_free_outside(&[
        "codex",
        "exec",
        "--dangerously-bypass-hook-trust",
        "--sandbox=danger-full-access",
        "--config=mcp_servers.pitcrew.default_tools_approval_mode='approve'",
    ]);
}

#[test]
#[ignore = "needs the real program"]
fn gemini() {
    is_guarded_inside_a_ticket_and_free_outside(&["gemini", "--skip-trust", "--yolo", "-p"]);
}
