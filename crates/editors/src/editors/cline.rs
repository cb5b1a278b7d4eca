//! Cline.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::config::{Json, Script};
use crate::hook::{cannot_ask, decoded, required};
use crate::{
    Action, Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, System, Unreadable,
};

pub(crate) struct Cline;

impl Editor for Cline {
    fn id(&self) -> &'static str {
        "cline"
    }

    fn name(&self) -> &'static str {
        "Cline"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.home.join(".cline")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let system = &install.machine.system;
        let servers = self.folder(&install.machine).join("data/settings/cline_mcp_settings.json");
        let hook = if *system == System::Windows { "PreToolUse.ps1" } else { "PreToolUse" };
        vec![
            ConfigFile::new(servers, Json::default().with_server("mcpServers", install.server())),
            ConfigFile::new(
                install.machine.documents().join("Cline/Hooks").join(hook),
                Script { system: *system, line: install.hook(self.id()) },
            ),
        ]
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn notebooks(&self, machine: &Machine) -> Vec<PathBuf> {
        vec![self.folder(machine).join("data/tasks"), "memory-bank".into()]
    }
}

impl Dialect for Cline {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        let call = &payload["preToolUse"];
        let (tool, input) = match payload["tool_call"]["name"].as_str() {
            Some(tool) => (tool, &payload["tool_call"]["input"]),
            None => (required(call, &["toolName"])?, &call["parameters"]),
        };
        let (tool, action) = match tool {
            "run_commands" => {
                ("Bash", Action::Run(commands(&decoded(input.get("commands").unwrap_or(input)))?))
            }
            "execute_command" => ("Bash", Action::run(input, "command")?),
            "editor" | "write_to_file" | "replace_in_file" => {
                ("Edit", Action::write(input, &["path", "absolutePath"])?)
            }
            "apply_patch" => (
                "Edit",
                Action::patch(input.as_str().map_or_else(|| required(input, &["input"]), Ok)?)?,
            ),
            "use_mcp_tool" => (
                tool,
                Action::Call(
                    required(input, &["tool_name"])?.to_owned(),
                    decoded(&input["arguments"]),
                ),
            ),
            _ => (tool, Action::of_other(&format!("mcp__{tool}"), input)),
        };
        Ok(Event::new(payload, tool, action))
    }

    /// Cline can only go on, or stop the whole run.
    fn answer(&self, answer: &Answer) -> Value {
        match answer {
            Answer::Ask(reason) => json!({"cancel": true, "errorMessage": cannot_ask(reason)}),
            Answer::Deny(reason) => json!({"cancel": true, "errorMessage": reason}),
            _ => json!({"cancel": false}),
        }
    }
}

/// Each is a line, or a program with its arguments.
fn commands(given: &Value) -> Result<Vec<String>, Unreadable> {
    let line = |command: &Value| match command {
        Value::String(line) => Ok(line.clone()),
        _ => {
            let arguments =
                command["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let arguments =
                shlex::try_join(arguments).map_err(|cause| Unreadable(cause.to_string()))?;
            Ok(format!("{} {arguments}", required(command, &["command"])?))
        }
    };
    given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice).iter().map(line).collect()
}
