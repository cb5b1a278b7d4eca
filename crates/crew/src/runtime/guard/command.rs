//! Judges a coder's commands, by the built-in policy and the team's.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use pitcrew_agent_core::{secret, text};
use pitcrew_audit::Event;
use pitcrew_policy::{CommandPolicy, Decision, Policy, Verdict};
use pitcrew_sandbox::{Sandbox, Tree};
use serde::Serialize;

use super::{access, grants, policy_context};
use crate::error::Error;
use crate::runtime::audit::AuditRecorder;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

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
pub(crate) struct CommandGuard {
    pub(super) policy: Policy,
    audit: AuditRecorder,
    base: Option<String>,
    /// A folder outside the working tree that a command may start in and read.
    pub(super) in_sight: Option<PathBuf>,
    warnings: Vec<String>,
}

impl CommandGuard {
    pub(crate) fn new(workspace: &Workspace, settings: &Settings) -> Result<Self, Error> {
        let is_trusted = grants::are_approved(workspace, settings)?;
        let mut warnings = settings.warnings.clone();
        if !is_trusted && settings.policy.allowed().next().is_some() {
            warnings.push(
                "`policy.allow` has no effect until a person runs `pitcrew trust`".to_owned(),
            );
        }
        if !is_trusted {
            warnings.extend(access::warning(settings));
        }
        Ok(Self {
            policy: settings.policy.build(is_trusted),
            audit: workspace.audit.clone(),
            base: settings.layout().base,
            in_sight: None,
            warnings,
        })
    }

    /// Judges `line` as a command in `folder` of a ticket's sandbox.
    pub(crate) fn judge(
        &self,
        line: &str,
        sandbox: &Sandbox,
        folder: &Path,
    ) -> Result<Judgement, Error> {
        self.judge_in(line, &sandbox.tree(), Some(sandbox), folder)
    }

    /// Judges `line` as a command in `folder` of `tree`, and records the verdict.
    pub(crate) fn judge_in(
        &self,
        line: &str,
        tree: &Tree,
        sandbox: Option<&Sandbox>,
        folder: &Path,
    ) -> Result<Judgement, Error> {
        let started = Instant::now();
        let mut context = policy_context::of_tree(tree, folder, line)?;
        context.git = policy_context::of_git(tree.facts()?, sandbox, self.base.as_deref());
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
        self.audit.record(event.ended(true, started.elapsed()), text::estimate_tokens(line));
        Ok(Judgement { verdict, warnings: self.warnings.clone() })
    }
}

impl Judgement {
    pub(crate) fn is_allowed(&self) -> bool {
        self.verdict.decision == Decision::Allow
    }
}

// A hook waits for this text before every command, and a template would slow it down.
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
