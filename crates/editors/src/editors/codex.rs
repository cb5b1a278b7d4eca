//! Codex CLI.

use std::path::PathBuf;

use serde_json::Value;

use super::claude::ClaudeCode;
use crate::config::{Json, Toml};
use crate::hook::{cannot_ask, required};
use crate::{Action, Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, Unreadable};

pub(crate) struct Codex;

impl Editor for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn name(&self) -> &'static str {
        "Codex CLI"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.folder("CODEX_HOME", ".codex")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let folder = self.folder(&install.machine);
        let mut server = install.server();
        if !install.inherited.is_empty() {
            server["env_vars"] = install.inherited.clone().into();
        }
        let hooks = Json::default()
            .with_hook(
                "PreToolUse",
                install.nested_hook(self.id(), Some("Bash|apply_patch|mcp__pitcrew__.*")),
            )
            .with_hook("Stop", install.nested_hook(self.id(), None));
        vec![
            ConfigFile::new(folder.join("config.toml"), Toml(server)),
            ConfigFile::new(folder.join("hooks.json"), hooks),
        ]
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn notebooks(&self, machine: &Machine) -> Vec<PathBuf> {
        ["memories", "plans"].map(|it| self.folder(machine).join(it)).into()
    }

    fn obstacle(&self, machine: &Machine) -> Option<&'static str> {
        let config = pitcrew_storage::read_text(&self.folder(machine).join("config.toml"), 1 << 20);
        (!config.is_ok_and(|it| it.contains("hooks.json:pre_tool_use")))
            .then_some("type /hooks in it and trust pitcrew's, which it skips until then")
    }
}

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

    /// Codex takes "allow" and "ask" as signs of a hook that has failed.
    fn answer(&self, answer: &Answer) -> Value {
        ClaudeCode.answer(&match answer {
            Answer::Allow => Answer::NoOpinion,
            Answer::Ask(reason) => Answer::Deny(cannot_ask(reason)),
            other => other.clone(),
        })
    }
}
