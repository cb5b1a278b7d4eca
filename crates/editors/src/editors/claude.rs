//! Claude Code.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::cursor::Cursor;
use super::vscode::VsCode;
use crate::config::Json;
use crate::hook::required;
use crate::{Action, Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, Unreadable};

const MOVED_BY: &str = "CLAUDE_CONFIG_DIR";
const WATCHED: &str =
    "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*pitcrew__.*";

pub(crate) struct ClaudeCode;

impl Editor for ClaudeCode {
    fn id(&self) -> &'static str {
        "claude"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.folder(MOVED_BY, ".claude")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let hooks = Json::default()
            .with_hook("PreToolUse", install.nested_hook(self.id(), Some(WATCHED)))
            .with_hook("Stop", install.nested_hook(self.id(), None));
        vec![
            ConfigFile::new(
                install.machine.folder(MOVED_BY, "").join(".claude.json"),
                Json::default().with_server("mcpServers", install.stdio_server()),
            ),
            ConfigFile::new(self.folder(&install.machine).join("settings.json"), hooks),
        ]
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn notebooks(&self, machine: &Machine) -> Vec<PathBuf> {
        ["plans", "projects", "todos", "agent-memory", "CLAUDE.md"]
            .map(|it| self.folder(machine).join(it))
            .into()
    }

    fn obstacle(&self, machine: &Machine) -> Option<&'static str> {
        (super::settings(&self.folder(machine).join("settings.json"))["disableAllHooks"] == true)
            .then_some("take `disableAllHooks` out of its settings.json")
    }
}

impl Dialect for ClaudeCode {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        // Cursor runs the hooks that are written for Claude Code.
        if payload["cursor_version"].is_string() {
            return Cursor.read(payload);
        }
        if payload["hook_event_name"] == "Stop" || payload["hookEventName"] == "Stop" {
            return Ok(Event::stop(payload));
        }
        let tool = required(payload, &["tool_name"])?;
        let input = &payload["tool_input"];
        let action = match tool {
            "Bash" | "PowerShell" => Action::run(input, "command")?,
            "Monitor" if input["command"].is_string() => Action::run(input, "command")?,
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
                Action::write(input, &["file_path", "notebook_path", "path"])?
            }
            // These are VS Code's names. It can be set to run Claude Code's hooks too.
            "run_in_terminal" => Action::run(input, "command")?,
            "create_file" | "replace_string_in_file" | "insert_edit_into_file" => {
                Action::write(input, &["filePath"])?
            }
            "multi_replace_string_in_file" => {
                let edits = input["replacements"].as_array().into_iter().flatten();
                Action::Write(
                    edits
                        .map(|it| required(it, &["filePath"]).map(PathBuf::from))
                        .collect::<Result<_, _>>()?,
                )
            }
            "apply_patch" => Action::patch(required(input, &["input"])?)?,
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

    fn reply(&self, event: &Event, answer: &Answer) -> Result<Value, String> {
        Ok(if event.has_timestamp { VsCode.answer(answer) } else { self.answer(answer) })
    }
}

fn decision(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}})
}
