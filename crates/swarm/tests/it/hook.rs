//! What a coding program is told when it asks its hook, and what happens if it does not ask.

use std::io::ErrorKind;

use pitcrew_swarm::{Ending, relay};
use serde_json::{Value, json};

use crate::fake::{Fake, Step, ask_to_run};
use crate::{assert_has, isolated};

fn ask_to_use(tool: &str) -> Step {
    Step::Ask(json!({"tool_name": tool, "tool_input": {"file_path": "a.txt"}}))
}

/// The decision in an answer of Claude Code's dialect, or `none` if it leaves that to the program.
fn decision(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none")
}

#[test]
fn the_agents_fields_and_the_environment_decide_each_call() {
    isolated(&[], async {
        for (fields, call, wanted) in [
            ("", ask_to_use("Read"), "allow"),
            ("", ask_to_use("Write"), "deny"),
            ("", ask_to_run("ls"), "none"),
            ("", ask_to_run("forbidden"), "deny"),
            ("", Step::Ask(json!({"no": "tool"})), "deny"),
            ("permissionMode: plan", ask_to_use("Edit"), "deny"),
            ("permissionMode: acceptEdits", ask_to_use("Write"), "allow"),
            ("permissionMode: acceptEdits", ask_to_run("ls"), "allow"),
            ("permissionMode: acceptEdits", ask_to_use("WebFetch"), "deny"),
            ("permissionMode: acceptEdits\ntools: Bash(git:*)", ask_to_run("ls"), "none"),
            ("permissionMode: acceptEdits\ndisallowedTools: Bash", ask_to_run("ls"), "deny"),
            ("permissionMode: bypassPermissions", ask_to_use("WebFetch"), "allow"),
            ("permissionMode: bypassPermissions", ask_to_run("forbidden"), "deny"),
            ("tools: WebFetch", ask_to_use("WebFetch"), "allow"),
            ("tools: Grep", ask_to_use("Read"), "deny"),
        ] {
            let fake = Fake::new([call]);
            let report = fake.run(fields).await;
            assert_eq!(decision(&fake.seen().hook_answers[0]), wanted, "{fields}");
            assert_eq!(report.denied.len(), usize::from(wanted == "deny"), "{fields}");
        }
    });
}

#[test]
fn a_denial_is_explained_shown_and_reported() {
    isolated(&[], async {
        let fake = Fake::new([ask_to_run("ls"), ask_to_run("forbidden\nthing")]);
        let report = fake.run("permissionMode: acceptEdits").await;
        assert_eq!(report.denied, ["Bash forbidden thing"]);
        assert_eq!(fake.seen().progress, ["Bash ls", "Denied: Bash forbidden thing"]);
        assert_has(&fake.seen().hook_answers[1].to_string(), &["Not here."]);
    });
}

#[test]
fn codex_is_stopped_after_its_last_turn() {
    isolated(&[], async {
        let fake = Fake::new([ask_to_run("ls"), ask_to_run("ls"), ask_to_run("ls"), Step::Hang]);
        let report = fake.run("runner: codex\nmaxTurns: 2").await;
        assert_eq!((report.ending, report.turns), (Ending::TurnLimit, 2));
        let seen = fake.seen();
        assert_eq!(
            Vec::from_iter(seen.hook_answers.iter().map(decision)),
            ["none", "none", "deny"]
        );
        assert!(seen.was_stopped);
    });
}

#[test]
fn a_program_that_acts_without_asking_is_stopped() {
    isolated(&[], async {
        for (coder, action) in [
            ("codex", json!({"type": "item.started", "item": {"type": "file_change"}})),
            ("gemini", json!({"type": "tool_result", "status": "success"})),
        ] {
            let fake = Fake::new([Step::Print(action), Step::Hang]);
            let report = fake.run(&format!("runner: {coder}")).await;
            assert_eq!(report.ending, Ending::Failed);
            assert_has(&report.answer, &["acted without asking the hook"]);
            assert!(fake.seen().was_stopped);
        }
    });
}

#[test]
fn a_request_with_the_wrong_token_gets_no_answer() {
    isolated(&[], async {
        let fake = Fake::new([Step::Hang]);
        let stranger = async {
            while fake.seen().hook_address.is_empty() {
                tokio::task::yield_now().await;
            }
            let address = fake.seen().hook_address.replace('/', "/wrong");
            tokio::task::spawn_blocking(move || relay(&address, b"{}")).await.unwrap()
        };
        tokio::select! {
            report = fake.run("") => panic!("{report:?}"),
            answer = stranger => assert_eq!(answer.unwrap_err().kind(), ErrorKind::UnexpectedEof),
        }
    });
}
