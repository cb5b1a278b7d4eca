//! Runs an agent with Codex CLI.

use pitcrew_storage::read_text;
use serde_json::{Map, Value, json};

use super::program::{CodingProgram, count};
use super::setup::{Program, RunSetup, users_folder};
use super::{Ending, Report, Task};
use crate::{Error, Mode};

/// The settings that are kept from the user's own config. They say which model to use, and where.
const KEPT: &[&str] =
    &["model", "model_provider", "model_providers", "model_reasoning_effort", "openai_base_url"];
const MAX_CONFIG_BYTES: u64 = 1 << 20;

pub(super) struct Codex;

impl CodingProgram for Codex {
    const PROGRAM: Program = Program {
        name: "codex",
        install: "Run `npm install -g @openai/codex`",
        log_in: "Run `codex login`, or set CODEX_API_KEY.",
        keys: &["CODEX_API_KEY", "OPENAI_API_KEY"],
        hosts: &["api.openai.com", "auth.openai.com", "chatgpt.com"],
        address_variables: &["OPENAI_BASE_URL"],
    };
    const LACKS_TURN_LIMIT: bool = true;

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        task.must_be_portable(Self::PROGRAM.name)?;
        let refuse = |field, why: &str| Err(Error::unhonoured(Self::PROGRAM.name, field, why));
        let tools = &task.agent.tools;
        match (
            tools.permits("Bash"),
            tools.permits("Read"),
            tools.permits("Edit"),
            tools.permits("Write"),
        ) {
            (true, false, ..) => refuse(
                tools.field_that_bars("Read"),
                "it reads with its shell, so Read cannot go while Bash stays",
            ),
            (false, true, ..) if tools.only.is_some() => {
                refuse("tools", "it reads with its shell, so Read needs Bash")
            }
            (.., true, false) => {
                refuse(tools.field_that_bars("Write"), "Write and Edit are one tool there")
            }
            (.., false, true) => {
                refuse(tools.field_that_bars("Edit"), "Write and Edit are one tool there")
            }
            _ if task.max_cost.is_some() => {
                refuse("--max-cost", "it tells of tokens and not of cost")
            }
            _ => Ok(()),
        }
    }

    fn prepare(&self, task: &Task<'_>, setup: &mut RunSetup<'_>) -> Result<Vec<String>, Error> {
        let agent = task.agent;
        let home = users_folder("CODEX_HOME", ".codex");
        let mut config = users_config(&home.join("config.toml"))?;
        let providers = config["model_providers"].as_object().into_iter().flatten();
        providers
            .filter_map(|(_, provider)| provider["env_key"].as_str())
            .for_each(|key| setup.inherit(key));

        let hook = json!({"type": "command", "command": setup.hook, "onFailure": "block"});
        config["hooks"] = json!({"PreToolUse": [{"matcher": ".*", "hooks": [hook]}]});
        config["approval_policy"] = "never".into();
        config["analytics"] = json!({"enabled": false});
        config["features"] = json!({"plugins": false, "shell_tool": agent.tools.permits("Bash")});
        config["shell_environment_policy"] = json!({"exclude": setup.keys()});
        // A login shell would put the system's PATH in place of the run's.
        config["allow_login_shell"] = false.into();
        let is_asked_for = agent.mode == Mode::BypassPermissions || agent.tools.only.is_some();
        if !(is_asked_for && agent.tools.permits("WebSearch")) {
            config["web_search"] = "disabled".into();
        }
        match agent.appends {
            true => config["developer_instructions"] = task.instructions().into(),
            false => {
                config["model_instructions_file"] =
                    setup.file("instructions", &task.instructions())?.into()
            }
        }
        task.model().into_iter().for_each(|model| config["model"] = model.into());

        let text = toml_edit::ser::to_string_pretty(&config)
            .map_err(|cause| Error::Unfit(format!("Codex's config cannot be written: {cause}")))?;
        setup.file("config/config.toml", &text)?;
        setup.link_login(&home.join("auth.json"), "config/auth.json");
        setup.set("CODEX_HOME", &setup.temp_dir().join("config").to_string_lossy());
        // Codex's own sandbox cannot start inside ours, and Codex would then silently drop every
        // command.
        let arguments = [
            "exec",
            "--json",
            "--skip-git-repo-check",
            "--dangerously-bypass-hook-trust",
            "--sandbox=danger-full-access",
            "-",
        ];
        Ok(arguments.map(str::to_owned).to_vec())
    }

    fn read(&self, event: &Value, report: &mut Report) -> bool {
        let item = &event["item"];
        match (event["type"].as_str(), item["type"].as_str()) {
            (Some("item.completed"), Some("agent_message")) => {
                item["text"].as_str().unwrap_or_default().clone_into(&mut report.answer)
            }
            (Some("item.started"), Some("command_execution")) => return true,
            // Not every version tells of the start of a patch, and none may be counted twice.
            (Some("item.started" | "item.completed"), Some("file_change")) => {
                let id = item["id"].to_string();
                let is_new = std::mem::replace(&mut report.last_message_id, id.clone()) != id;
                return is_new && item["status"] != "failed";
            }
            (Some("turn.completed"), _) => {
                report.ending = Ending::Answered;
                report.input_tokens = count(&event["usage"]["input_tokens"]);
                report.output_tokens = count(&event["usage"]["output_tokens"]);
            }
            (Some("turn.failed"), _) => {
                report.end(Ending::Failed, event["error"]["message"].as_str().unwrap_or_default())
            }
            _ => {}
        }
        false
    }
}

fn users_config(path: &std::path::Path) -> Result<Value, Error> {
    let text = read_text(path, MAX_CONFIG_BYTES)
        .or_else(|error| if error.is_not_found() { Ok(String::new()) } else { Err(error) })?;
    let mut config: Map<String, Value> = toml_edit::de::from_str(&text).map_err(|cause| {
        Error::Unfit(format!("{} is broken: {}. Correct it.", path.display(), cause.message()))
    })?;
    config.retain(|name, _| KEPT.contains(&name.as_str()));
    Ok(config.into())
}
