use insta::assert_snapshot;
use pitcrew_crew::AgentKind;

use crate::{READY, shop, work};

#[test]
fn the_published_schema_is_current() {
    let published = include_str!("../../../../docs/mcp-agent.schema.json");
    let published: serde_json::Value = serde_json::from_str(published).unwrap();
    assert_eq!(published, pitcrew_crew::settings_schema(), "run `cargo xtask generate`");
}

#[tokio::test]
async fn settings_as_people_save_them() {
    let settings = "\u{FEFF}{\r\n// ours\r\n\"routing\": {\"refactorLabels\": [\"chore\"]},\r\n\"rulesFile\": 1,\r\n}";
    let ticket = format!("---\nlabels: [Chore]\n---\n{READY}");
    let project = shop(&[(".mcp-agent.json", settings), (".tickets/SHOP-1.md", &ticket)]);
    let outcome = work(&project, |_| {}).await.unwrap();
    assert_eq!(outcome.route.agent, AgentKind::Refactor);
    assert!(outcome.to_string().contains("has the unknown setting `rulesFile`, which is ignored"));
}

#[tokio::test]
async fn broken_settings_are_named() {
    let project = shop(&[]);
    let mut errors = Vec::new();
    for settings in [
        "{\n\"budget\": }",
        r#"{"sandbox": {"dir": 3}}"#,
        r#"{"budget": 1}"#,
        r#"{"version": 2}"#,
        "7",
    ] {
        project.write(".mcp-agent.json", settings);
        errors.push(work(&project, |_| {}).await.unwrap_err().to_string());
    }
    assert_snapshot!(project.scrub(&errors.join("\n")), @"
    <temp>/project/.mcp-agent.json is broken: Unexpected close brace on line 2 column 11. Correct it, or remove it to use the defaults.
    <temp>/project/.mcp-agent.json is broken: sandbox.dir: invalid type: integer `3`, expected a string. Correct it, or remove it to use the defaults.
    <temp>/project/.mcp-agent.json is broken: `budget` must be from 500 to 1000000 tokens. Correct it, or remove it to use the defaults.
    <temp>/project/.mcp-agent.json is broken: it has version 2, which needs a newer pitcrew. Correct it, or remove it to use the defaults.
    <temp>/project/.mcp-agent.json is broken: invalid type: integer `7`, expected an object. Correct it, or remove it to use the defaults.
    ");
}
