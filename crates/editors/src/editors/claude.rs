//! Claude Code.

use serde_json::{Value, json};

use crate::hook::required;
use crate::{Action, Answer, Dialect, Event, Unreadable};

pub(crate) struct ClaudeCode;

impl Dialect for ClaudeCode {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        if payload["hook_event_name"] == "Stop" {
            return Ok(Event::stop(payload));
        }
        let (tool, input) = (required(payload, &["tool_name"])?, &payload["tool_input"]);
        let action = match tool {
            "Bash" | "PowerShell" => Action::run(input, "command")?,
            "Monitor" if input["command"].is_string() => Action::run(input, "command")?,
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
                Action::write(input, &["file_path", "notebook_path", "path"])?
            }
            // VS Code runs the hooks that are written for Claude Code, with its own tools.
            "run_in_terminal" => Action::run(input, "command")?,
            "create_file" | "replace_string_in_file" | "insert_edit_into_file" => {
                Action::write(input, &["filePath"])?
            }
            _ => Action::of_other(tool, input),
        };
        Ok(Event::new(payload, tool, action))
    }

    fn answer(&self, answer: &Answer) -> Value {
        match answer {
            Answer::NoOpinion => json!({}),
            Answer::Allow => decision("allow", "pitcrew's policy allows it."),
            Answer::Ask(reason) => decision("ask", reason),
            Answer::Deny(reason) => decision("deny", reason),
            Answer::GoOn(reason) => json!({"decision": "block", "reason": reason}),
        }
    }
}

fn decision(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}})
}
