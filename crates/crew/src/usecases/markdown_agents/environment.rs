//! Where an agent works, and what it may do there.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{RepoPath, TicketKey, template};
use pitcrew_audit::{Event, Usage};
use pitcrew_editors::Action;
use pitcrew_sandbox::{Sandbox, Tree};
use pitcrew_storage::write_atomic;
use pitcrew_swarm::{Agent, Ending, Environment, Error as SwarmError, Launch, Report, Task};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::confined::{CancelOnDrop, ConfinedShell, RunSpec};
use crate::runtime::guard::action::ActionGuard;
use crate::runtime::install;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// This variable says how many agents have started each other to get to this process.
const DEPTH_VARIABLE: &str = "PITCREW_DEPTH";
const MAX_DEPTH: u32 = 2;
const MAX_RUNNING: usize = 4;
const MAX_ADMITTED: usize = 64;
/// The deadline of the confined run. It is never reached, since each coder has an earlier one.
const LAST_RESORT: Duration = Duration::from_secs(25 * 3600);

/// Takes a line about what a long call is doing.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

/// The [`Environment`] of a ticket's sandbox, or of a folder.
pub(crate) struct AgentEnvironment {
    pub(crate) workspace: Workspace,
    backends: Backends,
    /// The goal of the batch that is worked on here.
    pub(crate) goal: Option<String>,
    key: Option<TicketKey>,
    sandbox: Sandbox,
    tree: Tree,
    settings: Settings,
    guard: ActionGuard,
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

impl AgentEnvironment {
    pub(crate) fn in_sandbox(
        workspace: &Workspace,
        backends: &Backends,
        key: &str,
        progress: Progress,
    ) -> Result<Self, Error> {
        let (workspace, key, sandbox) = workspace.in_sandbox(Some(key))?;
        Self::new(workspace, backends, Some(key), sandbox.tree(), sandbox, progress)
    }

    pub(crate) fn in_folder(
        workspace: &Workspace,
        backends: &Backends,
        folder: &Path,
        progress: Progress,
    ) -> Result<Self, Error> {
        match workspace.repo.ticket() {
            Some(key) => Self::in_sandbox(workspace, backends, key.as_str(), progress),
            None => Self::new(
                workspace.clone(),
                backends,
                None,
                workspace.repo.here().clone(),
                workspace.repo.bare_place(folder),
                progress,
            ),
        }
    }

    fn new(
        workspace: Workspace,
        backends: &Backends,
        key: Option<TicketKey>,
        tree: Tree,
        sandbox: Sandbox,
        progress: Progress,
    ) -> Result<Self, Error> {
        let pitcrew = backends.program()?.to_owned();
        let settings = workspace.settings()?;
        let guard =
            ActionGuard::new(&workspace, &settings, key.as_ref().map(|key| (key, &sandbox)))?;
        Ok(Self {
            workspace,
            backends: backends.clone(),
            goal: None,
            key,
            sandbox,
            tree,
            settings,
            guard,
            pitcrew,
            progress,
        })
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
        let coder = pitcrew_swarm::coder(&agent.runner)
            .ok_or_else(|| Error::NoRunner(agent.runner.clone()))?;
        let config = self.workspace.home.config()?.runners.remove(coder.name()).unwrap_or_default();
        let mut task = Task::new(agent, prompt, &config);
        task.timeout = limits.timeout;
        task.max_cost = limits.max_cost;
        task.goal = self.goal.as_deref();
        coder.admit(&task)?;

        let _slot = slots.take().await?;
        if let Some(key) = &self.key {
            install::prepare(&self.workspace, &self.backends, key.to_string()).await?;
        }
        let started = Instant::now();
        let report = coder.run(&task, self).await?;
        let mut event =
            Event::new("agent", &agent.name, format!("{}: {}", coder.name(), usage(&report)));
        event.usage = Some(Usage::new(report.input_tokens, report.output_tokens, report.cost_usd));
        self.workspace.audit.record(
            event.ended(report.ending == Ending::Answered, started.elapsed()),
            estimate_tokens(prompt),
        );
        Ok(report)
    }
}

#[async_trait]
impl Environment for AgentEnvironment {
    fn folder(&self) -> &Path {
        &self.sandbox.path
    }

    fn pitcrew(&self) -> &Path {
        &self.pitcrew
    }

    fn judge(&self, action: &Action, folder: &Path) -> Result<(), String> {
        match self.guard.objection(action, folder) {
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
        self.guard.must_be_in_scope(&file)?;
        write_atomic(&file, content).map_err(|error| error.to_string())
    }

    fn progress(&self, line: &str) {
        (self.progress)(line);
    }

    async fn execute(&self, launch: Launch) -> Result<Option<i32>, SwarmError> {
        let Launch { name, line, mut access, lines, stop, .. } = launch;
        access.prelude += &format!("export {DEPTH_VARIABLE}={}\n", depth() + 1);
        let _end = CancelOnDrop(Arc::clone(&stop));
        let mut shell = ConfinedShell::new(
            &self.workspace,
            &self.backends,
            self.key.as_ref(),
            &self.tree,
            &self.settings,
            stop,
        );
        shell.deadline = LAST_RESORT;
        let sandbox = self.sandbox.clone();
        let ran = self.workspace.blocking(move |_| {
            // Nobody listens once the run has been given up.
            let listener = |line: &str| drop(lines.send(line.to_owned()));
            shell.run(RunSpec {
                access,
                listener: Some(&listener),
                ..RunSpec::new(name, &line, &sandbox)
            })
        });
        Ok(ran.await.map_err(|error| SwarmError::Site(error.into()))?.0.exit_code)
    }
}

/// What a run has cost, in one line.
pub(crate) fn usage(report: &Report) -> String {
    render(template!("usage.txt"), value(report)).trim().to_owned()
}

fn depth() -> u32 {
    env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0)
}
