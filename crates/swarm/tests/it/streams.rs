//! How each coding program's output becomes a report.

use pitcrew_swarm::Ending;
use serde_json::json;

use crate::fake::Step::Print;
use crate::fake::{Fake, Step, ask_to_run};
use crate::{assert_has, isolated};

#[test]
fn claudes_result_has_the_answer_the_usage_and_its_own_denials() {
    isolated(&[], async {
        let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300, "output_tokens": 4});
        let denial = json!({"tool_name": "Bash", "tool_input": {"command": "make\nclean"}});
        let result = json!({
            "type": "result", "subtype": "success", "result": "Hello.", "num_turns": 2,
            "total_cost_usd": 0.25, "usage": usage, "permission_denials": [denial],
        });
        let report = Fake::new([Print(json!("no event")), Print(result)]).run("").await;
        let wanted = json!({
            "ending": "answered", "answer": "Hello.", "turns": 2, "input_tokens": 321,
            "output_tokens": 4, "cost_usd": 0.25, "denied": ["Bash make clean"],
        });
        assert_eq!(json!(report), wanted);
    });
}

#[test]
fn claude_says_which_limit_it_reached() {
    isolated(&[], async {
        for (subtype, ending, answer) in [
            ("error_max_turns", Ending::TurnLimit, "used all 2 of its turns"),
            ("error_max_budget_usd", Ending::CostLimit, "It stopped."),
            ("success", Ending::Failed, "claude failed: It stopped."),
        ] {
            let result = json!({"type": "result", "subtype": subtype, "is_error": true, "errors": ["It stopped."]});
            let report = Fake::new([Print(result)]).run("maxTurns: 2").await;
            assert_eq!(report.ending, ending);
            assert_has(&report.answer, &[answer]);
        }
    });
}

#[test]
fn a_run_that_reaches_its_deadline_is_stopped_and_keeps_its_usage() {
    isolated(&[], async {
        let usage = json!({"input_tokens": 10, "output_tokens": 1});
        let message = |id| Print(json!({"message": {"id": id, "usage": usage}}));
        let fake = Fake::new([message("a"), message("a"), message("b"), Step::Hang]);
        let report = fake.run_with("", json!({"timeout": 1})).await.unwrap();
        assert_eq!((report.ending, report.cost_usd), (Ending::Deadline, None));
        assert_eq!((report.turns, report.input_tokens, report.output_tokens), (2, 20, 2));
        assert_has(&report.answer, &["ended after 1s"]);
        assert!(fake.seen().was_stopped);
    });
}

#[test]
fn codexs_last_message_is_its_answer_and_each_call_is_a_turn() {
    isolated(&[], async {
        let say = |text| {
            Print(
                json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}}),
            )
        };
        let script = [
            say("Looking."),
            ask_to_run("ls"),
            Print(json!({"type": "item.started", "item": {"type": "command_execution"}})),
            say("Hello."),
            Print(
                json!({"type": "turn.completed", "usage": {"input_tokens": 9, "output_tokens": 3}}),
            ),
        ];
        let wanted = json!({
            "ending": "answered", "answer": "Hello.", "turns": 2, "input_tokens": 9,
            "output_tokens": 3, "cost_usd": null, "denied": [],
        });
        assert_eq!(json!(Fake::new(script).run("runner: codex").await), wanted);
    });
}

#[test]
fn geminis_answer_is_what_it_says_after_its_last_tool() {
    isolated(&[], async {
        let say = |role, text| Print(json!({"type": "message", "role": role, "content": text}));
        let stats = json!({"input_tokens": 9, "output_tokens": 3});
        let script = [
            Print(json!({"type": "init"})),
            say("assistant", "Looking."),
            Print(json!({"type": "tool_use"})),
            Step::Ask(json!({"tool_name": "read_file", "tool_input": {}})),
            Print(json!({"type": "tool_result", "status": "success"})),
            say("user", "Go on."),
            say("assistant", "Hel"),
            say("assistant", "lo."),
            Print(json!({"type": "result", "status": "success", "stats": stats})),
        ];
        let wanted = json!({
            "ending": "answered", "answer": "Hello.", "turns": 2, "input_tokens": 9,
            "output_tokens": 3, "cost_usd": null, "denied": [],
        });
        assert_eq!(json!(Fake::new(script).run("runner: gemini").await), wanted);
    });
}

#[test]
fn gemini_says_when_it_is_out_of_turns() {
    isolated(&[], async {
        let result = json!({"type": "result", "error": {"type": "FatalTurnLimitedError"}});
        let report = Fake::new([Print(result)]).run("runner: gemini\nmaxTurns: 2").await;
        assert_eq!((report.ending, report.turns), (Ending::TurnLimit, 2));
    });
}

#[test]
fn gemini_may_give_its_reason_before_its_result() {
    isolated(&[], async {
        for (message, ending) in [
            ("Maximum session turns exceeded", Ending::TurnLimit),
            ("Quota is used up", Ending::Failed),
        ] {
            let error = json!({"type": "error", "severity": "error", "message": message});
            let script = [Print(error), Print(json!({"type": "result", "status": "error"}))];
            let report = Fake::new(script).run("runner: gemini").await;
            assert_eq!(
                (report.ending, report.answer.contains("Quota")),
                (ending, ending == Ending::Failed)
            );
        }
    });
}

#[test]
fn a_patch_that_codex_makes_unasked_ends_its_run() {
    isolated(&[], async {
        let patch = json!({"type": "item.completed", "item": {"type": "file_change", "status": "completed"}});
        let report = Fake::new([Print(patch), Step::Hang]).run("runner: codex").await;
        assert!(report.answer.contains("without asking the hook"), "{report:?}");
    });
}
