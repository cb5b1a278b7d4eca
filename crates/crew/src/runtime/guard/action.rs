//! The policy and the contract together, for what a model is about to do with its own tools.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, TicketKey};
use pitcrew_audit::Event;
use pitcrew_editors::Action;
use pitcrew_matrix_loop::{Boundary, Store};
use pitcrew_policy::{CommandPolicy, Context, Decision};
use pitcrew_sandbox::{Sandbox, Tree, real_path};

use super::command::CommandGuard;
use crate::error::Error;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// Judges the commands and writes in one working tree.
pub(crate) struct ActionGuard {
    workspace: Workspace,
    commands: CommandGuard,
    tree: Tree,
    ticket: Option<(TicketKey, Sandbox)>,
}

/// Why something is not simply allowed, and what to do instead.
pub(crate) struct Objection {
    pub(crate) decision: Decision,
    pub(crate) reason: String,
}

impl ActionGuard {
    /// Guards a ticket's sandbox, or else the tree that the workspace was opened in.
    pub(crate) fn new(
        workspace: &Workspace,
        settings: &Settings,
        ticket: Option<(&TicketKey, &Sandbox)>,
    ) -> Result<Self, Error> {
        Ok(Self {
            workspace: workspace.clone(),
            commands: CommandGuard::new(workspace, settings)?,
            tree: ticket.map_or_else(|| workspace.repo.here().clone(), |(_, it)| it.tree()),
            ticket: ticket.map(|(key, sandbox)| (key.clone(), sandbox.clone())),
        })
    }

    /// Lets commands start in the user's checkout, as those of an editor's shell do.
    pub(crate) fn with_checkout_in_sight(mut self) -> Self {
        self.commands.in_sight = Some(self.workspace.path().to_owned());
        self
    }

    /// The strongest objection to `action`, whose paths start at `folder`.
    pub(crate) fn objection(
        &self,
        action: &Action,
        folder: &Path,
    ) -> Result<Option<Objection>, Error> {
        let objections: Result<Vec<_>, Error> = match action {
            Action::Run(lines) => {
                lines.iter().map(|line| self.against_command(line, folder)).collect()
            }
            Action::Write(paths) => {
                paths.iter().map(|path| self.against_write(&folder.join(path))).collect()
            }
            _ => return Ok(None),
        };
        Ok(objections?.into_iter().flatten().max_by_key(|objection| objection.decision))
    }

    /// Refuses a file outside the contract's scope, for a coder that has no way to widen it.
    pub(crate) fn must_be_in_scope(&self, file: &Path) -> Result<(), String> {
        match self.boundary().map_err(|error| error.to_string())?.zip(self.inside(&real_path(file)))
        {
            Some((boundary, path)) if !boundary.allows(&path) => {
                Err(format!("The contract allows only {}.", boundary.places()))
            }
            _ => Ok(()),
        }
    }

    fn against_command(&self, line: &str, folder: &Path) -> Result<Option<Objection>, Error> {
        let judgement = self.commands.judge_in(
            line,
            &self.tree,
            self.ticket.as_ref().map(|(_, it)| it),
            folder,
        )?;
        Ok((!judgement.is_allowed()).then(|| Objection {
            decision: judgement.verdict.decision,
            reason: judgement.to_string(),
        }))
    }

    fn against_write(&self, path: &Path) -> Result<Option<Objection>, Error> {
        let real = real_path(path);
        let deny = |reason: String| Some(Objection { decision: Decision::Deny, reason });
        let verdict = self.commands.policy.write(path, &Context::new(self.tree.path()));
        let objection = match (self.inside(&real), self.copy_in_sandbox(&real)) {
            (None, Some(copy)) => deny(format!(
                "That is the user's own checkout. Edit the sandbox's copy: {}",
                copy.display()
            )),
            _ if verdict.decision != Decision::Allow => {
                let reason =
                    format!("{} {}", verdict.reason, verdict.alternative.unwrap_or_default());
                Some(Objection { decision: verdict.decision, reason })
            }
            (Some(inside), _) if self.boundary()?.is_some_and(|it| it.forbids(&inside)) => {
                let key =
                    self.ticket.as_ref().map(|(key, _)| format!("{key} ")).unwrap_or_default();
                deny(format!(
                    "The contract forbids {inside}. If it is needed, ask the user to run `pitcrew allow {key}{inside}`."
                ))
            }
            _ => None,
        };
        if let Some(Objection { decision, .. }) = &objection {
            self.workspace.audit.record(
                Event::new("verdict", &decision.to_string(), format!("write: {}", path.display())),
                0,
            );
        }
        Ok(objection)
    }

    fn inside(&self, real: &Path) -> Option<RepoPath> {
        RepoPath::new(real.strip_prefix(self.tree.path()).ok()?)
    }

    /// The sandbox's copy of a file of the user's checkout.
    fn copy_in_sandbox(&self, real: &Path) -> Option<PathBuf> {
        let (_, sandbox) = self.ticket.as_ref()?;
        let inside =
            real.strip_prefix(&sandbox.checkout).ok().filter(|it| !it.starts_with(".git"))?;
        Some(sandbox.path.join(inside))
    }

    fn boundary(&self) -> Result<Option<Boundary>, Error> {
        let (store, state) = match &self.ticket {
            Some((key, _)) => (self.workspace.ticket_dir(key), self.workspace.ticket_dir(key)),
            None => (self.tree.path().to_owned(), self.tree.state_dir()),
        };
        Ok(Boundary::read(&Store::at(store), &state)?)
    }
}
