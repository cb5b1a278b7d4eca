//! VS Code.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::claude::ClaudeCode;
use crate::config::Json;
use crate::{Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, Unreadable};

pub(crate) struct VsCode;

impl Editor for VsCode {
    fn id(&self) -> &'static str {
        "vscode"
    }

    fn name(&self) -> &'static str {
        "VS Code"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.applications().join("Code/User")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let hook = json!({"type": "command", "command": install.hook(self.id())});
        vec![
            ConfigFile::new(
                self.folder(&install.machine).join("mcp.json"),
                Json::default().with_server("servers", install.stdio_server()),
            ),
            ConfigFile::new(
                install.machine.home.join(".copilot/hooks/pitcrew.json"),
                Json::default().with_hook("PreToolUse", hook.clone()).with_hook("Stop", hook),
            ),
        ]
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn obstacle(&self, machine: &Machine) -> Option<&'static str> {
        (super::settings(&self.folder(machine).join("settings.json"))["chat.useHooks"] == false)
            .then_some("turn `chat.useHooks` on in its settings")
    }
}

/// It differs from Claude Code's only in the answer to a stop.
impl Dialect for VsCode {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        ClaudeCode.read(payload)
    }

    fn answer(&self, answer: &Answer) -> Value {
        match answer {
            Answer::GoOn(reason) => {
                json!({"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": reason}})
            }
            _ => ClaudeCode.answer(answer),
        }
    }
}
