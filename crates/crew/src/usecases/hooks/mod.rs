//! Answers the hooks of a person's own editor. Outside a ticket they have no opinion.

mod conversation;

mod intent;
pub(crate) mod release;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{TreeId, secret};
use pitcrew_editors::{Action, Answer, Editor, Event, Machine};
use pitcrew_matrix_loop::Stage;
use pitcrew_policy::Decision;
use pitcrew_sandbox::real_path;

use self::conversation::{ActiveTicket, Conversation};
use crate::error::Error;
use crate::runtime::guard::action::ActionGuard;
use crate::runtime::locator::Locator;
use crate::runtime::loop_host::LoopHost;
use crate::runtime::workspace::Workspace;

/// One editor's hook. [`Crew::hook`](crate::Crew::hook) gives it.
pub struct Hook {
    locator: Locator,
    editor: &'static dyn Editor,
    approves: bool,
}

/// The ids of the editors that have hooks.
pub fn hook_names() -> impl Iterator<Item = &'static str> {
    pitcrew_editors::EDITORS.iter().filter(|it| it.dialect().is_some()).map(|it| it.id())
}

impl Hook {
    pub(crate) fn new(locator: &Locator, id: &str, approves: bool) -> Result<Self, Error> {
        let editor = pitcrew_editors::editor(id).ok_or_else(|| Error::NoEditor(id.to_owned()))?;
        Ok(Self { locator: locator.clone(), editor, approves })
    }

    /// The text of the [`reply`](Self::reply), for an editor that reads its denials from stdout.
    pub fn answer(&self, input: &str) -> String {
        self.reply(input).unwrap_or_else(|denial| denial)
    }

    /// What to print for `input`. Inside a ticket, whatever goes wrong is a denial. An error is a
    /// denial that is to be printed on stderr, with the exit code 2.
    pub fn reply(&self, input: &str) -> Result<String, String> {
        let Some(dialect) = self.editor.dialect() else { return Ok(String::new()) };
        let read = dialect.event(input);
        let event = read.as_ref().map_or_else(|_| Event::of_unreadable(input), Event::clone);
        let folder = real_path(
            &std::env::current_dir()
                .unwrap_or_default()
                .join(event.folder.as_deref().unwrap_or(Path::new(""))),
        );
        let conversation = Conversation::of(&self.locator, event.conversation.as_deref());

        let mut is_inside = false;
        let judge = AssertUnwindSafe(|| {
            let active = conversation.active_ticket(&event.action, &folder, &mut is_inside)?;
            match (active, read) {
                (None, _) => Ok(Answer::NoOpinion),
                (Some(_), Err(unreadable)) => Err(Error::ToolFailed(format!("{unreadable}."))),
                (Some(active), Ok(_)) => self.judge(&active, &event, &folder, &conversation),
            }
        });
        let answer = match catch_unwind(judge).unwrap_or(Err(Error::Interrupted)) {
            Ok(answer) => answer,
            // A stop is never denied for a fault, or the model could not tell the person who can mend it.
            Err(_) if !is_inside || matches!(event.action, Action::Stop(_)) => Answer::NoOpinion,
            Err(error) => Answer::Deny(format!(
                "pitcrew could not judge this, and inside a ticket that blocks: {} The user can run `pitcrew doctor`, or `pitcrew release`.",
                secret::redact(&error.to_string())
            )),
        };
        dialect.reply(&event, &answer).map(|it| it.to_string())
    }

    fn judge(
        &self,
        active: &ActiveTicket,
        event: &Event,
        folder: &Path,
        conversation: &Conversation<'_>,
    ) -> Result<Answer, Error> {
        let ActiveTicket { workspace, key, sandbox } = active;
        let action = match &event.action {
            Action::Stop(false) => return remind_to_check(active, conversation),
            Action::Run(_) => event.action.clone(),
            Action::Write(paths) => match self.without_notebooks(paths, folder, workspace) {
                paths if paths.is_empty() => return Ok(Answer::NoOpinion),
                paths => Action::Write(paths),
            },
            _ => return Ok(Answer::NoOpinion),
        };
        let objection = ActionGuard::new(workspace, &workspace.settings()?, Some((key, sandbox)))?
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
        workspace: &Workspace,
    ) -> Vec<PathBuf> {
        let notebooks =
            Machine::from_env().map(|it| self.editor.notebooks(&it)).unwrap_or_default();
        let notebooks =
            Vec::from_iter(notebooks.iter().map(|it| real_path(&workspace.path().join(it))));
        let is_a_note =
            |path: &Path| notebooks.iter().any(|it| real_path(&folder.join(path)).starts_with(it));
        paths.iter().filter(|path| !is_a_note(path)).cloned().collect()
    }
}

/// Keeps a coder from stopping with changes that have not been checked. It does so once for each content.
fn remind_to_check(
    ActiveTicket { workspace, key, .. }: &ActiveTicket,
    conversation: &Conversation<'_>,
) -> Result<Answer, Error> {
    let overview = LoopHost::for_reading(workspace, Some(key))?.overview()?;
    Ok(
        match overview.stage == Stage::Unchecked
            && conversation.is_first_reminder(TreeId::new(overview.tree))?
        {
            true => Answer::GoOn(format!(
                "{key} has changes that have not been checked. Call `matrix_check` with the ticket {key} before you stop."
            )),
            false => Answer::NoOpinion,
        },
    )
}
