//! Judging a coder's commands, by the built-in policy and the team's.

mod context;
mod perimeter;
mod reach;
mod trust;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use pitcrew_agent_core::{secret, text};
use pitcrew_audit::Event;
use pitcrew_policy::{CommandPolicy, Decision, Policy, Verdict};
use pitcrew_sandbox::{Sandbox, Tree};
use serde::Serialize;

pub(crate) use self::perimeter::Perimeter;
pub(crate) use self::trust::Grants;
pub use self::trust::Trusted;
use crate::settings::Settings;
use crate::{Error, Project};

/// The verdict on a command.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    /// Allow, ask or deny, and why.
    #[serde(flatten)]
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

/// The policy in force for a project.
pub(crate) struct Guard {
    project: Project,
    policy: Policy,
    base: Option<String>,
    in_sight: Option<PathBuf>,
    /// Whether a person has approved all that the settings ask for.
    pub(crate) is_trusted: bool,
    warnings: Vec<String>,
}

impl Project {
    /// Judges `command` in a ticket's sandbox or, with no ticket, where the project was opened.
    pub fn check_command(&self, command: &str, ticket: Option<&str>) -> Result<Judgement, Error> {
        let settings = self.settings()?;
        if ticket.is_some_and(|key| !key.trim().is_empty()) {
            let (project, _, sandbox) = self.in_sandbox(ticket)?;
            return project.guard(&settings)?.judge(command, &sandbox, &sandbox.path);
        }
        let project = self.repo.ticket().map_or_else(|| self.clone(), |key| self.on(key));
        let (here, folder) = (self.repo.here(), self.repo.subfolder());
        let folder =
            folder.map_or_else(|| here.path().to_owned(), |folder| here.path().join(folder));
        project.guard(&settings)?.judge_in(command, here, self.repo.sandbox(), &folder)
    }

    pub(crate) fn guard(&self, settings: &Settings) -> Result<Guard, Error> {
        let wanted = self.wanted_grants(settings)?;
        let is_trusted =
            wanted.is_empty() || self.home.defaults(self.path())?.trusted.as_ref() == Some(&wanted);
        let mut warnings = settings.warnings.clone();
        if !is_trusted && !wanted.allow.is_empty() {
            warnings.push(
                "`policy.allow` has no effect until a person runs `pitcrew trust`".to_owned(),
            );
        }
        if !is_trusted {
            warnings.extend(reach::warning(settings));
        }
        let (policy, base) = (settings.policy.build(is_trusted), settings.layout().base);
        Ok(Guard { project: self.clone(), policy, base, in_sight: None, is_trusted, warnings })
    }
}

impl Guard {
    pub(crate) fn judge(
        &self,
        line: &str,
        sandbox: &Sandbox,
        folder: &Path,
    ) -> Result<Judgement, Error> {
        self.judge_in(line, &sandbox.tree(), Some(sandbox), folder)
    }

    fn judge_in(
        &self,
        line: &str,
        tree: &Tree,
        sandbox: Option<&Sandbox>,
        folder: &Path,
    ) -> Result<Judgement, Error> {
        let started = Instant::now();
        let mut context = context::of_tree(tree, folder, line)?;
        context.git = context::of_git(tree.facts()?, sandbox, self.base.as_deref());
        context.in_sight.clone_from(&self.in_sight);
        let mut verdict = self.policy.command(line, &context);
        for part in [&mut verdict.word, &mut verdict.reason] {
            *part = secret::redact(part).into_owned();
        }

        let event = Event::new(
            "verdict",
            &verdict.decision.to_string(),
            format!("{}: {line}", verdict.rule),
        );
        self.project
            .trail
            .record(event.ended(true, started.elapsed()), text::estimate_tokens(line));
        Ok(Judgement { verdict, warnings: self.warnings.clone() })
    }
}

impl Judgement {
    pub(crate) fn is_allowed(&self) -> bool {
        self.verdict.decision == Decision::Allow
    }
}

// No template: a hook waits for this before every command.
impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Verdict { decision, rule, reason, alternative, .. } = &self.verdict;
        writeln!(f, "{decision} ({rule}): {reason}")?;
        self.warnings
            .iter()
            .try_for_each(|warning| writeln!(f, "Warning: {}", text::one_line(warning)))?;
        write!(f, "Next: {}", alternative.as_deref().unwrap_or("run it."))
    }
}
