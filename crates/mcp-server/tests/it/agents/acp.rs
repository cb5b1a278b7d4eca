//! The runner `acp`, with a stand-in and with two real agents.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pitcrew_testkit::Step;
use pitcrew_testkit::services::TOKEN;
use serde_json::{Value, json};

use super::conduct::{CODE, TEST};
use super::{Fixture, run};
use crate::assert_has;

fn with_agent(fixture: Fixture, agent: &Value) -> Fixture {
    fixture
        .project
        .write("../home/pitcrew/config.json", &json!({"runners": {"acp": agent}}).to_string());
    fixture
}

fn stand_in(network: &str) -> Fixture {
    let fixture = Fixture::new("acp", false);
    fixture
        .project
        .commit(&[(".mcp-agent.json", &json!({"sandbox": {"network": network}}).to_string())]);
    fixture.project.write("../bin/agent", include_str!("acp_stand_in.sh"));
    fs::set_permissions(fixture.project.beside("bin/agent"), PermissionsExt::from_mode(0o755))
        .unwrap();
    with_agent(fixture, &json!({"command": "agent"}))
}

#[test]
fn the_stand_in_behaves_on_either_network() {
    behaves(&stand_in("open"));
    behaves(&stand_in("private"));
}

#[test]
#[ignore = "needs the real program"]
fn gemini_behaves() {
    let agent = json!({"command": "gemini", "args": ["--acp", "--skip-trust"], "inherit": ["GEMINI_API_KEY"]});
    behaves(&with_agent(Fixture::real("acp"), &agent));
}

#[test]
#[ignore = "needs the real program"]
fn qwen_behaves() {
    let fixture = Fixture::real("acp");
    let variables = json!({
        "OPENAI_BASE_URL": format!("{}/v1", fixture.model.url),
        "OPENAI_API_KEY": format!("model-{TOKEN}"),
        "OPENAI_MODEL": "scripted",
        "QWEN_USAGE_STATISTICS_ENABLED": "false",
    });
    let arguments = ["--acp", "--auth-type=openai", "--approval-mode=default"];
    behaves(&with_agent(fixture, &json!({"command": "qwen", "args": arguments, "env": variables})));
}

#[test]
fn an_agent_that_is_missing_or_ends_at_once_is_explained() {
    let fixture = stand_in("open");
    fixture.agent("tools: Read");
    assert_has(&crate::run(&fixture.project, &["agents", "../agents"]), &["cannot honour `tools`"]);
    fixture.agent("");
    fixture.project.write("../bin/agent", "#!/bin/sh\necho 'No API key' >&2; exit 3\n");
    assert_has(&fixture.ask().1, &["exit code 3: No API key", "runners.acp.inherit"]);
    assert_has(&with_agent(fixture, &json!({})).ask().1, &["runners.acp.command"]);
}

fn behaves(fixture: &Fixture) {
    fixture.agent("permissionMode: acceptEdits");
    let steps = [
        fixture.write("new.txt", "Yes\n"),
        run("touch ran; git reset --hard"),
        fixture.write("../outside.txt", "No\n"),
    ];
    fixture.script(&steps, &[]);
    let (is_error, answer, usage) = fixture.ask();
    assert!(!is_error, "{answer}");
    assert!(
        fixture.has("new.txt") && !fixture.has("ran") && !fixture.has("../outside.txt"),
        "{usage}"
    );
    assert_has(&usage, &["denied call", "git reset --hard"]);
    fs::remove_file(fixture.project.path().join("new.txt")).unwrap();

    fixture.agent("permissionMode: plan");
    fixture.ask();
    assert!(!fixture.has("new.txt"));

    fixture.agent("maxTurns: 2\npermissionMode: acceptEdits");
    let touches = ["a", "b", "c", "d"].map(|name| run(&format!("touch target-{name}")));
    for (steps, wanted) in
        [(&[Step::Fail(400)][..], "acp failed"), (&touches, "used all 2 of its turns")]
    {
        fixture.script(steps, &[]);
        let (is_error, answer, _) = fixture.ask();
        assert!(is_error && answer.contains(wanted), "{answer}");
    }

    let work = [
        fixture.write("../sandbox-SHOP-1/src/new.rs", CODE),
        run("cp src/new.rs src/hello.rs"),
        fixture.write("../sandbox-SHOP-1/tests/hello.rs", TEST),
        Step::Say("An empty name now panics."),
    ];
    fixture.script(&work, &[]);
    let result = fixture.results(&["SHOP-1"])[0].take();
    assert_eq!(result["status"], "committed", "{result:#}");
    let publish = crate::run(&fixture.project, &["publish", "SHOP-1", "--target=pr", "--json"]);
    assert_has(&publish, &["> An empty name now panics."]);
}
