//! A ticket's sandbox, with all that running something in it takes.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use pitcrew_agent_core::TicketKey;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_audit::Event;
use pitcrew_sandbox::{Confinement, Executor, GitGuard, Job, Ran, Sandbox};
use sha2::{Digest, Sha256};

use crate::guard::Guard;
use crate::settings::Settings;
use crate::{Error, Project};

const KEPT_LOGS: usize = 30;

pub(crate) struct Workshop {
    pub(crate) project: Project,
    pub(crate) key: TicketKey,
    pub(crate) sandbox: Sandbox,
    pub(crate) settings: Settings,
    pub(crate) guard: Guard,
    pub(crate) deadline: Duration,
    cancelled: Arc<AtomicBool>,
}

struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Project {
    /// Does `work` in a ticket's sandbox. Dropping the future ends whatever is running there.
    pub(crate) async fn in_workshop<T: Send + 'static>(
        &self,
        ticket: Option<String>,
        work: impl FnOnce(Workshop) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let cancel = CancelOnDrop(Arc::default());
        let cancelled = Arc::clone(&cancel.0);
        self.blocking(move |project| {
            let (project, key, sandbox) = project.in_sandbox(ticket.as_deref())?;
            let settings = project.settings()?;
            let (guard, deadline) = (project.guard(&settings)?, settings.deadline());
            work(Workshop { project, key, sandbox, settings, guard, deadline, cancelled })
        })
        .await
    }
}

impl Workshop {
    /// Runs `line` confined, with no policy applied, and gives the path of its log too.
    pub(crate) fn run(
        &self,
        name: &str,
        line: &str,
        git_guard: Option<GitGuard<'_>>,
    ) -> Result<(Ran, PathBuf), Error> {
        let (executor, git) = (self.executor()?, self.project.git());
        let (home, log) = (self.home()?, self.new_log(name));
        let mut job = Job::new(line, &self.sandbox, &git, &home, &log);
        (job.deadline, job.cancelled, job.git_guard) =
            (self.deadline, Some(&*self.cancelled), git_guard);
        let ran = executor.run(&job)?;

        let ending =
            ran.exit_code.map_or_else(|| "ended early".to_owned(), |code| format!("exit {code}"));
        let event = Event::new("run", name, format!("{ending}, {}: {line}", ran.confinement));
        let tokens =
            estimate_tokens(&ran.transcript.failures) + estimate_tokens(&ran.transcript.tail);
        self.project.trail.record(event.ended(ran.exit_code == Some(0), ran.took), tokens);
        if self.cancelled.load(Relaxed) { Err(Error::Interrupted) } else { Ok((ran, log)) }
    }

    fn executor(&self) -> Result<&dyn Executor, Error> {
        let executor = self.project.executor.as_deref().ok_or(Error::NoExecutor)?;
        match executor.confinement() {
            level @ (Confinement::Unconfined | Confinement::LandlockPartial)
                if self.settings.policy.require_confinement =>
            {
                Err(Error::NotConfined(level))
            }
            _ => Ok(executor),
        }
    }

    /// Not shared between tickets, so that one's run cannot leave code for another's.
    fn home(&self) -> Result<PathBuf, Error> {
        let digest = Sha256::digest(self.sandbox.git_dir.as_os_str().as_encoded_bytes());
        let tag: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(self
            .project
            .home
            .caches
            .as_ref()
            .ok_or(Error::NoHome)?
            .join(format!("{}-{tag}", self.key)))
    }

    fn new_log(&self, name: &str) -> PathBuf {
        let folder = self.project.ticket_dir(&self.key).join("logs");
        let mut old: Vec<_> =
            folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
        old.sort();
        // One that cannot be removed only takes up room.
        old.iter().rev().skip(KEPT_LOGS - 1).for_each(|log| _ = fs::remove_file(log));
        folder.join(format!("{}-{name}.log", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f")))
    }
}
