//! A ticket's sandbox, with all that running something in it takes.

use std::path::Path;

use pitcrew_agent_core::TicketKey;
use pitcrew_sandbox::Sandbox;

use crate::guard::Guard;
use crate::runner::{Cancelled, Runner};
use crate::settings::Settings;
use crate::{Error, Project};

pub(crate) struct Workshop {
    pub(crate) project: Project,
    pub(crate) key: TicketKey,
    pub(crate) sandbox: Sandbox,
    pub(crate) settings: Settings,
    pub(crate) guard: Guard,
    pub(crate) runner: Runner,
}

impl Project {
    /// Does `work` in a ticket's sandbox. Dropping the future ends whatever is running there.
    pub(crate) async fn in_workshop<T: Send + 'static>(
        &self,
        ticket: Option<String>,
        work: impl FnOnce(Workshop) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.cancellable(move |project, cancelled| {
            work(project.workshop(ticket.as_deref(), cancelled)?)
        })
        .await
    }

    pub(crate) fn workshop(
        &self,
        ticket: Option<&str>,
        cancelled: Cancelled,
    ) -> Result<Workshop, Error> {
        let (project, key, sandbox) = self.in_sandbox(ticket)?;
        let settings = project.settings()?;
        let guard = project.guard(&settings)?;
        let runner = project.runner(Some(&key), &sandbox.tree(), &settings, cancelled);
        Ok(Workshop { project, key, sandbox, settings, guard, runner })
    }
}

impl Workshop {
    /// Says why the git command `line` may not be run for a coder in `folder`.
    pub(crate) fn guard_git(&self, line: &str, folder: &Path) -> Result<(), String> {
        match self.guard.judge(line, &self.sandbox, folder) {
            Ok(judgement) if judgement.is_allowed() => Ok(()),
            Ok(judgement) => Err(judgement.to_string()),
            Err(error) => Err(error.to_string()),
        }
    }
}
