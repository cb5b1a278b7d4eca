use serde_json::{Value, json};

use super::{Chat, hook};
use crate::{assert_has, run, shop};

const FORCE: &str = "git push --force origin main";

#[test]
fn a_conversation_is_guarded_from_do_until_its_release_and_no_other_is() {
    let project = shop();
    let (ours, other) = (Chat(&project, "ours"), Chat(&project, "other"));
    assert_eq!((ours.runs(FORCE), ours.writes("src/cart.rs")), (String::new(), String::new()));
    assert!(!project.path().join(".git/pitcrew").exists(), "ordinary work leaves no trace");

    ours.starts("SHOP-1");
    assert_has(&ours.runs(FORCE), &["deny", "pitcrew release SHOP-1"]);
    assert_has(&ours.writes("src/cart.rs"), &["deny", "sandbox-SHOP-1/src/cart.rs"]);
    for refused in [
        ".git/pitcrew/tickets/SHOP-1/custody.json",
        "../sandbox-SHOP-1/.github/workflows/ci.yml",
        "../home/.claude/settings.json",
    ] {
        assert!(ours.writes(refused).starts_with("deny"), "{refused}");
    }
    for refused in [
        "pitcrew release",
        "pitcrew setup --remove --yes",
        "echo x > src/cart.rs",
        "sed -i s/0/1/ src/cart.rs",
        "git commit -am x",
        "cargo fmt",
        "cd ../sandbox-SHOP-1 && cargo fmt --manifest-path ../project/Cargo.toml",
        "ls | xargs touch",
        "cat ../home/.netrc",
    ] {
        assert!(ours.runs(refused).starts_with("deny"), "{refused}: {}", ours.runs(refused));
    }
    for free in [
        "../sandbox-SHOP-1/src/cart.rs",
        "../home/.claude/plans/a.md",
        "../home/.claude/projects/shop/memory/MEMORY.md",
    ] {
        assert_eq!(ours.writes(free), "", "{free}");
    }
    for free in [
        "cd ../sandbox-SHOP-1 && cargo test",
        "git -C ../sandbox-SHOP-1 add .",
        "cat src/*.rs | head",
        "git status",
        "python3 --version",
        "pitcrew check SHOP-1",
    ] {
        assert_eq!(ours.runs(free), "", "{free}");
    }
    assert_eq!((other.runs(FORCE), other.writes("src/cart.rs")), (String::new(), String::new()));

    assert_has(&run(&project, &["release"]), &["Released SHOP-1"]);
    assert_eq!(
        (ours.runs(FORCE), ours.writes("../sandbox-SHOP-1/.github/workflows/ci.yml")),
        (String::new(), String::new())
    );
    other.starts("SHOP-1");
    assert_eq!((ours.runs(FORCE).is_empty(), other.runs(FORCE).is_empty()), (true, false));
}

#[test]
fn questions_and_dry_runs_hold_nobody_and_a_paste_or_the_cli_does() {
    let project = shop();
    run(&project, &["do", "SHOP-1"]);
    let chat = Chat(&project, "c");
    chat.starts("SHOP-2");
    chat.uses("mcp__pitcrew__do", json!({"ticket": "SHOP-1", "dry_run": true}));
    assert_eq!(chat.runs(FORCE), "");
    for idle in ["echo pitcrew do SHOP-1", "pitcrew do SHOP-1 --help"] {
        assert_eq!((chat.runs(idle), chat.runs(FORCE)), (String::new(), String::new()));
    }
    chat.runs("pitcrew --json do shop-1; ls");
    chat.uses("mcp__pitcrew__do", json!({"ticket": "TYPO-9"}));
    assert_has(&chat.runs(FORCE), &["deny", "SHOP-1"]);
    assert_has(&Chat(&project, "new").runs(&format!("cd ../sandbox-SHOP-1 && {FORCE}")), &["deny"]);

    let pasted = json!({"text": crate::READY});
    chat.uses("mcp__pitcrew__do", pasted.clone());
    pitcrew_testkit::Client::legacy(&mut crate::pitcrew(&project, &["serve"]))
        .call("do", pasted)
        .unwrap();
    assert_has(&chat.runs(FORCE), &["deny", "TEXT-"]);
}

