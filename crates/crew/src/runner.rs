//! Confined runs, with their home folder, their logs and their audit events.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use pitcrew_agent_core::TicketKey;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_audit::Event;
use pitcrew_sandbox::{Access, Executor, GitGuard, Job, Listener, Ran, Sandbox, Tree};

use crate::settings::Settings;
use crate::{Error, Project};

const KEPT_LOGS: usize = 100;

/// Set once nobody waits for a call any more.
pub(crate) type Cancelled = Arc<AtomicBool>;

/// Runs commands for one ticket, or for one working tree's loop.
#[derive(Clone)]
pub(crate) struct Runner {
    project: Project,
    /// Not shared between tickets, so that one's run cannot leave code for another's.
    home: Option<PathBuf>,
    logs: PathBuf,
    settings: Settings,
    pub(crate) deadline: Duration,
    cancelled: Cancelled,
}

/// One run. No policy is applied to its line.
pub(crate) struct Run<'a> {
    pub(crate) name: &'a str,
    pub(crate) line: &'a str,
    pub(crate) place: &'a Sandbox,
    pub(crate) access: Access,
    pub(crate) git_guard: Option<GitGuard<'a>>,
    pub(crate) listener: Option<Listener<'a>>,
}

pub(crate) struct CancelOnDrop(pub(crate) Cancelled);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<'a> Run<'a> {
    pub(crate) fn new(name: &'a str, line: &'a str, place: &'a Sandbox) -> Self {
        Self { name, line, place, access: Access::default(), git_guard: None, listener: None }
    }
}

impl Project {
    /// As [`blocking`](Self::blocking), and dropping the future ends whatever `work` is running.
    pub(crate) async fn cancellable<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, Cancelled) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let cancel = CancelOnDrop(Cancelled::default());
        let cancelled = Arc::clone(&cancel.0);
        self.blocking(move |project| work(project, cancelled)).await
    }

    pub(crate) fn runner(
        &self,
        ticket: Option<&TicketKey>,
        tree: &Tree,
        settings: &Settings,
        cancelled: Cancelled,
    ) -> Runner {
        let state = ticket.map_or_else(|| tree.state_dir(), |key| self.ticket_dir(key));
        Runner {
            project: self.clone(),
            home: self.home.cache(ticket.map_or("matrix", TicketKey::as_str), &tree.state_dir()),
            logs: state.join("logs"),
            settings: settings.clone(),
            deadline: settings.deadline(),
            cancelled,
        }
    }
}

impl Runner {
    /// How the run went, and the path of its log.
    pub(crate) fn run(
        &self,
        Run { name, line, place, mut access, git_guard, listener }: Run<'_>,
    ) -> Result<(Ran, PathBuf), Error> {
        self.project.extend_reach(&self.settings, &mut access)?;
        // Installs often write git's config or hooks, as Husky's does, and a sandbox needs neither.
        access.has_private_git |= name == "setup";
        let (executor, git, log) =
            (self.executor()?, self.project.git(), new_log(&self.logs, name));
        let mut job = Job::new(line, place, &git, self.home()?, &log);
        job.deadline = access.deadline.map_or(self.deadline, |it| it.min(self.deadline));
        job.cancelled = Some(&*self.cancelled);
        (job.access, job.git_guard, job.listener) = (access, git_guard, listener);
        let ran = executor.run(&job)?;

        let ending =
            ran.exit_code.map_or_else(|| "ended early".to_owned(), |code| format!("exit {code}"));
        let event = Event::new("run", name, format!("{ending}, {}: {line}", ran.confinement));
        let tokens =
            estimate_tokens(&ran.transcript.failures) + estimate_tokens(&ran.transcript.tail);
        self.project.trail.record(event.ended(ran.exit_code == Some(0), ran.took), tokens);
        if self.cancelled.load(Relaxed) { Err(Error::Interrupted) } else { Ok((ran, log)) }
    }

    pub(crate) fn home(&self) -> Result<&Path, Error> {
        self.home.as_deref().ok_or(Error::NoHome)
    }

    fn executor(&self) -> Result<&dyn Executor, Error> {
        let executor = self.project.executor.as_deref().ok_or(Error::NoExecutor)?;
        if self.settings.policy.require_confinement && !executor.confinement().is_full() {
            return Err(Error::NotConfined(executor.confinement()));
        }
        Ok(executor)
    }
}

/// A name for a new file in `folder`, of which the oldest go.
pub(crate) fn new_log(folder: &Path, name: &str) -> PathBuf {
    let mut old: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    old.sort();
    // One that cannot be removed only takes up room.
    old.iter().rev().skip(KEPT_LOGS - 1).for_each(|log| _ = fs::remove_file(log));
    folder.join(format!("{}-{name}.log", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f")))
}
