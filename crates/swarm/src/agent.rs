//! An agent, and how it is read from its Markdown file.

use std::path::PathBuf;

use pitcrew_agent_core::{front_matter, template};
use serde::Serialize;

use crate::fields::Fields;
use crate::tools::Tools;
use crate::{AgentFileError, coder_names};

const DEFAULT_TURNS: u32 = 10;
const MAX_TURNS: u32 = 100;
const MAX_NAME_CHARS: usize = 128;

/// An agent, as its Markdown file defines it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Agent {
    /// The name of the MCP tool that calls the agent.
    pub name: String,
    /// Tells a model when to call the agent.
    pub description: String,
    /// Its system prompt.
    #[serde(skip)]
    pub instructions: String,
    /// Whether the instructions are added to the coder's own system prompt. If not, they replace
    /// it.
    pub appends: bool,
    /// The most turns that the agent may take.
    pub max_turns: u32,
    /// What the agent may change.
    #[serde(rename = "permission_mode")]
    pub mode: Mode,
    /// The folder that the agent works in, if its file names one.
    pub cwd: Option<PathBuf>,
    /// The model to use. With none, the coder or the user's config chooses.
    pub model: Option<String>,
    /// The name of the [`Coder`](crate::Coder) that runs the agent.
    pub runner: String,
    #[serde(flatten)]
    pub(crate) tools: Tools,
    /// The fields of its file that have no effect here.
    pub ignored: Vec<String>,
}

/// What an [`Agent`] may change. No mode lifts a denial of the policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Mode {
    /// The agent may change nothing, because nobody is there to ask for permission.
    Default,
    /// The agent may edit files, and run the commands that the policy allows.
    AcceptEdits,
    /// The agent may edit files, run allowed commands and use the web.
    BypassPermissions,
    /// The agent may change nothing, and is told to answer with a plan.
    Plan,
}

impl Mode {
    /// Whether an agent in this mode may change anything.
    pub fn may_write(self) -> bool {
        matches!(self, Self::AcceptEdits | Self::BypassPermissions)
    }
}

impl Agent {
    /// The built-in agent that is served when no folder of agents is given.
    pub fn fallback() -> Self {
        Self::parse(template!("default_agent.md")).expect("the template is tested")
    }

    /// The built-in agent that works on a ticket or a batch unattended.
    pub fn coder() -> Self {
        Self::parse(template!("coder.md")).expect("the template is tested")
    }

    /// Reads the text of an agent's file, in pitcrew's format or in Claude Code's.
    pub fn parse(text: &str) -> Result<Self, AgentFileError> {
        let whole = |problem: &str| AgentFileError::new("front matter", problem);
        let (head, body) = front_matter::split(text)
            .map_err(|_| whole("never ends. Close it with a line of three hyphens."))?;
        let mut fields = Fields::parse(head.ok_or_else(|| whole("is missing. Start the file with `toolName` and `description` between two lines of three hyphens."))?)?;
        let agent = Self {
            name: name(&mut fields)?,
            description: fields.text("description")?.ok_or_else(|| {
                AgentFileError::new("description", "is missing. Say when to call the agent.")
            })?,
            instructions: body.trim().split('\r').collect(),
            appends: choice(
                &mut fields,
                "appendToSystemPrompt",
                &[("true", true), ("false", false)],
            )?,
            max_turns: match fields.text("maxTurns")?.map_or(Ok(DEFAULT_TURNS), |it| it.parse()) {
                Ok(turns @ 1..=MAX_TURNS) => turns,
                _ => {
                    return Err(AgentFileError::new(
                        "maxTurns",
                        format!("must be a whole number from 1 to {MAX_TURNS}."),
                    ));
                }
            },
            mode: choice(&mut fields, "permissionMode", MODES)?,
            cwd: fields.text("cwd")?.as_deref().map(pitcrew_storage::expand_home),
            model: fields.text("model")?.filter(|model| model != "inherit"),
            runner: choice(
                &mut fields,
                "runner",
                &Vec::from_iter(coder_names().map(|it| (it, it))),
            )?
            .to_owned(),
            tools: Tools::read(fields.take("tools"), fields.take("disallowedTools"))?,
            ignored: fields.rest().filter(|name| name != "color").collect(),
        };
        // Ignoring a misspelt list would give the agent every tool.
        match agent.ignored.iter().find(|name| {
            name.to_lowercase().contains("tool") || strsim::osa_distance(name, "tools") == 1
        }) {
            Some(name) => Err(AgentFileError::new(
                name,
                "is no field. The lists of tools are `tools` and `disallowedTools`.",
            )),
            None => Ok(agent),
        }
    }
}

const MODES: &[(&str, Mode)] = &[
    ("default", Mode::Default),
    ("acceptEdits", Mode::AcceptEdits),
    ("bypassPermissions", Mode::BypassPermissions),
    ("plan", Mode::Plan),
    // These are Claude Code's other modes. Nobody can be asked, so each acts like one above.
    ("manual", Mode::Default),
    ("dontAsk", Mode::Default),
    ("auto", Mode::AcceptEdits),
];

fn name(fields: &mut Fields) -> Result<String, AgentFileError> {
    let is_fit = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let label = fields.text("name")?.map(|name| name.replace(|c| !is_fit(c), "-"));
    let label = label.filter(|name| name.contains(char::is_alphanumeric));
    match fields.text("toolName")?.or(label) {
        Some(name) if name.chars().all(is_fit) && name.len() <= MAX_NAME_CHARS => Ok(name),
        Some(_) => Err(AgentFileError::new(
            "toolName",
            format!("takes at most {MAX_NAME_CHARS} letters, digits, `_`, `-` and `.`."),
        )),
        None => Err(AgentFileError::new(
            "toolName",
            "is missing. Give the agent a name in ASCII letters.",
        )),
    }
}

/// Reads the field `name` as one of `choices`. If the field is left out, the first is chosen.
fn choice<T: Copy>(
    fields: &mut Fields,
    name: &str,
    choices: &[(&str, T)],
) -> Result<T, AgentFileError> {
    let Some(given) = fields.text(name)? else { return Ok(choices[0].1) };
    let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
    chosen.map(|(_, value)| *value).ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        AgentFileError::new(name, format!("must be one of {}.", words.join(", ")))
    })
}
