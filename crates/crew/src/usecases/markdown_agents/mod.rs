//! Runs the agents that users define in Markdown.

pub(crate) mod environment;

use std::path::{Path, PathBuf};
use std::{env, fmt};

use minijinja::{Value, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template, text};
use pitcrew_storage::write_atomic;
use pitcrew_swarm::{Agent, Ending, Report, Roster};
use serde::Serialize;

use self::environment::{AgentEnvironment, Limits, Progress, Slots};
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::locator::Locator;
use crate::runtime::logs;

const MAX_PROMPT_CHARS: usize = 10_000;
/// Many agents were written for containers that keep the project in this folder.
const CONTAINER_FOLDER: &str = "/workspace";
/// The room that a reply has for the answer.
const ANSWER_CHARS: usize = 7000;

/// What an agent is asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AgentRequest {
    /// What it is to do, in 1 to 10,000 characters.
    pub prompt: String,
    /// The ticket in whose sandbox to work.
    pub ticket: Option<String>,
    /// The project, if not the crew's own.
    pub project: Option<PathBuf>,
}

/// What an agent has answered. Its `Display` says what the run has cost.
#[derive(Debug, Serialize)]
pub struct AgentReply {
    #[serde(flatten)]
    report: Report,
    /// The file that holds the answer, if it is too long for an editor.
    whole: Option<PathBuf>,
}

/// Some of a roster's agents, and its bad files.
#[derive(Debug, Serialize)]
pub struct AgentListing {
    agents: Vec<Agent>,
    left_out: Vec<String>,
}

/// The agents below `folder`, or else the default one. None may take a name that `built_in` gives.
pub(crate) fn roster(
    folder: Option<&Path>,
    built_in: fn() -> Vec<String>,
) -> Result<Roster, Error> {
    Ok(folder.map(|folder| Roster::load(folder, &built_in())).transpose()?.unwrap_or_default())
}

/// Has `agent` do what is requested, confined. Dropping the future ends it.
pub(crate) async fn run(
    locator: &Locator,
    backends: &Backends,
    slots: &Slots,
    agent: &Agent,
    request: AgentRequest,
    progress: Progress,
) -> Result<AgentReply, Error> {
    let length = request.prompt.chars().count();
    if request.prompt.trim().is_empty() || length > MAX_PROMPT_CHARS {
        return Err(Error::Prompt { most: MAX_PROMPT_CHARS, found: length });
    }
    let environment = match request.ticket.as_deref().filter(|key| !key.trim().is_empty()) {
        Some(key) => AgentEnvironment::in_sandbox(
            &locator.open(request.project.as_deref())?,
            backends,
            key,
            progress,
        )?,
        None => {
            let folder = folder_for(locator, agent, request.project.as_deref())?;
            let workspace =
                locator.discover(&folder)?.map_or_else(|| locator.open_apart(&folder), Ok)?;
            AgentEnvironment::in_folder(&workspace, backends, &folder, progress)?
        }
    };
    let mut report = environment.run(slots, agent, &request.prompt, Limits::default()).await?;
    report.answer = secret::redact_certain(&report.answer).into_owned();
    let whole = (report.answer.chars().count() > ANSWER_CHARS)
        .then(|| logs::new_reply_file(&environment.workspace.repo));
    whole.iter().try_for_each(|path| write_atomic(path, &report.answer))?;
    Ok(AgentReply { report, whole })
}

fn folder_for(locator: &Locator, agent: &Agent, asked: Option<&Path>) -> Result<PathBuf, Error> {
    let project = match locator.named(asked) {
        Some(named) => named.to_owned(),
        None => locator.open(None).map_or_else(
            |_| env::current_dir().unwrap_or_default(),
            |it| it.repo.here().path().to_owned(),
        ),
    };
    let usual = Some(Path::new(CONTAINER_FOLDER)).filter(|it| asked.is_none() && it.is_dir());
    let folder = project.join(agent.cwd.as_deref().or(usual).unwrap_or("".as_ref()));
    folder.canonicalize().ok().filter(|it| it.is_dir()).ok_or(Error::NoFolder(folder))
}

impl AgentReply {
    /// Whether the run ended with no answer. Then [`text`](Self::text) says why.
    pub fn is_error(&self) -> bool {
        self.report.ending != Ending::Answered
    }

    /// The answer, cut to what an editor takes unless `in_full`.
    pub fn text(&self, in_full: bool) -> String {
        match self.whole.as_ref().filter(|_| !in_full) {
            Some(path) => format!(
                "{}\n[Cut to fit. All of it is in {}.]",
                text::clip(&self.report.answer, ANSWER_CHARS),
                path.display()
            ),
            None => self.report.answer.clone(),
        }
    }
}

impl fmt::Display for AgentReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&environment::usage(&self.report))
    }
}

impl AgentListing {
    /// Lists the agents whose name or description has every word of `query`.
    pub fn of(roster: &Roster, query: &str) -> Self {
        let query = query.to_lowercase();
        let fits = |agent: &&Agent| {
            let text = format!("{} {}", agent.name, agent.description).to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        Self {
            agents: roster.agents().filter(fits).cloned().collect(),
            left_out: roster.left_out().iter().map(ToString::to_string).collect(),
        }
    }

    /// Whether every file gave an agent.
    pub fn is_sound(&self) -> bool {
        self.left_out.is_empty()
    }
}

impl fmt::Display for AgentListing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let agents = Value::from_iter(self.agents.iter().map(value));
        f.write_str(
            render(template!("agents.txt"), context! { agents, left_out => value(&self.left_out) })
                .trim(),
        )
    }
}
