use insta::assert_snapshot;
use pitcrew_testkit::Client;
use serde_json::json;

use crate::{pitcrew, shop};

#[test]
fn both_generations_of_client_get_a_plan() {
    for connect in [Client::legacy, Client::stateless] {
        let project = shop();
        let mut client = connect(
            pitcrew(&project, &["serve"])
                .env("PITCREW_LOG", "trace")
                .stderr(std::process::Stdio::null()),
        );
        let reply = client.call("do", json!({"ticket": "SHOP-1"})).unwrap();
        assert!(reply.contains(".mcp-plan-SHOP-1.md"), "{reply}");
        assert!(
            client
                .call("agent_ba", json!({"ticket": "SHOP-1"}))
                .unwrap()
                .contains("nothing to ask")
        );
        assert!(
            client.call("agent_developer", json!({"ticket": "SHOP-2"})).unwrap().contains("Plan: ")
        );
    }
}

#[test]
fn the_tools_list_small_and_annotated() {
    let project = shop();
    let mut client =
        Client::legacy(&mut pitcrew(&project, &["mcp", "serve", "--transport", "stdio"]));
    let mut tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    tools.sort_all_objects();
    assert!(tools.to_string().len() <= 18_000);
    let line = |tool: &serde_json::Value| {
        let arguments: Vec<_> =
            tool["inputSchema"]["properties"].as_object().unwrap().keys().cloned().collect();
        let hints =
            tool["annotations"].as_object().unwrap().iter().filter(|(_, set)| **set == true);
        let hints: Vec<_> = hints.map(|(hint, _)| hint.trim_end_matches("Hint")).collect();
        format!(
            "{}({}) {}\n",
            tool["name"].as_str().unwrap(),
            arguments.join(", "),
            hints.join(" ")
        )
    };
    assert_snapshot!(tools.as_array().unwrap().iter().map(line).collect::<String>(), @"
    agent_ba(post, project_path, rulesFiles, text, ticket) idempotent openWorld
    agent_developer(post, project_path, rulesFiles, text, ticket) idempotent openWorld
    agent_refactor(post, project_path, rulesFiles, text, ticket) idempotent openWorld
    agent_reviewer(post, pr, project_path, rulesFiles, text, ticket) idempotent openWorld
    capture_behavior_feedback(pattern, project_path, rule) destructive
    check_command(command, project_path, ticket) readOnly
    discard_files(paths, project_path, restore, ticket) 
    do(ba, base, developer, dry_run, post, project_path, refactor, rulesFiles, squad, text, ticket) idempotent openWorld
    downstream_call(arguments, post, project_path, server, tool) destructive openWorld
    downstream_list_tools(project_path, server, tool) openWorld readOnly
    execute_parallel_pipeline(concurrency, post, project_path, steps) destructive openWorld
    generate_task_metrics_report(conversation, project_path, since, ticket, until) readOnly
    get_context(paths, project_path, query, symbol, ticket) readOnly
    list_agents(project_path, query) readOnly
    list_behavior_rules(project_path) readOnly
    matrix_check(answers, batch_id, brief, changed_files, coder, evidence, project_path, reason, result_json_path, summary, ticket, widen) idempotent openWorld
    matrix_commit(batch_id, coder, files_changed, message, model, project_path, provider, result_json_path, summary, ticket) idempotent
    matrix_plan_batch(coder, dry_run, goal, project_path, ticket, version) 
    matrix_prompt(batch_id, coder, project_path, ticket, write_files) idempotent
    matrix_publish(build_id, dry_run, matrix_commit_id, project_path, target, ticket) idempotent openWorld
    matrix_repair(batch_id, coder, issue, project_path, restore, ticket, validation_id) idempotent
    parse_audit_log(conversation, failed, kind, limit, project_path, since, ticket, until) readOnly
    remove_behavior_rule(id, project_path) destructive idempotent
    run_agent(agent, project_path, prompt, ticket) destructive openWorld
    run_command(command, project_path, ticket, timeout) destructive openWorld
    run_squad(post, project_path, rulesFiles, text, ticket) idempotent openWorld
    show_rules(paths, project_path, rulesFiles, ticket) readOnly
    sync(abort, project_path, rebase, ticket) idempotent openWorld
    verify(base, project_path, strict, text, ticket) idempotent openWorld
    default_agent(project_path, prompt, ticket)
    ");
}

#[test]
fn the_server_outlives_bad_input() {
    let project = shop();
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve"]));
    for line in ["not json", "[]", r#"{"jsonrpc":"2.0"}"#, ""] {
        client.send(line);
    }
    for (tool, arguments, wanted) in [
        ("do", json!({}), "no ticket was named"),
        ("do", json!({"ticket": []}), "`ticket` must be"),
        ("do", json!({"key": "SHOP-1"}), "has no argument"),
        ("do", json!({"ticket": "SHOP-1", "rules_files": "x.md"}), "x.md"),
        ("do", json!({"ticket": "SHOP-1", "ba": true, "squad": true}), "only one agent"),
        ("do", json!({"ticket": "SHOP-1", "project_path": "../home"}), "not in a git repository"),
        ("parse_audit_log", json!({"since": "soon"}), "is not a time"),
        ("remove_behavior_rule", json!({"id": 9}), "no learned rule"),
        ("undo", json!({}), "not found"),
    ] {
        let error = client.call(tool, arguments).unwrap_err();
        assert!(error.contains(wanted), "{error}");
    }
    client.call("do", json!({"ticket": "SHOP-1"})).unwrap();
}

#[test]
fn a_rule_taught_in_one_window_is_there_in_the_other() {
    let project = shop();
    let [mut one, mut other] = [(); 2].map(|()| Client::legacy(&mut pitcrew(&project, &["serve"])));
    let replies = [
        one.call("capture_behavior_feedback", json!({"rule": "No dbg\nlines", "pattern": "dbg!"})),
        other.call("list_behavior_rules", json!({})),
        other.call("show_rules", json!({"ticket": "SHOP-1"})),
        other.call("remove_behavior_rule", json!({"id": "R1"})),
        one.call("list_behavior_rules", json!({})),
    ];
    assert_snapshot!(replies.map(Result::unwrap).join("\n-----\n"), @"
    Saved as R1: No dbg lines
    Pattern: dbg!

    Next: follow it now. Every later plan for this project has it.
    -----
    R1 (0 uses): No dbg lines [pattern: dbg!]

    Next: `capture_behavior_feedback` adds a rule, and `remove_behavior_rule` removes one by its id.
    -----
    Rules files are chosen by their well-known names.

    These apply:
    - learned rules: the team taught them
    - AGENTS.md: it is for the whole project

    ## learned rules
    ```markdown
    - No dbg lines
    ```

    ## AGENTS.md
    ```markdown
    No floats.
    ```

    Next: `do` puts what applies in a ticket's plan. To add a rule, edit a rules file such as AGENTS.md or call `capture_behavior_feedback`.
    -----
    Removed R1: No dbg lines

    Next: `do` on a ticket writes its plan again, without this rule.
    -----
    This project has no learned rules.

    Next: `capture_behavior_feedback` adds a rule, and `remove_behavior_rule` removes one by its id.
    ");
}

#[test]
fn every_step_and_git_command_is_audited() {
    let project = shop().with_origin();
    let mut client = Client::legacy(&mut pitcrew(&project, &["serve"]));
    client.call("do", json!({"ticket": "SHOP-1"})).unwrap();
    client.call("do", json!({"ticket": "SHOP-2"})).unwrap();
    let log = client
        .call("parse_audit_log", json!({"ticket": "SHOP-1", "since": "2020-01-01", "limit": 1}));
    insta::with_settings!({filters => [(r"\d+ (ms|tokens?)", "N $1"), (r"[\d-]+T[\d:]+Z", "<time>")]}, {
        assert_snapshot!(project.scrub(&log.unwrap()), @"
        15 events in <temp>/project/.git/pitcrew/audit.jsonl

        Totals:
        - git branch: 1 time, N ms, N tokens
        - git check-ignore: 1 time, N ms, N tokens
        - git fetch: 1 time, N ms, N tokens
        - git ls-files: 4 times, N ms, N tokens
        - git status: 1 time, N ms, N tokens
        - git worktree: 1 time, N ms, N tokens
        - step context: 1 time, N ms, N tokens
        - step plan: 1 time, N ms, N tokens
        - step router: 1 time, N ms, N tokens
        - step rules: 1 time, N ms, N tokens
        - step sandbox: 1 time, N ms, N tokens
        - step ticket: 1 time, N ms, N tokens

        Latest first:
        - <time> SHOP-1 git ls-files (N ms): git ls-files -z --cached --others --exclude-standard

        Next: narrow it with `ticket`, `conversation`, `kind`, `since`, `until` or `failed`, or list more with `limit`.
        ");
    });
}
