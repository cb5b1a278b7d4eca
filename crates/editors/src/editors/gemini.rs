//! Gemini CLI.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::config::{Json, WholeFile};
use crate::hook::{cannot_ask, required};
use crate::{Action, Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, Unreadable};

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

/// Gemini CLI reads no file that git ignores, and git ignores a sandbox and its plan. This file
/// makes an exception for them. Its path is from the top of a project, and it need not exist.
const EXCEPTIONS: &str = ".git/pitcrew/gemini-ignore";
const READABLE: &str = "!/.sandboxes/*/\n!.mcp-plan-*.md\n";

pub(crate) struct Gemini;

impl Editor for Gemini {
    fn id(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.folder("GEMINI_CLI_HOME", "").join(".gemini")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let entries = Json::default()
            .with_server("mcpServers", install.server())
            .with_listed(&["context", "fileFiltering", "customIgnoreFilePaths"], EXCEPTIONS)
            .with_hook(
                "BeforeTool",
                install.nested_hook(
                    self.id(),
                    Some("run_shell_command|write_file|replace|mcp_pitcrew_.*"),
                ),
            )
            .with_hook("AfterAgent", install.nested_hook(self.id(), None));
        let settings =
            ConfigFile::new(self.folder(&install.machine).join("settings.json"), entries);
        let checkout = install.project.iter().filter(|it| it.join(".git").is_dir());
        [settings]
            .into_iter()
            .chain(checkout.map(|it| ConfigFile::new(it.join(EXCEPTIONS), WholeFile(READABLE))))
            .collect()
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn notebooks(&self, machine: &Machine) -> Vec<PathBuf> {
        ["tmp", "GEMINI.md"].map(|it| self.folder(machine).join(it)).into()
    }

    fn obstacle(&self, machine: &Machine) -> Option<&'static str> {
        (super::settings(&self.folder(machine).join("settings.json"))["hooksConfig"]["enabled"]
            == false)
            .then_some("turn `hooksConfig.enabled` on in its settings.json")
    }
}

impl Dialect for Gemini {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        if payload["hook_event_name"] == "AfterAgent" {
            return Ok(Event::stop(payload));
        }
        let own = required(payload, &["tool_name"])?;
        let input = &payload["tool_input"];
        let tool = TOOLS.iter().find(|(name, _)| *name == own).map_or(own, |(_, tool)| tool);
        let action = match (tool, payload["mcp_context"]["tool_name"].as_str()) {
            (_, Some(tool)) => Action::Call(tool.to_owned(), input.clone()),
            ("Bash", _) => Action::run(input, "command")?,
            ("Write" | "Edit", _) => Action::write(input, &["file_path"])?,
            _ => Action::Other,
        };
        Ok(Event::new(payload, tool, action)
            .below(input["dir_path"].as_str().filter(|_| tool == "Bash")))
    }

    fn answer(&self, answer: &Answer) -> Value {
        match answer {
            Answer::NoOpinion => json!({}),
            Answer::Allow => json!({"decision": "allow"}),
            // With no terminal, Gemini CLI would wait for an answer for ever.
            Answer::Ask(reason) => json!({"decision": "deny", "reason": cannot_ask(reason)}),
            Answer::Deny(reason) => json!({"decision": "deny", "reason": reason}),
            Answer::GoOn(reason) => json!({"decision": "block", "reason": reason}),
        }
    }
}
