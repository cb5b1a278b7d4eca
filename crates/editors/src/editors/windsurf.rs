//! Windsurf, whose newer builds are named Devin Desktop.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::config::Json;
use crate::hook::{cannot_ask, required};
use crate::{
    Action, Answer, ConfigFile, Dialect, Editor, Event, Install, Machine, System, Unreadable,
};

/// The folder of its agent Cascade, which keeps its hooks there in every build.
const CASCADE: &str = ".codeium/windsurf";
const EVENTS: [&str; 3] = ["pre_run_command", "pre_write_code", "pre_mcp_tool_use"];

pub(crate) struct Windsurf;

impl Editor for Windsurf {
    fn id(&self) -> &'static str {
        "windsurf"
    }

    fn name(&self) -> &'static str {
        "Windsurf"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        let newer = match machine.system {
            System::Windows => machine.applications().join("devin"),
            _ => machine.home.join(".config/devin"),
        };
        if newer.is_dir() { newer } else { machine.home.join(CASCADE) }
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let hook = json!({"command": install.hook(self.id())});
        let hooks =
            EVENTS.iter().fold(Json::default(), |all, event| all.with_hook(event, hook.clone()));
        vec![
            ConfigFile::new(
                self.folder(&install.machine).join("mcp_config.json"),
                Json::default().with_server("mcpServers", install.server()),
            ),
            ConfigFile::new(install.machine.home.join(CASCADE).join("hooks.json"), hooks),
        ]
    }

    fn dialect(&self) -> Option<&dyn Dialect> {
        Some(self)
    }

    fn notebooks(&self, machine: &Machine) -> Vec<PathBuf> {
        vec![machine.home.join(CASCADE).join("memories"), machine.home.join(".windsurf/plans")]
    }

    fn obstacle(&self, machine: &Machine) -> Option<&'static str> {
        (!self.folder(machine).ends_with(CASCADE))
            .then_some("choose the agent Cascade, since Devin Local does not run these hooks")
    }
}

impl Dialect for Windsurf {
    fn read(&self, payload: &Value) -> Result<Event, Unreadable> {
        let call = &payload["tool_info"];
        let (tool, action) = match required(payload, &["agent_action_name"])? {
            "pre_run_command" => ("Bash", Action::run(call, "command_line")?),
            "pre_write_code" => ("Edit", Action::write(call, &["file_path"])?),
            "pre_mcp_tool_use" => {
                let tool = required(call, &["mcp_tool_name"])?;
                (tool, Action::Call(tool.to_owned(), call["mcp_tool_arguments"].clone()))
            }
            _ => ("", Action::Other),
        };
        Ok(Event::new(payload, tool, action))
    }

    /// Windsurf reads nothing from stdout.
    fn answer(&self, _: &Answer) -> Value {
        json!({})
    }

    fn reply(&self, _: &Event, answer: &Answer) -> Result<Value, String> {
        match answer {
            Answer::Ask(reason) => Err(cannot_ask(reason)),
            Answer::Deny(reason) => Err(reason.clone()),
            _ => Ok(self.answer(answer)),
        }
    }
}
