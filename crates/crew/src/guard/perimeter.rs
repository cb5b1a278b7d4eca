//! The policy and the contract together, for what a model is about to do with its own tools.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, TicketKey};
use pitcrew_audit::Event;
use pitcrew_editors::Action;
use pitcrew_matrix_loop::{Boundary, Store};
use pitcrew_policy::{CommandPolicy, Context, Decision};
use pitcrew_sandbox::{Sandbox, Tree, real_path};

use super::Guard;
use crate::settings::Settings;
use crate::{Error, Project};

/// What may be done in one working tree.
pub(crate) struct Perimeter {
    guard: Guard,
    tree: Tree,
    ticket: Option<(TicketKey, Sandbox)>,
}

/// Why something is not simply allowed, and what to do instead.
pub(crate) struct Objection {
    pub(crate) decision: Decision,
    pub(crate) reason: String,
}

impl Project {
    /// That of a ticket's sandbox, or else of the tree that the project was opened in.
    pub(crate) fn perimeter(
        &self,
        settings: &Settings,
        ticket: Option<(&TicketKey, &Sandbox)>,
    ) -> Result<Perimeter, Error> {
        let tree = ticket.map_or_else(|| self.repo.here().clone(), |(_, sandbox)| sandbox.tree());
        Ok(Perimeter {
            guard: self.guard(settings)?,
            tree,
            ticket: ticket.map(|(key, it)| (key.clone(), it.clone())),
        })
    }
}

impl Perimeter {
    /// For an editor, whose shell starts in the user's checkout.
    pub(crate) fn with_checkout_in_sight(mut self) -> Self {
        self.guard.in_sight = Some(self.guard.project.path().to_owned());
        self
    }

    /// The worst that is to be said against `action`, taken from `folder`.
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

    /// For a writer that has no way to widen the scope.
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
        let judgement = self.guard.judge_in(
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
        let (real, project) = (real_path(path), &self.guard.project);
        let deny = |reason: String| Some(Objection { decision: Decision::Deny, reason });
        let verdict = self.guard.policy.write(path, &Context::new(self.tree.path()));
        let objection = match (self.inside(&real), self.twin_of(&real)) {
            (None, Some(twin)) => deny(format!(
                "That is the user's own checkout. Edit the sandbox's copy: {}",
                twin.display()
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
            project.trail.record(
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
    fn twin_of(&self, real: &Path) -> Option<PathBuf> {
        let (_, sandbox) = self.ticket.as_ref()?;
        let inside =
            real.strip_prefix(&sandbox.checkout).ok().filter(|it| !it.starts_with(".git"))?;
        Some(sandbox.path.join(inside))
    }

    fn boundary(&self) -> Result<Option<Boundary>, Error> {
        let (store, state) = match &self.ticket {
            Some((key, _)) => {
                (self.guard.project.ticket_dir(key), self.guard.project.ticket_dir(key))
            }
            None => (self.tree.path().to_owned(), self.tree.state_dir()),
        };
        Ok(Boundary::read(&Store::at(store), &state)?)
    }
}
