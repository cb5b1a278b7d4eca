use std::path::{Path, PathBuf};
use std::sync::Arc;

use pitcrew_downstream::pool::Pool;
use pitcrew_sandbox::{Error as SandboxError, Executor, Git, Repo};

use crate::hooks::Session;
use crate::project::audit_log;
use crate::specialists::Slots;
use crate::trail::Trail;
use crate::user_config::Home;
use crate::{Error, Project};

/// The way in. Between calls it keeps only the MCP servers that it has started: all state is on disk.
#[derive(Clone)]
pub struct Crew {
    pub(crate) home: Home,
    pub(crate) executor: Option<Arc<dyn Executor>>,
    pub(crate) project: Option<PathBuf>,
    pub(crate) pool: Pool,
    pub(crate) slots: Slots,
    pub(crate) session: Option<Session>,
    /// The names that no agent may take.
    pub(crate) built_in: fn() -> Vec<String>,
}

impl Crew {
    /// A crew that keeps the user's config in `home`, and works on `project` unless told otherwise.
    pub fn new(home: Option<PathBuf>, project: Option<PathBuf>) -> Self {
        Self {
            home: Home::at(home),
            executor: None,
            project,
            pool: Pool::default(),
            slots: Slots::default(),
            session: None,
            built_in: Vec::new,
        }
    }

    /// A crew whose home is `$PITCREW_HOME`, or else in the user's config folder.
    pub fn from_env(project: Option<PathBuf>) -> Self {
        Self { home: Home::from_env(), ..Self::new(None, project) }
    }

    /// The same crew, able to run commands.
    pub fn with_executor(self, executor: impl Executor + 'static) -> Self {
        Self { executor: Some(Arc::new(executor)), ..self }
    }

    /// The same crew, in a server whose own tools have these `names`.
    pub fn with_built_in_tools(self, names: fn() -> Vec<String>) -> Self {
        Self { built_in: names, ..self }
    }

    /// The same crew, for a server: what it does is recorded as one conversation's.
    pub fn in_session(self) -> Self {
        Self { session: Some(Session::new()), ..self }
    }

    /// The same crew, with its config and caches in `home`.
    pub fn with_home(self, home: PathBuf) -> Self {
        Self { home: Home::at(Some(home)), ..self }
    }

    /// The project at the first of: `path`, the crew's own, the working directory, the saved default.
    pub fn open(&self, path: Option<&Path>) -> Result<Project, Error> {
        let repo = match self.named(path) {
            Some(path) => Repo::discover(path)?,
            None => match Repo::discover(Path::new(".")) {
                Err(error @ SandboxError::NotARepository(_)) => {
                    Repo::discover(&self.home.config()?.default_project.ok_or(error)?)?
                }
                found => found?,
            },
        };
        Ok(self.at(repo))
    }

    /// Makes a new repository of the files in `folder`, and opens it.
    pub fn init(&self, folder: &Path) -> Result<Project, Error> {
        Ok(self.at(Git::init(folder)?))
    }

    /// Stops the MCP servers that it has started, and waits for them.
    pub async fn shut_down(&self) {
        self.pool.shut_down().await;
    }

    pub(crate) fn named<'a>(&'a self, path: Option<&'a Path>) -> Option<&'a Path> {
        path.filter(|path| !path.as_os_str().is_empty()).or(self.project.as_deref())
    }

    pub(crate) fn at(&self, repo: Repo) -> Project {
        let mut trail = Trail::to(Arc::new(audit_log(&repo)));
        trail.conversation = self.session.as_ref().map(|session| session.id.clone());
        let Self { home, executor, pool, session, .. } = self.clone();
        Project { repo, home, trail, executor, pool, session }
    }
}
