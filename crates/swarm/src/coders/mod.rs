//! The coders, which are the programs and services that can run an agent.
//!
//! Users call them runners, in flags and in settings. To add one, write its file and list it in
//! [`CODERS`]. A command-line program implements `CodingProgram`. Its hook is that of the editor
//! with the same name in `pitcrew-editors`. Anything else implements [`Coder`] itself.

mod acp;
mod claude;
mod codex;
mod gemini;
mod gitpilot;
mod ollama;
mod program;
mod setup;

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use self::program::ProgramCoder;
use crate::tools::Tools;
use crate::{Agent, Environment, Error, Mode};

/// Every coder. The first is the default.
const CODERS: &[&dyn Coder] = &[
    &ProgramCoder(claude::Claude),
    &ProgramCoder(codex::Codex),
    &ProgramCoder(gemini::Gemini),
    &ollama::Ollama,
    &ProgramCoder(gitpilot::GitPilot),
    &acp::Acp,
];
/// Claude Code's short names for its models.
const CLAUDE_MODELS: &[&str] = &["sonnet", "opus", "haiku", "fable", "opusplan"];
const DEFAULT_DEADLINE: u64 = 1800;
const MAX_DEADLINE: u64 = 24 * 3600;

/// A coding program or a model's service, which can carry out an agent's task.
#[async_trait]
pub trait Coder: Send + Sync {
    /// The name that chooses this coder in an agent's `runner` field.
    fn name(&self) -> &'static str;

    /// The path or address of the coder. If it is missing, the error says how to get it.
    async fn find(&self, config: &CoderConfig) -> Result<String, Error>;

    /// Whether [`find`](Self::find) with no config would call a server that the user has not named.
    fn would_call_unnamed_server(&self) -> bool {
        false
    }

    /// Refuses a task unless the coder can honour every field of it.
    fn admit(&self, task: &Task<'_>) -> Result<(), Error>;

    /// Carries out a task that [`admit`](Self::admit) has accepted. Dropping the future ends all
    /// that the coder has started.
    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error>;
}

/// The coder with this name, in any letter case.
pub fn coder(name: &str) -> Option<&'static dyn Coder> {
    CODERS.iter().copied().find(|coder| coder.name().eq_ignore_ascii_case(name))
}

/// The names of all coders, with the default first.
pub fn coder_names() -> impl Iterator<Item = &'static str> {
    CODERS.iter().map(|coder| coder.name())
}

/// The settings of one coder: an entry of `runners` in the user's config.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "struct RunnerConfig")]
pub struct CoderConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    /// Variables with credentials that the coder needs besides its usual ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inherit: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u64>,
}

/// One prompt for one agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task<'a> {
    /// The agent that does the work.
    pub agent: &'a Agent,
    /// What the agent is asked to do.
    pub prompt: &'a str,
    /// The goal alone, for a model that cannot take in the whole prompt.
    pub goal: Option<&'a str>,
    /// The user's settings for the agent's coder.
    pub config: &'a CoderConfig,
    /// The time limit in seconds. With none, that of the config applies.
    pub timeout: Option<u64>,
    /// The cost limit in US dollars.
    pub max_cost: Option<f64>,
}

/// The result of a [`Task`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How the task ended.
    pub ending: Ending,
    /// The model's last words, or else what went wrong and what to do about it.
    pub answer: String,
    /// How many turns the model took.
    pub turns: u32,
    /// How many tokens the model read, including cached ones.
    pub input_tokens: u64,
    /// How many tokens the model wrote.
    pub output_tokens: u64,
    /// The cost in US dollars, if the coder reports it.
    pub cost_usd: Option<f64>,
    /// The tool calls that were denied.
    pub denied: Vec<String>,
    /// The id of the message that was counted last. One message may come in several events.
    #[serde(skip)]
    last_message_id: String,
}

/// How a [`Task`] ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The model gave an answer, which may still be wrong.
    Answered,
    /// The agent used all its turns.
    TurnLimit,
    /// The task reached its cost limit.
    CostLimit,
    /// The task reached its time limit.
    Deadline,
    /// The program or its API failed.
    #[default]
    Failed,
}

impl<'a> Task<'a> {
    /// A task with the config's time limit, and no limit on cost.
    pub fn new(agent: &'a Agent, prompt: &'a str, config: &'a CoderConfig) -> Self {
        Self { agent, prompt, goal: None, config, timeout: None, max_cost: None }
    }

    /// The agent's model, or else the config's.
    pub fn model(&self) -> Option<&'a str> {
        self.agent.model.as_deref().or(self.config.model.as_deref())
    }

    fn instructions(&self) -> String {
        let duty =
            if self.agent.mode == Mode::Plan { "Change nothing. Answer with a plan." } else { "" };
        format!("{}\n\n{duty}", self.agent.instructions).trim().to_owned()
    }

    /// The prompt, in a form that no program takes for one of its own commands.
    fn plain_prompt(&self) -> String {
        let opening = if self.prompt.trim_start().starts_with('/') { "Task: " } else { "" };
        format!("{opening}{}", self.prompt)
    }

    /// One text for a coder whose system prompt cannot be changed.
    fn prompt_with_instructions(&self) -> String {
        format!("Instructions: {}\n\n{}", self.instructions(), self.plain_prompt())
    }

    /// Refuses the limits that need a coder which asks before every call and tells its cost.
    fn must_be_unlimited(&self, coder: &'static str) -> Result<(), Error> {
        let Tools { only, never } = &self.agent.tools;
        let refuse = |field, why| Err(Error::unhonoured(coder, field, why));
        match () {
            () if only.is_some() => refuse("tools", "it does not ask before every call"),
            () if !never.is_empty() => {
                refuse("disallowedTools", "it does not ask before every call")
            }
            () if self.max_cost.is_some() => refuse("--max-cost", "it need not tell its cost"),
            () => Ok(()),
        }
    }

    fn deadline(&self) -> Duration {
        Duration::from_secs(
            self.timeout.or(self.config.timeout).unwrap_or(DEFAULT_DEADLINE).clamp(1, MAX_DEADLINE),
        )
    }

    /// Refuses the tool patterns and the model names that only Claude Code understands.
    fn must_be_portable(&self, coder: &'static str) -> Result<(), Error> {
        let refuse = |field, why: &str| Err(Error::unhonoured(coder, field, why));
        match (self.agent.tools.with_pattern(), self.model()) {
            (Some(field), _) => refuse(field, "it knows no pattern such as Bash(git:*)"),
            (_, Some(model)) if CLAUDE_MODELS.contains(&model) => {
                refuse("model", &format!("{model} is Claude Code's"))
            }
            _ => Ok(()),
        }
    }
}

impl Report {
    /// A report with no turns, tokens or denials. A [`Coder`] can set those fields afterwards.
    pub fn new(ending: Ending, answer: impl Into<String>) -> Self {
        Self { ending, answer: answer.into(), ..Self::default() }
    }

    fn end(&mut self, ending: Ending, answer: impl Into<String>) {
        self.ending = ending;
        self.answer = answer.into();
    }

    fn run_out_of_turns(&mut self, task: &Task<'_>) {
        self.turns = task.agent.max_turns;
        self.end(
            Ending::TurnLimit,
            format!("It used all {} of its turns. Raise `maxTurns`, or ask for less.", self.turns),
        );
    }

    fn run_out_of_time(&mut self, task: &Task<'_>) {
        self.end(
            Ending::Deadline,
            format!(
                "It was ended after {:?}. Raise the runner's `timeout`, or ask for less.",
                task.deadline()
            ),
        );
    }
}
