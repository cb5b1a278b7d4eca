//! Cursor.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::config::Json;
use crate::hook::{decoded, required};
use crate::{Action, Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, Unreadable};

pub(crate) struct Cursor;

impl Editor for Cursor {
    fn id(&self) -> &'static str {
        "cursor"
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.home.join(".cursor")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let folder = self.folder(&install.machine);
        let command = install.hook(self.id());
        let hooks = Json::default()
            .with_version(1)
            .with_hook("beforeShellExecution", json!({"command": command}))
            .with_hook("beforeMCPExecution", json!({"command": command}))
            .with_hook("preToolUse", json!({"command": command, "matcher": "Write|Delete"}))
            .with_hook("stop", json!({"command": command}));
        vec![
            ConfigFile::new(
                folder.join("mcp.json"),
                Json::default().with_server("mcpServers", install.stdio_server()),
            ),
            ConfigFile::new(folder.join("hooks.json"), hooks),
        ]
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn notebooks(&self, machine: &Machine) -> Vec<PathBuf> {
        vec![self.folder(machine).join("plans"), ".cursor/plans".into()]
    }
}

impl Dialect for Cursor {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        let event = required(payload, &["hook_event_name"])?;
        let input = decoded(&payload["tool_input"]);
        let (tool, action) = match event {
            "beforeShellExecution" => {
                return Ok(Event::new(payload, "Bash", Action::run(payload, "command")?));
            }
            // The user has stopped it, or it has failed.
            "stop" if payload["status"].as_str().is_some_and(|it| it != "completed") => {
                ("", Action::Other)
            }
            "stop" => ("", Action::Stop(payload["loop_count"].as_u64() > Some(0))),
            "beforeMCPExecution" => {
                let tool = required(payload, &["tool_name"])?;
                (tool, Action::Call(tool.to_owned(), input.clone()))
            }
            "preToolUse" => match required(payload, &["tool_name"])? {
                "Shell" => ("Bash", Action::run(&input, "command")?),
                tool @ ("Write" | "Delete") => {
                    (tool, Action::write(&input, &["file_path", "path", "target_file"])?)
                }
                tool => (tool, Action::Other),
            },
            _ => ("", Action::Other),
        };
        // Cursor enforces an "ask" only before a shell command.
        Ok(Event::new(payload, tool, action)
            .below(input["working_directory"].as_str())
            .unable_to_ask())
    }

    fn answer(&self, answer: &Answer) -> Value {
        let with = |permission: &str, reason: &str| json!({"permission": permission, "user_message": reason, "agent_message": reason});
        match answer {
            Answer::NoOpinion => json!({}),
            Answer::Allow => json!({"permission": "allow"}),
            Answer::Ask(reason) => with("ask", reason),
            Answer::Deny(reason) => with("deny", reason),
            Answer::GoOn(reason) => json!({"followup_message": reason}),
        }
    }
}
