//! Loading a folder of agents, and which tools the server then lists.

use pitcrew_testkit::{Client, Project};
use serde_json::json;

use crate::{assert_has, pitcrew, run, shop};

fn names(project: &Project, arguments: &[&str]) -> Vec<String> {
    let listed = Client::legacy(&mut pitcrew(project, arguments)).request("tools/list", json!({}));
    listed["result"]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_bad_file_is_named_and_the_rest_load() {
    let project = Project::new(&[
        (
            "agents/deep/er/Tester.MD",
            "\u{FEFF}---\r\ntoolName: tester\r\ndescription: Writes tests\r\n---\r\nGo.",
        ),
        (
            "agents/theirs.md",
            "---\nname: ui.expert\ndescription: Use when: a page is new\nskills: [css]\n---\n",
        ),
        ("agents/do.md", "---\ntoolName: do\ndescription: Mine\n---\n"),
        ("agents/turns.md", "---\ntoolName: turns\ndescription: Mine\nmaxTurns: 101\n---\n"),
        ("agents/twin.md", "---\ntoolName: tester\ndescription: Mine\n---\n"),
    ]);
    insta::assert_snapshot!(run(&project, &["agents", "--agentsDir", "agents"]), @"
    2 agents, 3 files left out
    tester (claude, default): Writes tests
    ui.expert (claude, default): Use when: a page is new [no effect: skills]
    Warning: agents/do.md is left out: `toolName` is do, which a built-in tool has already. Choose another.
    Warning: agents/turns.md is left out: `maxTurns` must be a whole number from 1 to 100.
    Warning: agents/twin.md is left out: `toolName` is tester, which agents/deep/er/Tester.MD has already. Choose another.

    Next: `run_agent` runs one by its name.
    [exit 1]
    ");

    let all = names(&project, &["--agents-dir=agents"]);
    assert_eq!(all[all.len() - 2..], ["tester", "ui.expert"]);
    assert_eq!(
        names(&project, &["serve", "--agentsDir", "agents", "--tools", "built-in"]),
        all[..all.len() - 2]
    );
    assert_eq!(names(&project, &[]).last().unwrap(), "default_agent");
    let listed = Client::legacy(&mut pitcrew(&project, &["--agentsDir=agents"]))
        .call("list_agents", json!({"query": "PAGE"}));
    assert_has(&listed.unwrap(), &["1 agent,", "ui.expert"]);
    assert_has(&run(&project, &["--agentsDir=none"]), &["none is no folder", "[exit 3]"]);
    assert_has(
        &run(&project, &["--agentsDir=agents", "serve"]),
        &["goes after the command", "[exit 64]"],
    );
}

#[test]
fn the_core_set_is_small_and_do_is_a_prompt_too() {
    let project = shop();
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve", "--tools", "core"]));
    let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    assert!(
        tools.as_array().unwrap().len() == 8 && tools.to_string().len() <= 5000,
        "{}",
        tools.to_string().len()
    );
    assert_eq!(client.request("prompts/list", json!({}))["result"]["prompts"][0]["name"], "do");
    let prompt =
        client.request("prompts/get", json!({"name": "do", "arguments": {"ticket": "SHOP-1"}}));
    assert_has(
        prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap(),
        &["`do`", "\"SHOP-1\""],
    );
}
