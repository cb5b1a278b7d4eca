//! Loads all the agents in a folder.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use pitcrew_storage::read_text;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Agent, CoderConfig, Error, Task};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 5000;

/// The agents of one folder, by name.
#[derive(Clone, Debug)]
pub struct Roster {
    agents: BTreeMap<String, (Option<PathBuf>, Agent)>,
    left_out: Vec<LeftOut>,
}

/// A file that could not be loaded as an agent, and the reason.
#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    file: PathBuf,
    why: String,
}

impl Default for Roster {
    fn default() -> Self {
        let agent = Agent::fallback();
        Self { agents: [(agent.name.clone(), (None, agent))].into(), left_out: Vec::new() }
    }
}

impl Roster {
    /// Reads every Markdown file below `folder`. A file is left out if it is invalid, or if its
    /// agent's name is among `taken`.
    pub fn load(folder: &Path, taken: &[String]) -> Result<Self, Error> {
        if !folder.is_dir() {
            return Err(Error::Unfit(format!(
                "{} is no folder. Give `--agentsDir` one that holds Markdown files.",
                folder.display()
            )));
        }
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        });
        let is_markdown = |path: &PathBuf| {
            path.extension().is_some_and(|it| {
                it.eq_ignore_ascii_case("md") || it.eq_ignore_ascii_case("markdown")
            })
        };
        // The walk gives an error for a broken link. Its path is kept, so that it is reported as a
        // file that cannot be read.
        let files = walk.build().filter_map(|entry| match entry {
            Ok(entry) => {
                entry.file_type().is_some_and(|it| !it.is_dir()).then(|| entry.into_path())
            }
            Err(ignore::Error::WithPath { path, .. }) => Some(path),
            Err(_) => None,
        });
        let files: Vec<_> = files.filter(is_markdown).take(MAX_FILES + 1).collect();
        if files.len() > MAX_FILES {
            return Err(Error::Unfit(format!(
                "{} has over {MAX_FILES} Markdown files. Name the folder of the agents alone.",
                folder.display()
            )));
        }

        let mut roster = Self { agents: BTreeMap::new(), left_out: Vec::new() };
        // The files are read in parallel, because a server lists no tool until all are read.
        let agents: Vec<_> = files.par_iter().map(|file| read(file)).collect();
        for (agent, file) in agents.into_iter().zip(files) {
            if let Err(why) = agent.and_then(|agent| roster.add(&file, agent, taken)) {
                roster.left_out.push(LeftOut { file, why });
            }
        }
        Ok(roster)
    }

    /// The agents, in the order of their names.
    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.agents.values().map(|(_, agent)| agent)
    }

    /// The agent with this name.
    pub fn get(&self, name: &str) -> Option<&Agent> {
        self.agents.get(name).map(|(_, agent)| agent)
    }

    /// The files that could not be loaded as agents.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    fn add(&mut self, file: &Path, agent: Agent, taken: &[String]) -> Result<(), String> {
        let owner = match self.agents.get(&agent.name) {
            Some((other, _)) => other.as_ref().map(|it| it.display().to_string()),
            None => taken.contains(&agent.name).then(|| "a built-in tool".to_owned()),
        };
        if let Some(owner) = owner {
            return Err(format!(
                "`toolName` is {}, which {owner} has already. Choose another.",
                agent.name
            ));
        }
        self.agents.insert(agent.name.clone(), (Some(file.to_owned()), agent));
        Ok(())
    }
}

fn read(file: &Path) -> Result<Agent, String> {
    let text = read_text(file, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
    let agent = Agent::parse(&text).map_err(|fault| fault.to_string())?;
    let config = CoderConfig::default();
    let coder = crate::coder(&agent.runner);
    // A missing model is no reason to leave the file out, since the user's config may name one.
    match coder.map(|coder| coder.admit(&Task::new(&agent, "", &config))) {
        Some(Err(Error::Unhonoured { field: "model", .. })) if agent.model.is_none() => {}
        admitted => admitted.transpose().map(drop).map_err(|error| error.to_string())?,
    }
    Ok(agent)
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is left out: {}", self.file.display(), self.why)
    }
}
