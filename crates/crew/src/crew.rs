//! The way in: opens projects, and has the use cases that need none. Each method only hands on.

use std::path::{Path, PathBuf};

use pitcrew_sandbox::{Executor, Git};
use pitcrew_swarm::{Agent, Roster};

use crate::backends::Backends;
use crate::error::Error;
use crate::project::Project;
use crate::runtime::home::Home;
use crate::runtime::hook_state::ServerSession;
use crate::runtime::locator::Locator;
use crate::runtime::workspace::Workspace;
use crate::serving::message_log::MessageLog;
use crate::serving::projects::ServedProjects;
use crate::serving::token;
use crate::serving::token::Token;
use crate::usecases::build_loop::target::LoopTarget;
use crate::usecases::build_loop::{Matrix, target};
use crate::usecases::doctor::Diagnosis;
use crate::usecases::hooks::Hook;
use crate::usecases::markdown_agents::environment::{Progress, Slots};
use crate::usecases::markdown_agents::{AgentReply, AgentRequest};
use crate::usecases::unattended::report::UnattendedReport;
use crate::usecases::unattended::request::UnattendedRequest;
use crate::usecases::{doctor, markdown_agents, unattended};

/// The way in. Between calls it keeps only the MCP servers that it has started: all state is on disk.
#[derive(Clone)]
pub struct Crew {
    locator: Locator,
    backends: Backends,
    slots: Slots,
    /// Gives the names that no agent may take.
    built_in: fn() -> Vec<String>,
}

impl Crew {
    /// A crew that keeps the user's config in `home`, and works on `project` unless told otherwise.
    /// It has the built-in forges and trackers and writes the audit log, but has no executor.
    pub fn new(home: Option<PathBuf>, project: Option<PathBuf>) -> Self {
        let backends = Backends::built_in();
        let locator = Locator {
            home: Home::at(home),
            folder: project,
            server: None,
            audit: backends.audit.clone(),
        };
        Self { locator, backends, slots: Slots::default(), built_in: Vec::new }
    }

    /// A crew whose home is `$PITCREW_HOME`, or else in the user's config folder.
    pub fn from_env(project: Option<PathBuf>) -> Self {
        let mut crew = Self::new(None, project);
        crew.locator.home = Home::from_env();
        crew
    }

    /// The same crew, with `backends` in place of all that it had, its executor included.
    pub fn with_backends(mut self, backends: Backends) -> Self {
        self.locator.audit.clone_from(&backends.audit);
        Self { backends, ..self }
    }

    /// The same crew, able to run commands.
    pub fn with_executor(self, executor: impl Executor + 'static) -> Self {
        Self { backends: self.backends.with_executor(executor), ..self }
    }

    /// The same crew, in a server whose own tools have these `names`.
    pub fn with_built_in_tools(self, names: fn() -> Vec<String>) -> Self {
        Self { built_in: names, ..self }
    }

    /// The same crew, for a server: what it does is recorded as one conversation's.
    pub fn in_session(mut self) -> Self {
        self.locator.server = Some(ServerSession::new());
        self
    }

    /// The same crew, with its config and caches in `home`.
    pub fn with_home(mut self, home: PathBuf) -> Self {
        self.locator.home = Home::at(Some(home));
        self
    }

    /// The project at the first of: `path`, the crew's own, the working directory, the saved default.
    pub fn open(&self, path: Option<&Path>) -> Result<Project, Error> {
        Ok(self.project(self.locator.open(path)?))
    }

    /// The project here, which may be a folder with no git.
    pub fn open_any(&self) -> Result<Project, Error> {
        Ok(self.project(target::any_workspace(&self.locator)?))
    }

    /// The project whose settings the loop at `path` goes by, with or without git.
    pub fn open_project_of_loop(&self, path: Option<&Path>) -> Result<Project, Error> {
        Ok(self.project(target::workspace_of_loop(&self.locator, path)?))
    }

    /// Makes a new repository of the files in `folder`, and opens it.
    pub fn init(&self, folder: &Path) -> Result<Project, Error> {
        Ok(self.project(self.locator.workspace(Git::init(folder)?)))
    }

    /// The loop of `ticket`, or of the sandbox that the call came from. With neither it is that of the
    /// nearest folder with a store or a bundle, else of the folder that was named, else of the checkout.
    pub fn matrix(&self, path: Option<&Path>, ticket: Option<&str>) -> Result<Matrix, Error> {
        Ok(Matrix::new(LoopTarget::find(&self.locator, path, ticket)?, &self.backends))
    }

    /// The loop of exactly the crew's own folder or the working directory, for a start there.
    pub fn new_matrix(&self) -> Result<Matrix, Error> {
        Ok(Matrix::new(LoopTarget::create(&self.locator)?, &self.backends))
    }

    /// The hook of the editor with this id. One that `approves` spares the user the editor's own prompt.
    pub fn hook(&self, editor: &str, approves: bool) -> Result<Hook, Error> {
        Hook::new(&self.locator, editor, approves)
    }

    /// Starts each registered server, asks each service who the user is, and changes nothing.
    pub async fn diagnose(&self) -> Diagnosis {
        doctor::diagnose(&self.locator, &self.backends).await
    }

    /// The agents below `folder`, or else the default one.
    pub fn roster(&self, folder: Option<&Path>) -> Result<Roster, Error> {
        markdown_agents::roster(folder, self.built_in)
    }

    /// Has `agent` do what is requested, confined. Dropping the future ends it.
    pub async fn run_agent(
        &self,
        agent: &Agent,
        request: AgentRequest,
        progress: Progress,
    ) -> Result<AgentReply, Error> {
        let Self { locator, backends, slots, .. } = self;
        markdown_agents::run(locator, backends, slots, agent, request, progress).await
    }

    /// Works each ticket until its check passes or a limit is reached. All that it has done is on
    /// disk, so the same request again goes on from there.
    pub async fn run_unattended(
        &self,
        request: UnattendedRequest,
        progress: Progress,
    ) -> Result<UnattendedReport, Error> {
        unattended::run(&self.locator, &self.backends, request, progress).await
    }

    /// The token of the environment, or else the one in the user's config, which is made if need be.
    pub fn token(&self) -> Result<Token, Error> {
        token::get_or_make(&self.locator.home)
    }

    /// The crew's own project, and `more`.
    pub fn served(&self, more: &[PathBuf]) -> ServedProjects {
        ServedProjects::new(&self.locator, more)
    }

    /// A log of this server's messages in `folder`.
    pub fn message_log(&self, folder: &Path) -> Result<MessageLog, Error> {
        MessageLog::create(&self.locator.home, folder)
    }

    /// Stops the MCP servers that it has started, and waits for them.
    pub async fn shut_down(&self) {
        self.backends.pool.shut_down().await;
    }

    /// The released name of [`open_project_of_loop`](Self::open_project_of_loop).
    #[doc(hidden)]
    pub fn open_settled(&self) -> Result<Project, Error> {
        self.open_project_of_loop(None)
    }

    /// The released name of [`open_project_of_loop`](Self::open_project_of_loop).
    #[doc(hidden)]
    pub fn open_settled_at(&self, path: Option<&Path>) -> Result<Project, Error> {
        self.open_project_of_loop(path)
    }

    /// The released name of [`run_unattended`](Self::run_unattended).
    #[doc(hidden)]
    pub async fn run(
        &self,
        request: UnattendedRequest,
        progress: Progress,
    ) -> Result<UnattendedReport, Error> {
        self.run_unattended(request, progress).await
    }

    fn project(&self, workspace: Workspace) -> Project {
        Project::new(workspace, self.backends.clone())
    }
}
