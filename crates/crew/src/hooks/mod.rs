//! Answering the hooks of a person's own editor. Outside a ticket they have no opinion.

mod conversation;
mod custody;
mod intent;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{TicketKey, secret};
use pitcrew_editors::{Action, Answer, Editor, Event, Machine};
use pitcrew_matrix_loop::Stage;
use pitcrew_policy::Decision;
use pitcrew_sandbox::{Sandbox, real_path};

use self::conversation::Conversation;
pub use self::custody::Released;
pub(crate) use self::custody::Session;
use crate::matrix::Foreman;
use crate::runner::Cancelled;
use crate::{Crew, Error, Project};

/// One editor's hook. [`Crew::hook`] gives it.
pub struct Hook {
    crew: Crew,
    editor: &'static dyn Editor,
    approves: bool,
}

/// The ticket that an event falls under.
struct Charge {
    project: Project,
    key: TicketKey,
    sandbox: Sandbox,
}

/// The ids of the editors that have hooks.
pub fn hook_names() -> impl Iterator<Item = &'static str> {
    pitcrew_editors::EDITORS.iter().filter(|it| it.dialect().is_some()).map(|it| it.id())
}

impl Crew {
    /// The hook of the editor with this id. One that `approves` spares the user the editor's own prompt.
    pub fn hook(&self, editor: &str, approves: bool) -> Result<Hook, Error> {
        let found =
            pitcrew_editors::editor(editor).ok_or_else(|| Error::NoEditor(editor.to_owned()));
        Ok(Hook { crew: self.clone(), editor: found?, approves })
    }
}

impl Hook {
    /// What to print for `input`. Inside a ticket, whatever goes wrong is a denial.
    pub fn answer(&self, input: &str) -> String {
        let Some(dialect) = self.editor.dialect() else { return String::new() };
        let read = dialect.event(input);
        let event = read.as_ref().map_or_else(|_| Event::of_unreadable(input), Event::clone);
        let folder = real_path(
            &std::env::current_dir()
                .unwrap_or_default()
                .join(event.folder.as_deref().unwrap_or(Path::new(""))),
        );
        let conversation = Conversation::of(&self.crew, event.conversation.as_deref());

        let mut is_inside = false;
        let judge = AssertUnwindSafe(|| {
            let charge = conversation.charge(&event.action, &folder, &mut is_inside)?;
            match (charge, read) {
                (None, _) => Ok(Answer::NoOpinion),
                (Some(_), Err(unreadable)) => Err(Error::ToolFailed(format!("{unreadable}."))),
                (Some(charge), Ok(_)) => self.judge(&charge, &event, &folder, &conversation),
            }
        });
        let answer = match catch_unwind(judge).unwrap_or(Err(Error::Interrupted)) {
            Ok(answer) => answer,
            // A model that may not stop would never reach the person who can mend this.
            Err(_) if !is_inside || matches!(event.action, Action::Stop(_)) => Answer::NoOpinion,
            Err(error) => Answer::Deny(format!(
                "pitcrew could not judge this, and inside a ticket that blocks: {} The user can run `pitcrew doctor`, or `pitcrew release`.",
                secret::redact(&error.to_string())
            )),
        };
        dialect.answer(&answer).to_string()
    }

    fn judge(
        &self,
        charge: &Charge,
        event: &Event,
        folder: &Path,
        conversation: &Conversation<'_>,
    ) -> Result<Answer, Error> {
        let Charge { project, key, sandbox } = charge;
        let action = match &event.action {
            Action::Stop(false) => return send_back(charge, conversation),
            Action::Run(_) => event.action.clone(),
            Action::Write(paths) => match self.without_notebooks(paths, folder, project) {
                paths if paths.is_empty() => return Ok(Answer::NoOpinion),
                paths => Action::Write(paths),
            },
            _ => return Ok(Answer::NoOpinion),
        };
        let objection = project
            .perimeter(&project.settings()?, Some((key, sandbox)))?
            .with_checkout_in_sight()
            .objection(&action, folder)?;
        let Some(objection) = objection else {
            return Ok(if self.approves { Answer::Allow } else { Answer::NoOpinion });
        };
        let reason = format!(
            "{}\nThis conversation works on {key} in {}, so `cd` there first. That holds until it is published or the user runs `pitcrew release {key}`.",
            objection.reason,
            sandbox.path.display()
        );
        Ok(if objection.decision == Decision::Ask {
            event.ask(reason)
        } else {
            Answer::Deny(reason)
        })
    }

    fn without_notebooks(
        &self,
        paths: &[PathBuf],
        folder: &Path,
        project: &Project,
    ) -> Vec<PathBuf> {
        let notebooks =
            Machine::from_env().map(|it| self.editor.notebooks(&it)).unwrap_or_default();
        let notebooks =
            Vec::from_iter(notebooks.iter().map(|it| real_path(&project.path().join(it))));
        let is_a_note =
            |path: &Path| notebooks.iter().any(|it| real_path(&folder.join(path)).starts_with(it));
        paths.iter().filter(|path| !is_a_note(path)).cloned().collect()
    }
}

/// Once for each content that has not been checked.
fn send_back(
    Charge { project, key, .. }: &Charge,
    conversation: &Conversation<'_>,
) -> Result<Answer, Error> {
    let overview = Foreman::new(project, Some(key), Cancelled::default())?.overview()?;
    Ok(
        match overview.stage == Stage::Unchecked && conversation.is_first_reminder(overview.tree)? {
            true => Answer::GoOn(format!(
                "{key} has changes that have not been checked. Call `matrix_check` with the ticket {key} before you stop."
            )),
            false => Answer::NoOpinion,
        },
    )
}