#[test]
fn inside_a_sandbox_each_editor_is_answered_in_its_own_dialect() {
    let project = shop();
    run(&project, &["do", "SHOP-1"]);
    let sandbox = project.beside("sandbox-SHOP-1");
    let payload = |editor: &str, command: &str| match editor {
        "gemini" => {
            json!({"cwd": sandbox, "tool_name": "run_shell_command", "tool_input": {"command": command}})
        }
        "cursor" => {
            json!({"cwd": sandbox, "hook_event_name": "beforeShellExecution", "command": command})
        }
        "cline" => {
            json!({"workspaceRoots": [sandbox], "preToolUse": {"toolName": "run_commands", "parameters": {"commands": [command]}}})
        }
        _ => json!({"cwd": sandbox, "tool_name": "Bash", "tool_input": {"command": command}}),
    };
    let (nested, none) = ("/hookSpecificOutput/permissionDecision", Value::Null);
    for (editor, place, wanted) in [
        ("claude", nested, json!([none, "allow", "ask", "deny"])),
        ("codex", nested, json!([none, none, "deny", "deny"])),
        ("gemini", "/decision", json!([none, "allow", "deny", "deny"])),
        ("cursor", "/permission", json!([none, "allow", "ask", "deny"])),
        ("cline", "/cancel", json!([false, false, true, true])),
    ] {
        let cases = [
            (&[editor][..], "ls"),
            (&[editor, "--approve"], "ls"),
            (&[editor, "--approve"], "unheard-of"),
            (&[editor], FORCE),
        ];
        let answers = cases.map(|(arguments, command)| {
            hook(&project, arguments, &payload(editor, command).to_string()).pointer(place).cloned()
        });
        assert_eq!(json!(answers), wanted, "{editor}");
    }
}

#[test]
fn what_cannot_be_judged_blocks_inside_a_ticket_alone() {
    let project = shop();
    let (ours, other) = (Chat(&project, "ours"), Chat(&project, "other"));
    ours.starts("SHOP-1");
    assert_has(&ours.uses("Bash", json!({})), &["deny", "no `command`"]);
    assert_eq!(
        (other.uses("Bash", json!({})), hook(&project, &["claude"], "{oops")),
        (String::new(), json!({}))
    );

    assert_has(
        &hook(&project, &["claude"], r#"{"session_id": "ours", "a": "\ud83d"#).to_string(),
        &["deny"],
    );

    project.write(".mcp-agent.json", "{oops");
    assert_has(&ours.runs("ls"), &["deny", ".mcp-agent.json is broken"]);
    assert_eq!((other.runs("ls"), ours.stops(false)), (String::new(), json!({})));
    run(&project, &["release", "SHOP-1"]);
    assert_eq!(ours.runs("ls"), "");
}

#[test]
fn unchecked_changes_send_the_coder_back_once() {
    let project = shop();
    let chat = Chat(&project, "c");
    chat.starts("SHOP-1");
    assert_eq!(chat.stops(false), json!({}));
    project.write("../sandbox-SHOP-1/src/cart.rs", "// One.\n");
    assert_eq!(chat.stops(true), json!({}));
    assert_has(&chat.stops(false).to_string(), &["block", "matrix_check"]);
    assert_eq!(chat.stops(false), json!({}));

    project.write("../sandbox-SHOP-1/src/cart.rs", "// Two.\n");
    run(&project, &["check", "SHOP-1"]);
    assert_eq!(chat.stops(false), json!({}));
}

#[test]
fn vs_code_is_sent_back_in_its_own_form_through_either_hook() {
    for editor in ["vscode", "claude"] {
        let project = shop();
        Chat(&project, "c").starts("SHOP-1");
        project.write("../sandbox-SHOP-1/src/cart.rs", "");
        let stop = json!({"timestamp": "2026-01-01T00:00:00Z", "hookEventName": "Stop", "sessionId": "c", "cwd": project.path()});
        assert_eq!(
            hook(&project, &[editor], &stop.to_string())["hookSpecificOutput"]["decision"],
            "block"
        );
    }
}

#[test]
fn windsurf_is_denied_by_the_exit_code() {
    let project = shop();
    run(&project, &["do", "SHOP-1"]);
    let send = |action: &str, call: Value| {
        let payload = json!({"agent_action_name": action, "trajectory_id": "t", "tool_info": call});
        project.write("../payload", &payload.to_string());
        let payload = std::fs::File::open(project.beside("payload")).unwrap();
        crate::show(&project, crate::pitcrew(&project, &["hook", "windsurf"]).stdin(payload))
    };
    let push = || send("pre_run_command", json!({"command_line": FORCE, "cwd": project.path()}));
    let write =
        |path: &str| send("pre_write_code", json!({"file_path": project.path().join(path)}));
    assert_eq!(push(), "{}\n");
    send(
        "pre_mcp_tool_use",
        json!({"mcp_tool_name": "do", "mcp_tool_arguments": {"ticket": "SHOP-1"}}),
    );
    assert_has(&push(), &["[stderr]", "pitcrew release SHOP-1", "[exit 2]"]);
    assert_has(&write("src/cart.rs"), &["[exit 2]"]);
    assert_eq!(write("../sandbox-SHOP-1/src/cart.rs"), "{}\n");
}
