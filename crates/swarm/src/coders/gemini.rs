//! Runs an agent with Gemini CLI.

use std::fs;

use serde_json::{Value, json};

use super::program::{CodingProgram, count};
use super::setup::{Program, RunSetup, users_folder};
use super::{Ending, Report, Task};
use crate::Error;

/// The settings that can turn the hook off. A project's settings override ours, so it may have none
/// of these.
const HOOK_SWITCHES: &[&str] = &["hooksConfig", "enableHooks"];

pub(super) struct Gemini;

impl CodingProgram for Gemini {
    const PROGRAM: Program = Program {
        name: "gemini",
        install: "Run `npm install -g @google/gemini-cli`",
        log_in: "Set GEMINI_API_KEY, or run `gemini` once to log in.",
        keys: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        hosts: &[
            "generativelanguage.googleapis.com",
            "cloudcode-pa.googleapis.com",
            "aiplatform.googleapis.com",
            "oauth2.googleapis.com",
        ],
        address_variables: &["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"],
    };

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        task.must_be_portable(Self::PROGRAM.name)?;
        let why = "it tells of tokens and not of cost";
        task.max_cost
            .map_or(Ok(()), |_| Err(Error::unhonoured(Self::PROGRAM.name, "--max-cost", why)))
    }

    fn prepare(&self, task: &Task<'_>, setup: &mut RunSetup<'_>) -> Result<Vec<String>, Error> {
        let agent = task.agent;
        let projects = setup.folder.join(".gemini/settings.json");
        let text = fs::read_to_string(&projects).unwrap_or_default();
        if let Some(switch) = HOOK_SWITCHES.iter().find(|it| text.contains(**it)) {
            return Err(Error::Unfit(format!(
                "{} has `{switch}`, which could turn the policy off. Remove that, or choose another runner.",
                projects.display()
            )));
        }
        let login = users_folder("GEMINI_CLI_HOME", "").join(".gemini/oauth_creds.json");
        let auth = match setup.keys()[..] {
            [] if login.is_file() => "oauth-personal",
            ["GOOGLE_API_KEY"] => "vertex-ai",
            _ => "gemini-api-key",
        };
        let settings = json!({
            "hooks": {"BeforeTool": [{"matcher": ".*", "hooks": [{"type": "command", "command": setup.hook}]}]},
            "model": {"maxSessionTurns": agent.max_turns},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": auth}, "environmentVariableRedaction": {"enabled": true, "blocked": setup.keys()}},
        });
        setup.file("config/.gemini/settings.json", &settings.to_string())?;
        setup.link_login(&login, "config/.gemini/oauth_creds.json");
        setup.set("GEMINI_CLI_HOME", &setup.temp_dir().join("config").to_string_lossy());
        let instructions = setup.file(
            if agent.appends { "config/.gemini/GEMINI.md" } else { "instructions" },
            &task.instructions(),
        )?;
        if !agent.appends {
            setup.set("GEMINI_SYSTEM_MD", &instructions);
        }

        // Without a terminal, only the `yolo` mode has a shell. The hook still judges each call.
        let mode =
            if agent.mode.may_write() { "--approval-mode=yolo" } else { "--approval-mode=default" };
        let arguments = [
            "--output-format=stream-json",
            "--skip-trust",
            "--allowed-mcp-server-names=none",
            mode,
        ]
        .map(str::to_owned);
        Ok(arguments
            .into_iter()
            .chain(task.model().map(|model| format!("--model={model}")))
            .collect())
    }

    fn read(&self, event: &Value, report: &mut Report) -> bool {
        match event["type"].as_str().unwrap_or_default() {
            "init" => report.turns = 1,
            "message" if event["role"] == "assistant" => {
                report.answer += event["content"].as_str().unwrap_or_default()
            }
            // What the model says before a tool call is not part of its answer.
            "tool_use" => report.answer.clear(),
            "tool_result" => {
                report.turns += 1;
                return event["status"] == "success";
            }
            // The result that follows such an event does not repeat its reason.
            "error" if event["severity"] != "warning" => {
                let reason = event["message"].as_str().unwrap_or_default();
                let is_limit = reason.contains("Maximum session turns");
                report.end(if is_limit { Ending::TurnLimit } else { Ending::Failed }, reason);
            }
            "result" => {
                report.input_tokens = count(&event["stats"]["input_tokens"]);
                report.output_tokens = count(&event["stats"]["output_tokens"]);
                match &event["error"] {
                    _ if report.ending == Ending::TurnLimit => {}
                    _ if event["status"] == "success" => report.ending = Ending::Answered,
                    error if error["type"] == "FatalTurnLimitedError" => {
                        report.ending = Ending::TurnLimit
                    }
                    Value::Null => report.ending = Ending::Failed,
                    error => {
                        report.end(Ending::Failed, error["message"].as_str().unwrap_or_default())
                    }
                }
            }
            _ => {}
        }
        false
    }
}
