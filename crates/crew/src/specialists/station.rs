//! Where an agent works, and what it may do there.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{RepoPath, TicketKey};
use pitcrew_audit::{Event, Usage};
use pitcrew_editors::Action;
use pitcrew_sandbox::{Sandbox, Tree};
use pitcrew_storage::write_atomic;
use pitcrew_swarm::{Agent, Ending, Error as SwarmError, Launch, Report, Site, Task};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Progress, usage};
use crate::guard::Perimeter;
use crate::runner::{CancelOnDrop, Run};
use crate::settings::Settings;
use crate::{Error, Project};

/// How many runs of pitcrew lie above this one.
const DEPTH_VARIABLE: &str = "PITCREW_DEPTH";
const MAX_DEPTH: u32 = 2;
const MAX_RUNNING: usize = 4;
const MAX_ADMITTED: usize = 64;
/// The runner ends a run at its own deadline, which is before this.
const LAST_RESORT: Duration = Duration::from_secs(25 * 3600);

/// The [`Site`] of a ticket's sandbox, or of a folder.
pub(crate) struct Station {
    pub(crate) project: Project,
    /// That of the batch which is worked here.
    pub(crate) goal: Option<String>,
    key: Option<TicketKey>,
    place: Sandbox,
    tree: Tree,
    settings: Settings,
    perimeter: Perimeter,
    pitcrew: PathBuf,
    progress: Progress,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub(crate) timeout: Option<u64>,
    pub(crate) max_cost: Option<f64>,
}

/// A few agents run at once, some more wait, and the rest are refused.
#[derive(Clone)]
pub(crate) struct Slots(Arc<[Semaphore; 2]>);

impl Slots {
    pub(crate) fn new(running: usize) -> Self {
        Self(Arc::new([Semaphore::new(MAX_ADMITTED.max(running)), Semaphore::new(running)]))
    }

    async fn take(&self) -> Result<[SemaphorePermit<'_>; 2], Error> {
        let [admitted, running] = &*self.0;
        Ok([
            admitted.try_acquire().map_err(|_| Error::Crowded(MAX_ADMITTED))?,
            running.acquire().await.map_err(|_| Error::Interrupted)?,
        ])
    }
}

impl Default for Slots {
    fn default() -> Self {
        Self::new(MAX_RUNNING)
    }
}

impl Station {
    pub(crate) fn in_sandbox(
        project: &Project,
        key: &str,
        progress: Progress,
    ) -> Result<Self, Error> {
        let (project, key, sandbox) = project.in_sandbox(Some(key))?;
        Self::new(project, Some(key), sandbox.tree(), sandbox, progress)
    }

    pub(crate) fn in_folder(
        project: &Project,
        folder: &Path,
        progress: Progress,
    ) -> Result<Self, Error> {
        match project.repo.ticket() {
            Some(key) => Self::in_sandbox(project, key.as_str(), progress),
            None => Self::new(
                project.clone(),
                None,
                project.repo.here().clone(),
                project.repo.bare_place(folder),
                progress,
            ),
        }
    }

    fn new(
        project: Project,
        key: Option<TicketKey>,
        tree: Tree,
        place: Sandbox,
        progress: Progress,
    ) -> Result<Self, Error> {
        let pitcrew = project
            .executor
            .as_ref()
            .and_then(|it| it.program())
            .ok_or(Error::NoExecutor)?
            .to_owned();
        let settings = project.settings()?;
        let perimeter = project.perimeter(&settings, key.as_ref().map(|key| (key, &place)))?;
        Ok(Self { project, goal: None, key, place, tree, settings, perimeter, pitcrew, progress })
    }

    pub(crate) async fn run(
        &self,
        slots: &Slots,
        agent: &Agent,
        prompt: &str,
        limits: Limits,
    ) -> Result<Report, Error> {
        if depth() >= MAX_DEPTH {
            return Err(Error::TooDeep(MAX_DEPTH));
        }
        let runner = pitcrew_swarm::runner(&agent.runner)
            .ok_or_else(|| Error::NoRunner(agent.runner.clone()))?;
        let config = self.project.home.config()?.runners.remove(runner.name()).unwrap_or_default();
        let mut task = Task::new(agent, prompt, &config);
        (task.timeout, task.max_cost) = (limits.timeout, limits.max_cost);
        task.goal = self.goal.as_deref();
        runner.admit(&task)?;

        let _slot = slots.take().await?;
        if let Some(key) = &self.key {
            self.project.prepare(key.to_string()).await?;
        }
        let started = Instant::now();
        let report = runner.run(&task, self).await?;
        let mut event =
            Event::new("agent", &agent.name, format!("{}: {}", runner.name(), usage(&report)));
        event.usage = Some(Usage::new(report.input_tokens, report.output_tokens, report.cost_usd));
        self.project.trail.record(
            event.ended(report.ending == Ending::Answered, started.elapsed()),
            estimate_tokens(prompt),
        );
        Ok(report)
    }
}

#[async_trait]
impl Site for Station {
    fn folder(&self) -> &Path {
        &self.place.path
    }

    fn pitcrew(&self) -> &Path {
        &self.pitcrew
    }

    fn judge(&self, action: &Action, folder: &Path) -> Result<(), String> {
        match self.perimeter.objection(action, folder) {
            Ok(None) => Ok(()),
            Ok(Some(objection)) => Err(objection.reason),
            Err(error) => Err(error.to_string()),
        }
    }

    fn write(&self, path: &str, content: &str) -> Result<(), String> {
        let inside = Path::new(path).strip_prefix(self.folder()).unwrap_or(path.as_ref());
        let file = self
            .folder()
            .join(RepoPath::new(inside).ok_or("Give a path from the top of the project.")?);
        self.judge(&Action::Write(vec![file.clone()]), self.folder())?;
        self.perimeter.must_be_in_scope(&file)?;
        write_atomic(&file, content).map_err(|error| error.to_string())
    }

    fn progress(&self, line: &str) {
        (self.progress)(line);
    }

    async fn execute(&self, launch: Launch) -> Result<Option<i32>, SwarmError> {
        let Launch { name, line, mut access, lines, stop, .. } = launch;
        access.prelude += &format!("export {DEPTH_VARIABLE}={}\n", depth() + 1);
        let _end = CancelOnDrop(Arc::clone(&stop));
        let mut runner = self.project.runner(self.key.as_ref(), &self.tree, &self.settings, stop);
        runner.deadline = LAST_RESORT;
        let place = self.place.clone();
        let ran = self.project.blocking(move |_| {
            // Nobody listens once the run has been given up.
            let listener = |line: &str| drop(lines.send(line.to_owned()));
            runner.run(Run { access, listener: Some(&listener), ..Run::new(name, &line, &place) })
        });
        Ok(ran.await.map_err(|error| SwarmError::Site(error.into()))?.0.exit_code)
    }
}

fn depth() -> u32 {
    env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0)
}
