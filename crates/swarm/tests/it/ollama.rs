//! Ollama, against a stand-in on loopback.

use pitcrew_swarm::{Ending, Report, Task};
use pitcrew_testkit::{Response, Site};
use serde_json::{Value, json};

use crate::fake::Fake;
use crate::{agent, assert_has, config, isolated};

const WRITER: &str = "runner: ollama\nmodel: small\npermissionMode: acceptEdits";

/// A server that gives each chat the status and the body that `reply` makes of its messages.
fn ollama(reply: fn(&[Value]) -> (u16, Value)) -> Site {
    Site::serve(move |request| match request.body["messages"].as_array() {
        Some(messages) => {
            let (status, body) = reply(messages);
            Response::json(status, body)
        }
        None => Response::json(200, json!({"model_info": {"general.parameter_count": 1000}})),
    })
}

fn says(content: &str) -> (u16, Value) {
    (200, json!({"message": {"content": content}, "prompt_eval_count": 5, "eval_count": 7}))
}

fn writes(path: &str) -> (u16, Value) {
    says(&json!({"files": [{"path": path, "text": "Hello"}]}).to_string())
}

async fn run(fake: &Fake, fields: &str, server: &Site) -> Report {
    fake.run_with(fields, json!({"url": server.url})).await.unwrap()
}

#[test]
fn a_model_is_told_why_a_file_was_refused_and_tries_again() {
    isolated(&[], async {
        let server = ollama(|messages| match messages {
            [.., last] if last["content"] == "forbidden.txt was not written: Not here." => {
                writes("a.txt")
            }
            _ => writes("forbidden.txt"),
        });
        let fake = Fake::new([]);
        let wanted = json!({
            "ending": "answered", "answer": "Wrote a.txt.", "turns": 2, "input_tokens": 10,
            "output_tokens": 14, "cost_usd": 0.0, "denied": ["Write forbidden.txt"],
        });
        assert_eq!(json!(run(&fake, WRITER, &server).await), wanted);
        assert_eq!(fake.seen().written, [("a.txt".to_owned(), "Hello".to_owned())]);
    });
}

#[test]
fn a_model_gets_three_attempts_at_most() {
    isolated(&[], async {
        let server = ollama(|_| says("No JSON"));
        for (field, turns) in [("", 3), ("maxTurns: 1", 1)] {
            let report = run(&Fake::new([]), &format!("{WRITER}\n{field}"), &server).await;
            assert_eq!((report.ending, report.turns), (Ending::TurnLimit, turns));
        }
    });
}

#[test]
fn an_agent_that_may_not_write_only_answers() {
    isolated(&[], async {
        let fake = Fake::new([]);
        let report = run(&fake, "runner: ollama\nmodel: small", &ollama(|_| writes("a.txt"))).await;
        assert_eq!(report.ending, Ending::Answered);
        assert_has(&report.answer, &["a.txt"]);
        assert_eq!(fake.seen().written, []);
    });
}

#[test]
fn a_tiny_model_gets_the_goal_alone() {
    isolated(&[], async {
        let server = ollama(|messages| says(&json!(messages).to_string()));
        let agent = agent("runner: ollama\nmodel: small");
        let config = config(json!({"url": server.url}));
        let mut task = Task::new(&agent, "A long plan", &config);
        task.goal = Some("Say hello");
        let sent: Value = Fake::new([]).run_task(&task).await.unwrap().answer.parse().unwrap();
        assert_eq!(sent, json!([{"role": "user", "content": "Say hello"}]));
    });
}

#[test]
fn a_failure_of_the_server_says_what_to_do() {
    isolated(&[], async {
        for (server, wanted) in [
            (ollama(|_| (404, json!({"error": "model not found"}))), "ollama pull small"),
            (ollama(|_| (200, json!({"done_reason": "length"}))), "cut off"),
        ] {
            let report = run(&Fake::new([]), WRITER, &server).await;
            assert_eq!(report.ending, Ending::Failed);
            assert_has(&report.answer, &[wanted]);
        }
        let gone = Site::serve(|_| Response::text(502, "text/plain", ""));
        let error = Fake::new([]).run_with(WRITER, json!({"url": gone.url})).await.unwrap_err();
        assert_has(&error.to_string(), &["Ollama does not answer", "ollama serve"]);
    });
}
