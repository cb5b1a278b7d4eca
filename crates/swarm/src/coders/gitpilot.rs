//! Runs an agent with the local loop of GitPilot.
//!
//! GitPilot does not tell a hook which command it is about to run, so the policy cannot judge its
//! calls. The confinement and the check are all that hold it.

use std::env;

use serde_json::Value;

use super::program::{CodingProgram, count};
use super::setup::{Program, RunSetup};
use super::{Ending, Report, Task};
use crate::Error;

const PROVIDER: &str = "GITPILOT_PROVIDER";
/// Each provider takes its model from a variable of its own.
const PROVIDERS: &[&str] = &["OLLAMA", "OPENAI", "CLAUDE", "WATSONX", "OLLABRIDGE", "CUSTOM"];
/// A provider, the variable with its key, and its usual address.
const ACCESS: &[(&str, Option<&str>, &str)] = &[
    ("ollama", None, "http://127.0.0.1:11434"),
    ("openai", Some("OPENAI_API_KEY"), "https://api.openai.com"),
    ("claude", Some("ANTHROPIC_API_KEY"), "https://api.anthropic.com"),
    ("custom", Some("GITPILOT_CUSTOM_API_KEY"), ""),
];

pub(super) struct GitPilot;

impl CodingProgram for GitPilot {
    const PROGRAM: Program = Program {
        name: "gitpilot",
        install: "Run `pipx install gitcopilot`",
        log_in: "Set GITPILOT_PROVIDER and that provider's key.",
        // It gets only those of the provider that is chosen.
        keys: &[],
        hosts: &[],
        address_variables: &[
            "OLLAMA_BASE_URL",
            "OPENAI_BASE_URL",
            "ANTHROPIC_BASE_URL",
            "GITPILOT_CUSTOM_BASE_URL",
        ],
    };
    const TAKES_INSTRUCTIONS: bool = false;

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        task.must_be_portable(Self::PROGRAM.name)?;
        task.must_be_unlimited(Self::PROGRAM.name)
    }

    fn prepare(&self, task: &Task<'_>, setup: &mut RunSetup<'_>) -> Result<Vec<String>, Error> {
        // Saved settings would outrank the variables.
        setup.set("GITPILOT_CONFIG_DIR", &setup.temp_dir().join("config").to_string_lossy());
        // With its own policy on, it waits for approvals that nobody can give.
        setup.set("GITPILOT_FLAGS", "agent_policy=0");
        // Its own default is a relay, to which the user has not chosen to send their code.
        let provider = task.config.env.get(PROVIDER).cloned().or(env::var(PROVIDER).ok());
        let provider = provider.as_deref().unwrap_or("ollama");
        setup.set(PROVIDER, provider);
        if let Some((_, key, address)) = ACCESS.iter().find(|(name, ..)| *name == provider) {
            key.iter().for_each(|key| setup.inherit(key));
            setup.access.reach.add_addresses_in(address);
        }
        if let Some(model) = task.model() {
            PROVIDERS.iter().for_each(|it| setup.set(&format!("GITPILOT_{it}_MODEL"), model));
        }
        let arguments = ["run", "--engine=loop", "--workspace=.", "--headless"].map(str::to_owned);
        let turns = format!("--max-iterations={}", task.agent.max_turns);
        let read_only = (!task.agent.mode.may_write()).then(|| "--read-only".to_owned());
        Ok(arguments.into_iter().chain([turns]).chain(read_only).collect())
    }

    fn read(&self, event: &Value, report: &mut Report) -> bool {
        let text = |name: &str| event[name].as_str().unwrap_or_default().to_owned();
        match event["type"].as_str().unwrap_or_default() {
            "status_change" if event["status"] == "iteration" => report.turns += 1,
            "agent_message" => report.answer = text("text"),
            "tool_start" => report.answer.clear(),
            "error" => report.end(Ending::Failed, text("error")),
            "done" => {
                // The summary is the answer too, but cut to 500 characters.
                if report.answer.is_empty() {
                    report.answer = text("summary");
                }
                report.ending = Ending::Answered;
                report.input_tokens = count(&event["usage"]["prompt_tokens"]);
                report.output_tokens = count(&event["usage"]["completion_tokens"]);
            }
            _ => {}
        }
        false
    }
}
