//! Which loop a call means.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::TicketKey;
use pitcrew_matrix_loop::Store;
use pitcrew_sandbox::{Error as SandboxError, Git, Repo};
use pitcrew_storage::Root;

use super::Matrix;
use crate::{Crew, Error, Project};

pub(super) enum Place {
    Ticket(Project, TicketKey),
    /// The top of a working tree.
    Checkout(Project),
    /// Any other folder. Its snapshots go to a repository among the user's caches.
    Folder(Crew, PathBuf),
}

impl Crew {
    /// The loop of `ticket`, or of the sandbox that the call came from. With neither it is that of the
    /// nearest folder with a store or a bundle, else of the folder that was named, else of the checkout.
    pub fn matrix(&self, path: Option<&Path>, ticket: Option<&str>) -> Result<Matrix, Error> {
        let place = match ticket.filter(|key| !key.trim().is_empty()) {
            Some(key) => Place::of_ticket(&self.open(path)?, key.parse()?),
            None => self.locate(path)?,
        };
        Ok(Matrix { place })
    }

    /// The loop of exactly the crew's own folder or the working directory, for a start there.
    pub fn new_matrix(&self) -> Result<Matrix, Error> {
        let folder = self.named(None).unwrap_or(Path::new("."));
        let is_made = std::fs::create_dir_all(folder);
        is_made
            .map_err(|cause| pitcrew_storage::Error::Write { path: folder.to_owned(), cause })?;
        Ok(Matrix { place: self.place(real(folder)?)? })
    }

    /// The project whose settings the loop here goes by, with or without git.
    pub fn open_settled(&self) -> Result<Project, Error> {
        self.open_settled_at(None)
    }

    /// The same for the loop at `path`.
    pub fn open_settled_at(&self, path: Option<&Path>) -> Result<Project, Error> {
        match self.locate(path)? {
            place @ Place::Folder(..) if place.store().exists() => place.project(),
            _ => self.open(path),
        }
    }

    /// The project here, which may be a folder with no git.
    pub fn open_any(&self) -> Result<Project, Error> {
        match self.open(None) {
            Err(Error::Sandbox(SandboxError::NotARepository(_))) => self.locate(None)?.project(),
            opened => opened,
        }
    }

    /// The repository that holds `folder` or, with none, one that is kept apart for it.
    pub(crate) fn open_at(&self, folder: &Path) -> Result<Project, Error> {
        discover(folder)?.map_or_else(
            || Place::Folder(self.clone(), folder.to_owned()).project(),
            |repo| Ok(self.at(repo)),
        )
    }

    fn locate(&self, path: Option<&Path>) -> Result<Place, Error> {
        let named = self.named(path);
        let folder = real(named.unwrap_or(Path::new(".")))?;
        let top = discover(&folder)?.map(|repo| repo.here().path().to_owned());
        let mut above =
            folder.ancestors().take_while(|it| it.starts_with(top.as_ref().unwrap_or(&folder)));
        let begun = above.find(|it| Store::at(it).is_begun()).map(Path::to_owned);
        self.place(match (begun, top) {
            (Some(begun), _) => begun,
            _ if named.is_some() => folder,
            (None, Some(top)) => top,
            (None, None) => {
                self.home.config()?.default_project.map_or(Ok(folder), |it| real(&it))?
            }
        })
    }

    fn place(&self, folder: PathBuf) -> Result<Place, Error> {
        let project = discover(&folder)?.map(|repo| self.at(repo));
        Ok(match (project.as_ref().and_then(|it| it.repo.ticket().cloned()), project) {
            (Some(key), Some(project)) => Place::of_ticket(&project, key),
            (None, Some(project)) if project.repo.subfolder().is_none() => Place::Checkout(project),
            _ => Place::Folder(self.clone(), folder),
        })
    }
}

impl Place {
    pub(super) fn ticket(&self) -> Option<&TicketKey> {
        if let Self::Ticket(_, key) = self { Some(key) } else { None }
    }

    pub(super) fn store(&self) -> Store {
        match self {
            Self::Ticket(project, key) => Store::at(project.ticket_dir(key)),
            Self::Checkout(project) => Store::at(project.repo.here().path()),
            Self::Folder(_, folder) => Store::at(folder),
        }
    }

    pub(super) fn project(&self) -> Result<Project, Error> {
        let (crew, folder) = match self {
            Self::Ticket(project, _) | Self::Checkout(project) => return Ok(project.clone()),
            Self::Folder(crew, folder) => (crew, folder),
        };
        // A folder that was deleted and made again is another project.
        let made = folder.metadata().and_then(|it| it.created()).ok();
        let git_dir =
            crew.home.cache("folder", &folder.join(format!("{made:?}"))).ok_or(Error::NoHome)?;
        let is_home = std::env::home_dir().is_some_and(|home| home == *folder);
        if folder.parent().is_none() || is_home && git_dir.starts_with(folder) {
            return Err(Error::NoProject(folder.clone()));
        }
        Ok(crew.at(Git::init_apart(folder, &git_dir)?))
    }

    fn of_ticket(project: &Project, key: TicketKey) -> Self {
        Self::Ticket(project.on(&key), key)
    }
}

fn discover(folder: &Path) -> Result<Option<Repo>, Error> {
    match Repo::discover(folder) {
        Err(SandboxError::NotARepository(_)) => Ok(None),
        found => Ok(Some(found?)),
    }
}

fn real(folder: &Path) -> Result<PathBuf, Error> {
    let root = Root::open(folder).ok().filter(|root| root.path().is_dir());
    Ok(root.ok_or_else(|| Error::NoProject(folder.to_owned()))?.path().to_owned())
}
