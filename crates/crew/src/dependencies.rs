//! A new sandbox's dependencies, fetched once.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use pitcrew_agent_core::{TicketKey, template};
use pitcrew_sandbox::{Opened, Origin};
use pitcrew_storage::{Format, Lock, Store};
use serde::{Deserialize, Serialize};

use crate::runner::Run;
use crate::settings::Settings;
use crate::workshop::Workshop;
use crate::{Error, Project};

/// For each ecosystem, the command of the first of these files that is there.
const FROM_LOCKFILE: &[&[(&str, &str)]] = &[
    &[
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn install --frozen-lockfile"),
        ("bun.lock", "bun install --frozen-lockfile"),
        ("bun.lockb", "bun install --frozen-lockfile"),
        ("package-lock.json", "npm ci --no-audit --no-fund"),
    ],
    &[("Cargo.lock", "cargo fetch --locked")],
    &[
        ("uv.lock", "uv sync --frozen"),
        ("poetry.lock", "poetry install"),
        ("requirements.txt", PIP),
        ("requirements-dev.txt", PIP),
        ("pyproject.toml", PIP),
        ("setup.py", PIP),
    ],
    &[("go.sum", "go mod download")],
];
/// It stands for the script `pip.sh`.
const PIP: &str = "pip install";

/// How a sandbox's set-up went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setup {
    commands: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<SetupFailure>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SetupFailure {
    command: String,
    why: String,
    log: Option<PathBuf>,
}

impl fmt::Display for SetupFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.command, self.why)?;
        self.log.iter().try_for_each(|log| write!(f, " (log: {})", log.display()))
    }
}

impl Format for Setup {
    const VERSION: u32 = 1;
}

impl Project {
    /// Sets a ticket's sandbox up, unless that has been tried.
    pub async fn prepare(&self, ticket: String) -> Result<(), Error> {
        self.in_workshop(Some(ticket), |workshop| workshop.set_up().map(drop)).await
    }

    /// Starts the set-up in the background if it is due, and says so. One that failed is tried again.
    pub(crate) fn begin_setup(
        &self,
        key: &TicketKey,
        opened: &mut Opened,
        settings: &Settings,
    ) -> Result<Vec<String>, Error> {
        let (commands, last) = (commands(settings, &opened.sandbox.path), self.setup(key).load()?);
        let is_done =
            opened.origin == Origin::Resumed && last.failure.is_none() && last.commands == commands;
        let Some(executor) = self.executor.as_ref().filter(|_| !is_done && !commands.is_empty())
        else {
            return Ok(Vec::new());
        };
        if self.lacks_trust(settings)? {
            opened
                .notes
                .push("`sandbox.setup` is not run until a person runs `pitcrew trust`".to_owned());
            return Ok(Vec::new());
        }
        opened.notes.extend(last.failure.map(|it| format!("the last set-up failed: {it}")));
        // Not there is as good as removed.
        let _ = fs::remove_file(self.ticket_dir(key).join("setup.json"));
        executor.start_self(&[
            "prepare".into(),
            key.as_str().into(),
            "--project".into(),
            self.path().into(),
        ])?;
        Ok(commands)
    }

    fn lacks_trust(&self, settings: &Settings) -> Result<bool, Error> {
        let wanted = self.wanted_grants(settings)?.commands;
        Ok(settings.setup().into_iter().flatten().any(|it| wanted.contains(it))
            && !self.guard(settings)?.is_trusted)
    }

    fn setup(&self, key: &TicketKey) -> Store<Setup> {
        Store::at(self.ticket_dir(key).join("setup.json"))
    }
}

impl Workshop {
    /// Waits for a set-up that is under way, or does one that is due.
    pub(crate) fn set_up(&self) -> Result<Setup, Error> {
        let commands = commands(&self.settings, &self.sandbox.path);
        if self.project.lacks_trust(&self.settings)? {
            let why = "was not run: it needs a person to run `pitcrew trust`".to_owned();
            return Ok(Setup {
                failure: Some(SetupFailure { command: commands.join("; "), why, log: None }),
                commands,
            });
        }
        let _lock = Lock::acquire(&self.project.ticket_dir(&self.key).join("setup.lock"))?;
        let store = self.project.setup(&self.key);
        let last = store.load()?;
        if last.commands == commands {
            return Ok(last);
        }
        let failure =
            commands.iter().find_map(|command| self.attempt(command).transpose()).transpose()?;
        let setup = Setup { commands, failure };
        store.update(|stored| stored.clone_from(&setup))?;
        Ok(setup)
    }

    fn attempt(&self, command: &str) -> Result<Option<SetupFailure>, Error> {
        let line = if command == PIP { template!("pip.sh") } else { command };
        let (ran, log) = self.runner.run(Run::new("setup", line, &self.sandbox))?;
        let why = match ran.exit_code {
            Some(0) => return Ok(None),
            Some(127) => "needs a program that is not installed".to_owned(),
            Some(code) => format!("exited with {code}"),
            None => "ran past the deadline".to_owned(),
        };
        Ok(Some(SetupFailure { command: command.to_owned(), why, log: Some(log) }))
    }
}

pub(crate) fn commands(settings: &Settings, sandbox: &Path) -> Vec<String> {
    let inferred = FROM_LOCKFILE
        .iter()
        .filter_map(|rows| rows.iter().find(|(name, _)| sandbox.join(name).is_file()));
    settings
        .setup()
        .map_or_else(|| inferred.map(|(_, command)| (*command).to_owned()).collect(), <[_]>::to_vec)
}
