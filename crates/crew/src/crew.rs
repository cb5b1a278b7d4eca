use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use pitcrew_sandbox::{Error as SandboxError, Git, Repo};

use crate::user_config::Home;
use crate::{Error, Project};

/// The way in. It remembers nothing between calls: all state is on disk.
#[derive(Clone, Debug)]
pub struct Crew {
    home: Home,
    project: Option<PathBuf>,
}

impl Crew {
    /// A crew that keeps the user's config in `home`, and works on `project` unless told otherwise.
    pub fn new(home: Option<PathBuf>, project: Option<PathBuf>) -> Self {
        Self { home: Home(home), project }
    }

    /// A crew whose home is `$PITCREW_HOME`, or else in the user's config folder.
    pub fn from_env(project: Option<PathBuf>) -> Self {
        let named = env::var_os("PITCREW_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let usual = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("pitcrew"));
        Self::new(named.or_else(usual), project)
    }

    /// The project at the first of: `path`, the crew's own, the working directory, the saved default.
    pub fn open(&self, path: Option<&Path>) -> Result<Project, Error> {
        let path = path.filter(|path| !path.as_os_str().is_empty());
        let repo = match path.or(self.project.as_deref()) {
            Some(path) => Repo::discover(path)?,
            None => match Repo::discover(Path::new(".")) {
                Err(error @ SandboxError::NotARepository(_)) => {
                    Repo::discover(&self.home.config()?.default_project.ok_or(error)?)?
                }
                found => found?,
            },
        };
        Ok(Project::new(repo, self.home.clone()))
    }

    /// Makes a new repository of the files in `folder`, and opens it.
    pub fn init(&self, folder: &Path) -> Result<Project, Error> {
        Ok(Project::new(Git::init(folder)?, self.home.clone()))
    }
}
