//! Runs an agent with Claude Code.

use pitcrew_agent_core::{secret, text};
use serde_json::{Value, json};

use super::program::{CodingProgram, count};
use super::setup::{Program, RunSetup, users_folder};
use super::{Ending, Report, Task};
use crate::{Error, tools};

pub(super) struct Claude;

impl CodingProgram for Claude {
    const PROGRAM: Program = Program {
        name: "claude",
        install: "Run `npm install -g @anthropic-ai/claude-code`",
        log_in: "Set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`.",
        keys: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
        hosts: &["api.anthropic.com", "console.anthropic.com", "platform.claude.com"],
        address_variables: &["ANTHROPIC_BASE_URL"],
    };

    fn admit(&self, _: &Task<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn prepare(&self, task: &Task<'_>, setup: &mut RunSetup<'_>) -> Result<Vec<String>, Error> {
        let agent = task.agent;
        let hook = json!({"type": "command", "command": setup.hook, "onFailure": "block"});
        let settings = json!({"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}});
        let settings = setup.file("config/run.json", &settings.to_string())?;
        setup.link_login(
            &users_folder("CLAUDE_CONFIG_DIR", ".claude").join(".credentials.json"),
            "config/.credentials.json",
        );
        setup.set("CLAUDE_CONFIG_DIR", &setup.temp_dir().join("config").to_string_lossy());
        // Claude Code reads this file before each shell command. The commands must not see the key.
        let shell =
            setup.file("shell", &format!("unset CLAUDE_ENV_FILE {}\n", setup.keys().join(" ")))?;
        setup.set("CLAUDE_ENV_FILE", &shell);
        // Claude Code sets this variable in its own shells, and refuses to start where it is set.
        setup.set("CLAUDECODE", "");

        // `dontAsk` denies all that the hook has not allowed. With no setting sources, a repository
        // cannot turn the hook off. Claude Code's `plan` mode is not used, since it has a
        // classifier judge each command.
        let mut arguments = [
            "-p",
            "--output-format=stream-json",
            "--verbose",
            "--strict-mcp-config",
            "--setting-sources=",
        ]
        .map(str::to_owned)
        .to_vec();
        let mut set =
            |option: &str, value: &str| arguments.extend([option.to_owned(), value.to_owned()]);
        set("--permission-mode", "dontAsk");
        set("--settings", &settings);
        set("--max-turns", &agent.max_turns.to_string());
        if !task.instructions().is_empty() || !agent.appends {
            let option =
                if agent.appends { "--append-system-prompt-file" } else { "--system-prompt-file" };
            set(option, &setup.file("instructions", &task.instructions())?);
        }
        task.model().into_iter().for_each(|model| set("--model", model));
        task.max_cost.into_iter().for_each(|dollars| set("--max-budget-usd", &dollars.to_string()));
        if let Some(only) = &agent.tools.only {
            set(
                "--tools",
                &only.iter().map(|it| tools::without_pattern(it)).collect::<Vec<_>>().join(","),
            );
            only.iter()
                .filter(|it| it.contains('('))
                .for_each(|pattern| set("--allowedTools", pattern));
        }
        if !agent.tools.never.is_empty() {
            set("--disallowedTools", &agent.tools.never.join(","));
        }
        Ok(arguments)
    }

    fn read(&self, event: &Value, report: &mut Report) -> bool {
        // A run that is cut short has no `result` event, so usage is added up as the messages come.
        let message = &event["message"];
        if let Some(id) = message["id"].as_str().filter(|id| *id != report.last_message_id) {
            id.clone_into(&mut report.last_message_id);
            report.turns += 1;
            report.input_tokens += input_tokens(&message["usage"]);
            report.output_tokens += count(&message["usage"]["output_tokens"]);
        }
        if event["type"] != "result" {
            return false;
        }
        let usage = &event["usage"];
        report.turns = count(&event["num_turns"]) as u32;
        report.input_tokens = input_tokens(usage);
        report.output_tokens = count(&usage["output_tokens"]);
        report.cost_usd = event["total_cost_usd"].as_f64();
        report.denied =
            event["permission_denials"].as_array().into_iter().flatten().map(denial).collect();
        let answer = event["errors"][0]
            .as_str()
            .filter(|_| event["is_error"] == true)
            .or(event["result"].as_str())
            .unwrap_or_default();
        let ending = match event["subtype"].as_str() {
            Some("error_max_turns") => Ending::TurnLimit,
            Some("error_max_budget_usd") => Ending::CostLimit,
            // Claude Code gives a failure of the API the subtype "success" too.
            Some("success") if event["is_error"] != true => Ending::Answered,
            _ => Ending::Failed,
        };
        report.end(ending, answer);
        false
    }
}

fn input_tokens(usage: &Value) -> u64 {
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
        .iter()
        .map(|it| count(&usage[it]))
        .sum()
}

fn denial(call: &Value) -> String {
    let parts =
        [&call["tool_name"], &call["tool_input"]["command"], &call["tool_input"]["file_path"]];
    let line = parts.iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(" ");
    text::clip(&text::one_line(&secret::redact(&line)), 160).into_owned()
}
