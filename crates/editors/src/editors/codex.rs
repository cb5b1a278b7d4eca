//! Codex CLI.

use serde_json::Value;

use crate::claude::ClaudeCode;
use crate::hook::{cannot_ask, required};
use crate::{Action, Answer, Dialect, Event, Unreadable};

pub(crate) struct Codex;

impl Dialect for Codex {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        if payload["tool_name"] != "apply_patch" {
            return ClaudeCode.read(payload);
        }
        Ok(Event::new(
            payload,
            "Edit",
            Action::patch(required(&payload["tool_input"], &["command"])?)?,
        ))
    }

    /// It takes "allow" and "ask" for a hook that has failed.
    fn answer(&self, answer: &Answer) -> Value {
        ClaudeCode.answer(&match answer {
            Answer::Allow => Answer::NoOpinion,
            Answer::Ask(reason) => Answer::Deny(cannot_ask(reason)),
            other => other.clone(),
        })
    }
}
