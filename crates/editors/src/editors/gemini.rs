//! Gemini CLI.

use serde_json::{Value, json};

use crate::hook::{cannot_ask, required};
use crate::{Action, Answer, Dialect, Event, Unreadable};

/// Its tools, and Claude Code's names for them.
const TOOLS: &[(&str, &str)] = &[
    ("run_shell_command", "Bash"),
    ("write_file", "Write"),
    ("replace", "Edit"),
    ("read_file", "Read"),
    ("read_many_files", "Read"),
    ("list_directory", "Glob"),
    ("glob", "Glob"),
    ("grep_search", "Grep"),
    ("search_file_content", "Grep"),
    ("web_fetch", "WebFetch"),
    ("google_web_search", "WebSearch"),
    ("write_todos", "TodoWrite"),
    ("invoke_agent", "Task"),
];

pub(crate) struct Gemini;

impl Dialect for Gemini {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        if payload["hook_event_name"] == "AfterAgent" {
            return Ok(Event::stop(payload));
        }
        let (own, input) = (required(payload, &["tool_name"])?, &payload["tool_input"]);
        let tool = TOOLS.iter().find(|(name, _)| *name == own).map_or(own, |(_, tool)| tool);
        let action = match (tool, payload["mcp_context"]["tool_name"].as_str()) {
            (_, Some(tool)) => Action::Call(tool.to_owned(), input.clone()),
            ("Bash", _) => Action::run(input, "command")?,
            ("Write" | "Edit", _) => Action::write(input, &["file_path"])?,
            _ => Action::Other,
        };
        let mut event = Event::new(payload, tool, action);
        if let Some(below) = input["dir_path"].as_str().filter(|_| tool == "Bash") {
            event.folder.get_or_insert_default().push(below);
        }
        Ok(event)
    }

    fn answer(&self, answer: &Answer) -> Value {
        match answer {
            Answer::NoOpinion => json!({}),
            Answer::Allow => json!({"decision": "allow"}),
            // With no terminal it would wait for ever.
            Answer::Ask(reason) => json!({"decision": "deny", "reason": cannot_ask(reason)}),
            Answer::Deny(reason) => json!({"decision": "deny", "reason": reason}),
            Answer::GoOn(reason) => json!({"decision": "block", "reason": reason}),
        }
    }
}
