//! Confined runs, with their home folder, their logs and their audit events.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use pitcrew_agent_core::TicketKey;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_audit::Event;
use pitcrew_sandbox::{Access, Executor, GitGuard, Job, Listener, Reach, RunOutput, Sandbox, Tree};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::activity::Activity;
use crate::runtime::guard::{access, network};
use crate::runtime::logs;
use crate::runtime::settings::Settings;
use crate::runtime::shared_home;
use crate::runtime::turns::{Manner, Turn};
use crate::runtime::workspace::Workspace;

/// Each run of a test runner may take a gigabyte of memory.
const MAX_WIDTH: usize = 8;

/// A flag that is set once nobody waits for a call any more.
pub(crate) type Cancelled = Arc<AtomicBool>;

/// Runs commands for one ticket, or for one working tree's loop.
#[derive(Clone)]
pub(crate) struct ConfinedShell {
    workspace: Workspace,
    executor: Option<Arc<dyn Executor>>,
    /// The runs' home folder. Each ticket has its own, so that a run cannot leave code for another ticket's.
    home: Option<PathBuf>,
    logs: PathBuf,
    ticket: Option<TicketKey>,
    settings: Settings,
    pub(crate) deadline: Duration,
    cancelled: Cancelled,
    seconds_waited: Arc<AtomicU64>,
}

/// What to run, and where. No policy is applied to its line.
pub(crate) struct RunSpec<'a> {
    pub(crate) name: &'a str,
    pub(crate) line: &'a str,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) access: Access,
    pub(crate) git_guard: Option<GitGuard<'a>>,
    pub(crate) listener: Option<Listener<'a>>,
}

/// Sets its flag when it is dropped.
pub(crate) struct CancelOnDrop(pub(crate) Cancelled);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<'a> RunSpec<'a> {
    pub(crate) fn new(name: &'a str, line: &'a str, sandbox: &'a Sandbox) -> Self {
        Self { name, line, sandbox, access: Access::default(), git_guard: None, listener: None }
    }

    pub(crate) fn of_check(line: &'a str, sandbox: &'a Sandbox, access: Access) -> Self {
        let name = access.name.unwrap_or("check");
        Self { access, ..Self::new(name, line, sandbox) }
    }
}

/// Whether each run can have mounts and a network of its own.
pub(crate) fn has_namespaces(executor: &dyn Executor) -> bool {
    cfg!(target_os = "linux") && executor.has_private_network()
}

/// Does `work` as [`Workspace::blocking`] does. Dropping the future ends whatever it is running.
pub(crate) async fn cancellable<T: Send + 'static>(
    workspace: &Workspace,
    work: impl FnOnce(&Workspace, Cancelled) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let cancel = CancelOnDrop(Cancelled::default());
    let cancelled = Arc::clone(&cancel.0);
    workspace.blocking(move |workspace| work(workspace, cancelled)).await
}

impl ConfinedShell {
    pub(crate) fn new(
        workspace: &Workspace,
        backends: &Backends,
        ticket: Option<&TicketKey>,
        tree: &Tree,
        settings: &Settings,
        cancelled: Cancelled,
    ) -> Self {
        let state = ticket.map_or_else(|| tree.state_dir(), |key| workspace.ticket_dir(key));
        Self {
            workspace: workspace.clone(),
            executor: backends.executor.clone(),
            home: workspace
                .home
                .cache(ticket.map_or("matrix", TicketKey::as_str), &tree.state_dir()),
            logs: state.join("logs"),
            ticket: ticket.cloned(),
            settings: settings.clone(),
            deadline: settings.deadline(),
            cancelled,
            seconds_waited: Arc::default(),
        }
    }

    /// The same shell with its home and its logs in a folder `name` of the user's caches, so that
    /// nothing is written to the repository of `tree`.
    pub(crate) fn among_caches(self, name: &str, tree: &Tree) -> Result<Self, Error> {
        let folder = self.workspace.home.cache(name, &tree.state_dir()).ok_or(Error::NoHome)?;
        Ok(Self { home: Some(folder.join("home")), logs: folder.join("logs"), ..self })
    }

    /// The same shell for runs that belong to no ticket, and have another `home`.
    pub(crate) fn with_home(self, home: PathBuf) -> Self {
        Self { home: Some(home), ticket: None, ..self }
    }

    /// Has runs leave the home unmade, if it is not there yet. Only then can it get the shared install.
    pub(crate) fn spare_new_home(&mut self) -> Result<(), Error> {
        if !self.home()?.exists() {
            self.home = Some(self.scratch()?.join("early-home"));
        }
        Ok(())
    }

    pub(crate) fn has_namespaces(&self) -> bool {
        self.executor.as_deref().is_some_and(has_namespaces)
    }

    /// How many isolated runs are worth making side by side. Settings for a database or a shared
    /// folder say that the tests need more than such a run has.
    pub(crate) fn width(&self) -> usize {
        let sandbox = &self.settings.sandbox;
        let needs_more = sandbox.before_run.is_some()
            || sandbox.after_run.is_some()
            || !sandbox.host_ports.is_empty()
            || !self.settings.writable().is_empty();
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        if needs_more || !self.has_namespaces() { 1 } else { cores.min(MAX_WIDTH) }
    }

