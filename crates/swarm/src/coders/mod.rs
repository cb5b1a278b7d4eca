//! The programs that run agents, one to a file.

mod claude;
mod codex;
mod gemini;
mod ollama;
mod program;

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use self::program::ProgramCoder;
use crate::{Agent, Environment, Error, Mode};

/// The first is the default.
const CODERS: &[&dyn Coder] = &[
    &ProgramCoder(claude::Claude),
    &ProgramCoder(codex::Codex),
    &ProgramCoder(gemini::Gemini),
    &ollama::Ollama,
];
/// Claude Code's short names for its models.
const CLAUDE_MODELS: &[&str] = &["sonnet", "opus", "haiku", "fable", "opusplan"];
const DEFAULT_DEADLINE: u64 = 1800;
const MAX_DEADLINE: u64 = 24 * 3600;

/// Something that can carry out an agent's task.
#[async_trait]
pub trait Coder: Send + Sync {
    /// What an agent's `runner` calls it.
    fn name(&self) -> &'static str;

    /// Where it is, or else how to get it.
    async fn find(&self, config: &CoderConfig) -> Result<String, Error>;

    /// Refuses a task of which it cannot honour every field.
    fn admit(&self, task: &Task<'_>) -> Result<(), Error>;

    /// Carries out a task that it has admitted. Dropping the future ends all that it has started.
    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error>;
}

/// The runner of this name.
pub fn coder(name: &str) -> Option<&'static dyn Coder> {
    CODERS.iter().copied().find(|coder| coder.name().eq_ignore_ascii_case(name))
}

/// The names that there are.
pub fn coder_names() -> impl Iterator<Item = &'static str> {
    CODERS.iter().map(|coder| coder.name())
}

/// One of the `runners` in the user's config.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CoderConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    /// Variables with credentials that it needs besides its usual ones.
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
    /// Who works.
    pub agent: &'a Agent,
    /// On what.
    pub prompt: &'a str,
    /// The goal alone, for a model that cannot take in the whole prompt.
    pub goal: Option<&'a str>,
    /// What the user has set for its runner.
    pub config: &'a CoderConfig,
    /// Seconds after which to end it, if not those of the config.
    pub timeout: Option<u64>,
    /// US dollars after which to end it.
    pub max_cost: Option<f64>,
}

/// What came of a [`Task`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub ending: Ending,
    /// The model's last words, or else what went wrong and what to do about it.
    pub answer: String,
    /// How many turns it took.
    pub turns: u32,
    /// The tokens that it read, cached ones too.
    pub input_tokens: u64,
    /// Those that it wrote.
    pub output_tokens: u64,
    /// What it cost, if the runner says.
    pub cost_usd: Option<f64>,
    /// The calls that were not made.
    pub denied: Vec<String>,
    /// The id of the message that was counted last.
    #[serde(skip)]
    last_message_id: String,
}

/// How a [`Task`] ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// With an answer, which may still be wrong.
    Answered,
    /// At its last turn.
    TurnLimit,
    /// At its last cent.
    CostLimit,
    /// At its deadline.
    Deadline,
    /// With a failure of the program or of its API.
    #[default]
    Failed,
}

impl<'a> Task<'a> {
    /// With the config's deadline, and no limit on cost.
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

    fn deadline(&self) -> Duration {
        Duration::from_secs(
            self.timeout.or(self.config.timeout).unwrap_or(DEFAULT_DEADLINE).clamp(1, MAX_DEADLINE),
        )
    }

    /// Refuses what only Claude Code understands.
    fn must_be_portable(&self, runner: &'static str) -> Result<(), Error> {
        let refuse =
            |field, why: &str| Err(Error::Unhonoured { runner, field, why: why.to_owned() });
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
