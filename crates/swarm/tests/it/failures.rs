//! Tasks that cannot start, and programs that fail. Each says why, and what to do.

use std::fs;

use pitcrew_swarm::{Ending, Environment, Task, coder};
use serde_json::json;

use crate::fake::{Fake, Step};
use crate::{agent, assert_has, config, isolated};

#[test]
fn a_coder_refuses_a_field_that_it_cannot_honour() {
    for (fields, max_cost, wanted) in [
        ("runner: gemini\ntools: Bash(git:*)", None, "gemini cannot honour `tools`"),
        ("runner: gemini", Some(1.0), "gemini cannot honour `--max-cost`"),
        ("runner: codex\ndisallowedTools: Read", None, "codex cannot honour `disallowedTools`"),
        ("runner: codex\ndisallowedTools: Edit", None, "Write and Edit are one tool there"),
        ("runner: codex\ntools: Read", None, "Read needs Bash"),
        ("runner: codex\nmodel: opus", None, "codex cannot honour `model`"),
        ("runner: codex", Some(1.0), "codex cannot honour `--max-cost`"),
        ("runner: ollama", None, "ollama cannot honour `model`"),
        ("runner: ollama\nmodel: small\ntools: Bash", None, "ollama cannot honour `tools`"),
    ] {
        let agent = agent(fields);
        let config = config(json!({}));
        let mut task = Task::new(&agent, "Go on.", &config);
        task.max_cost = max_cost;
        assert_has(&coder(&agent.runner).unwrap().admit(&task).unwrap_err().to_string(), &[wanted]);
    }
}

#[test]
fn a_missing_program_comes_with_the_way_to_install_it() {
    isolated(&[], async {
        let settings = json!({"command": "no-such-gemini"});
        let error = Fake::new([]).run_with("runner: gemini", settings).await.unwrap_err();
        let wanted = ["npm install -g @google/gemini-cli", "`runners.gemini.command`"];
        assert_has(&error.to_string(), &wanted);
    });
}

#[test]
fn gemini_does_not_start_in_a_project_that_could_turn_the_hook_off() {
    isolated(&[], async {
        let fake = Fake::new([]);
        fs::create_dir(fake.folder().join(".gemini")).unwrap();
        fs::write(fake.folder().join(".gemini/settings.json"), r#"{"hooksConfig": {}}"#).unwrap();
        let error = fake.run_with("runner: gemini", json!({})).await.unwrap_err();
        assert_has(&error.to_string(), &["`hooksConfig`", "could turn the policy off"]);
        assert_eq!(fake.seen().line, "");
    });
}

#[test]
fn a_failure_is_explained_from_the_stream_or_else_from_stderr() {
    isolated(&[("ANTHROPIC_API_KEY", "a-made-up-value")], async {
        let error = json!({"message": "Error 401"});
        let success = json!({"type": "result", "subtype": "success", "result": "Hello."});
        for (coder, script, wanted) in [
            ("claude", vec![], "claude failed: it gave no result."),
            (
                "claude",
                vec![Step::Fail("Bad a-made-up-value\n    at main.js:1\n", 2)],
                "claude failed with exit code 2: Bad [redacted].",
            ),
            (
                "claude",
                vec![Step::Print(success), Step::Fail("Out of memory", 1)],
                "claude failed with exit code 1: Out of memory.",
            ),
            (
                "codex",
                vec![Step::Print(json!({"type": "turn.failed", "error": error}))],
                "codex failed: Error 401. Run `codex login`, or set CODEX_API_KEY.",
            ),
            (
                "gemini",
                vec![Step::Print(json!({"type": "result", "error": error}))],
                "gemini failed: Error 401. Set GEMINI_API_KEY, or run `gemini` once to log in.",
            ),
        ] {
            let report = Fake::new(script).run(&format!("runner: {coder}")).await;
            assert_eq!((report.ending, &*report.answer), (Ending::Failed, wanted));
        }
    });
}
