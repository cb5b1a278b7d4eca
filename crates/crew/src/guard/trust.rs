//! A repository may tighten the policy. To loosen it takes a person.

use std::path::PathBuf;

use pitcrew_agent_core::displayed_by;
use pitcrew_audit::Event;
use pitcrew_policy::{CommandPolicy, Decision};
use serde::{Deserialize, Serialize};

use super::context;
use crate::settings::Settings;
use crate::{Error, Project};

/// All in a project's settings that needs approval. It is approved, and lapses, as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Grants {
    pub(super) allow: Vec<String>,
    /// Configured commands that the policy would not allow.
    pub(crate) commands: Vec<String>,
    /// `NAME=value` for a variable that is set, and `NAME` for one that is let through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    env: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    readable: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    writable: Vec<String>,
}

/// What a person has just approved, or withdrawn.
#[derive(Debug, Serialize)]
pub struct Trusted {
    project: PathBuf,
    #[serde(flatten)]
    grants: Grants,
    /// Whether all that needs approval has it.
    pub trusted: bool,
}

displayed_by!(Trusted, "trusted.txt");

impl Grants {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// All of it in one line for the audit log, which gets no variable's value.
    fn summary(&self) -> String {
        let names = self.env.iter().filter_map(|entry| entry.split('=').next());
        let lists = [&self.allow, &self.commands, &self.readable, &self.writable];
        let entries: Vec<_> =
            lists.into_iter().flatten().map(String::as_str).chain(names).collect();
        entries.join("; ")
    }
}

impl Project {
    /// What the settings ask for, and whether it has been approved.
    pub fn trust_status(&self) -> Result<Trusted, Error> {
        let settings = self.settings()?;
        let trusted = self.guard(&settings)?.is_trusted;
        Ok(Trusted {
            project: self.path().to_owned(),
            grants: self.wanted_grants(&settings)?,
            trusted,
        })
    }

    /// Approves what the settings ask for now, or withdraws all approval. Only a person may call this.
    pub fn set_trust(&self, trusted: bool) -> Result<Trusted, Error> {
        let settings = self.settings()?;
        if trusted {
            self.refuse_own_files(&settings)?;
        }
        let grants = self.wanted_grants(&settings)?;
        self.home
            .save(self.path(), |defaults| defaults.trusted = trusted.then(|| grants.clone()))?;
        let detail = grants.summary();
        self.trail.record(Event::new("trust", if trusted { "grant" } else { "revoke" }, detail), 0);
        Ok(Trusted { project: self.path().to_owned(), grants, trusted })
    }

    /// Whether the policy or a person allows a configured command, which may have been pinned earlier.
    pub(crate) fn trusts(&self, command: &str, settings: &Settings) -> Result<bool, Error> {
        let approved = self.home.defaults(self.path())?.trusted.unwrap_or_default();
        Ok(approved.commands.iter().any(|it| it == command) || self.allows(command, settings)?)
    }

    pub(crate) fn wanted_grants(&self, settings: &Settings) -> Result<Grants, Error> {
        let mut commands = Vec::new();
        for command in settings.commands() {
            if !self.allows(command, settings)? {
                commands.push(command.clone());
            }
        }
        Ok(Grants {
            allow: settings.policy.allowed().map(str::to_owned).collect(),
            commands,
            env: settings.variables().iter().map(|it| it.to_grant()).collect(),
            readable: settings.readable().to_vec(),
            writable: settings.writable().to_vec(),
        })
    }

    fn allows(&self, command: &str, settings: &Settings) -> Result<bool, Error> {
        let context = context::of_tree(self.repo.checkout(), self.path(), command)?;
        Ok(settings.policy.build(false).command(command, &context).decision == Decision::Allow)
    }
}
