//! Finds the project that a call is about.

use std::path::{Path, PathBuf};

use pitcrew_sandbox::{Error as SandboxError, Git, Repo};

use crate::backends::OpenAudit;
use crate::error::Error;
use crate::runtime::audit;
use crate::runtime::audit::AuditRecorder;
use crate::runtime::home::Home;
use crate::runtime::hook_state::ServerSession;
use crate::runtime::workspace::Workspace;

/// Opens a [`Workspace`] for each call, since each call may name another project.
#[derive(Clone)]
pub(crate) struct Locator {
    pub(crate) home: Home,
    /// The folder for a call that names none.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) server: Option<ServerSession>,
    pub(crate) audit: Option<OpenAudit>,
}

impl Locator {
    /// Opens the first of: `path`, the locator's own folder, the working directory, the saved default.
    pub(crate) fn open(&self, path: Option<&Path>) -> Result<Workspace, Error> {
        let repo = match self.named(path) {
            Some(path) => Repo::discover(path)?,
            None => match Repo::discover(Path::new(".")) {
                Err(error @ SandboxError::NotARepository(_)) => {
                    Repo::discover(&self.home.config()?.default_project.ok_or(error)?)?
                }
                found => found?,
            },
        };
        Ok(self.workspace(repo))
    }

    /// Opens the repository that holds `folder`, if there is one.
    pub(crate) fn discover(&self, folder: &Path) -> Result<Option<Workspace>, Error> {
        match Repo::discover(folder) {
            Err(SandboxError::NotARepository(_)) => Ok(None),
            found => Ok(Some(self.workspace(found?))),
        }
    }

    /// Opens `folder` as a working tree of its own, whose git folder is among the user's caches.
    pub(crate) fn open_apart(&self, folder: &Path) -> Result<Workspace, Error> {
        // A folder that was deleted and made again is another project.
        let made = folder.metadata().and_then(|it| it.created()).ok();
        let git_dir =
            self.home.cache("folder", &folder.join(format!("{made:?}"))).ok_or(Error::NoHome)?;
        let is_home = std::env::home_dir().is_some_and(|home| home == folder);
        if folder.parent().is_none() || is_home && git_dir.starts_with(folder) {
            return Err(Error::NoProject(folder.to_owned()));
        }
        Ok(self.workspace(Git::init_apart(folder, &git_dir)?))
    }

    /// The folder that a call names, or else the locator's own.
    pub(crate) fn named<'a>(&'a self, path: Option<&'a Path>) -> Option<&'a Path> {
        path.filter(|path| !path.as_os_str().is_empty()).or(self.folder.as_deref())
    }

    pub(crate) fn workspace(&self, repo: Repo) -> Workspace {
        let sink = self.audit.as_ref().map(|open| open(&audit::log_file(&repo)));
        let conversation = self.server.as_ref().map(|server| server.id.clone());
        Workspace {
            repo,
            home: self.home.clone(),
            audit: AuditRecorder::new(sink, conversation),
            server: self.server.clone(),
        }
    }
}