    /// Runs the `lines` of a check in `sandbox`, all at the same time.
    pub(crate) fn run_together(
        &self,
        lines: Vec<(String, Access)>,
        sandbox: &Sandbox,
    ) -> Result<Vec<(RunOutput, PathBuf)>, Error> {
        thread::scope(|scope| {
            let start = |(line, access): (String, Access)| {
                scope.spawn(move || self.run(RunSpec::of_check(&line, sandbox, access)))
            };
            let started = Vec::from_iter(lines.into_iter().map(start));
            started
                .into_iter()
                .map(|run| run.join().unwrap_or_else(|it| resume_unwind(it)))
                .collect()
        })
    }

    /// Runs one line, and gives the path of its log too.
    pub(crate) fn run(
        &self,
        RunSpec { name, line, sandbox, mut access, git_guard, listener }: RunSpec<'_>,
    ) -> Result<(RunOutput, PathBuf), Error> {
        access::extend(&self.workspace, &self.settings, &mut access)?;
        // Installs often write git's config or hooks, as Husky's does, and a sandbox needs neither.
        access.has_private_git |= access.is_install;
        access.ticket = self.ticket.as_ref().map(ToString::to_string);
        access.is_private = network::is_private(&self.workspace, &self.settings)?;
        if access.is_private && access.is_install {
            access.reach.add_users_mirrors();
        }
        if access.is_install && self.ticket.is_some() {
            let (lines, caches) = shared_home::lend_caches(&shared_home::of(&self.workspace)?);
            access.prelude.insert_str(0, &lines);
            access.readable.extend(caches);
        }
        if access.isolation.is_some() {
            access.is_private = true;
            access.reach = Reach::default();
        }
        // An install needs no database, and a coding program gets one for each of its commands.
        let may_test = !access.is_install && listener.is_none() && access.isolation.is_none();
        if !may_test {
            (access.before, access.after) = (None, None);
        }
        let executor = self.executor(access.is_private)?;
        let folder = self.project_folder()?;
        access.common_home = Some(folder.join("home"));
        let label = access.label.clone().unwrap_or_else(|| format!("`{line}`"));
        let manner = match name {
            _ if access.is_alone => Manner::Alone,
            "command" => Manner::AtOnce,
            _ => Manner::InQueue,
        };
        let turn = may_test.then(|| self.wait_for_turn(&folder, manner)).transpose()?;
        let activity =
            listener.is_none().then(|| Activity::begin(&folder, self.ticket.as_ref(), &label));
        let git = self.workspace.git();
        let log = logs::new_log(&self.logs, name);
        let mut job = Job::new(line, sandbox, &git, self.home()?, &log);
        job.deadline = access.deadline.map_or(self.deadline, |it| it.min(self.deadline));
        job.cancelled = Some(&*self.cancelled);
        job.access = access;
        job.git_guard = git_guard;
        job.listener = listener;
        let mut ran = executor.run(&job)?;
        ran.has_overlapped = turn.is_some_and(|it| it.has_overlapped());
        activity.iter().filter(|_| ran.exit_code.is_some()).for_each(|it| it.finish(ran.took));

        let ending =
            ran.exit_code.map_or_else(|| "ended early".to_owned(), |code| format!("exit {code}"));
        let event = Event::new("run", name, format!("{ending}, {}: {line}", ran.confinement));
        let tokens =
            estimate_tokens(&ran.transcript.failures) + estimate_tokens(&ran.transcript.tail);
        self.workspace.audit.record(event.ended(ran.exit_code == Some(0), ran.took), tokens);
        if self.cancelled.load(Relaxed) { Err(Error::Interrupted) } else { Ok((ran, log)) }
    }

    pub(crate) fn home(&self) -> Result<&Path, Error> {
        self.home.as_deref().ok_or(Error::NoHome)
    }

    /// The folder for the copies that commands run in.
    pub(crate) fn scratch(&self) -> Result<PathBuf, Error> {
        Ok(self.home()?.with_added_extension("scratch"))
    }

    /// The folder among the caches that all runs of the project have in common. No run can see its files.
    pub(crate) fn project_folder(&self) -> Result<PathBuf, Error> {
        self.workspace.home.cache("project", &self.workspace.repo.state_dir()).ok_or(Error::NoHome)
    }

    /// A server that someone has left running must not hold a check up for good, so all waits of one
    /// shell together may take only as long as one run.
    fn wait_for_turn(&self, folder: &Path, manner: Manner) -> Result<Turn, Error> {
        const WAITING: &str = "waiting for another run's port or database";
        let _listed = Activity::begin(folder, self.ticket.as_ref(), WAITING);
        let started = Instant::now();
        let time_left =
            self.deadline.saturating_sub(Duration::from_secs(self.seconds_waited.load(Relaxed)));
        let gives_up = || self.cancelled.load(Relaxed) || started.elapsed() >= time_left;
        let turn = Turn::take(folder, manner, &gives_up).map_err(pitcrew_sandbox::Error::Run)?;
        self.seconds_waited.fetch_add(started.elapsed().as_secs(), Relaxed);
        Ok(turn)
    }

    fn executor(&self, is_private: bool) -> Result<&dyn Executor, Error> {
        let executor = self.executor.as_deref().ok_or(Error::NoExecutor)?;
        if self.settings.policy.require_confinement && !executor.confinement().is_full() {
            return Err(Error::NotConfined(executor.confinement()));
        }
        if self.settings.policy.require_confinement && is_private && !executor.has_private_network()
        {
            return Err(Error::NoPrivateNetwork);
        }
        Ok(executor)
    }
}
