//! Finds the build loop that a call is about.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::TicketKey;
use pitcrew_matrix_loop::Store;
use pitcrew_sandbox::Error as SandboxError;
use pitcrew_storage::Root;

use crate::error::Error;
use crate::runtime::locator::Locator;
use crate::runtime::workspace::Workspace;

pub(crate) enum LoopTarget {
    Ticket(Workspace, TicketKey),
    /// The top of a working tree.
    Checkout(Workspace),
    /// Any other folder. Its snapshots go to a repository among the user's caches.
    Folder(Locator, PathBuf),
}

impl LoopTarget {
    /// The loop of `ticket`, or of the sandbox that the call came from. With neither it is that of the
    /// nearest folder with a store or a bundle, else of the folder that was named, else of the checkout.
    pub(crate) fn find(
        locator: &Locator,
        path: Option<&Path>,
        ticket: Option<&str>,
    ) -> Result<Self, Error> {
        if let Some(key) = ticket.filter(|key| !key.trim().is_empty()) {
            return Ok(Self::of_ticket(&locator.open(path)?, key.parse()?));
        }
        let named = locator.named(path);
        let folder = real(named.unwrap_or(Path::new(".")))?;
        let top = locator.discover(&folder)?.map(|it| it.repo.here().path().to_owned());
        let mut above =
            folder.ancestors().take_while(|it| it.starts_with(top.as_ref().unwrap_or(&folder)));
        let begun = above.find(|it| Store::at(it).is_begun()).map(Path::to_owned);
        let folder = match (begun, top) {
            (Some(begun), _) => begun,
            _ if named.is_some() => folder,
            (None, Some(top)) => top,
            (None, None) => {
                locator.home.config()?.default_project.map_or(Ok(folder), |it| real(&it))?
            }
        };
        Self::of_folder(locator, folder)
    }

    /// The loop of exactly the locator's own folder or the working directory, which is made if need be.
    pub(crate) fn create(locator: &Locator) -> Result<Self, Error> {
        let folder = locator.named(None).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)
            .map_err(|cause| pitcrew_storage::Error::Write { path: folder.to_owned(), cause })?;
        Self::of_folder(locator, real(folder)?)
    }

    pub(super) fn ticket(&self) -> Option<&TicketKey> {
        if let Self::Ticket(_, key) = self { Some(key) } else { None }
    }

    pub(super) fn store(&self) -> Store {
        match self {
            Self::Ticket(workspace, key) => Store::at(workspace.ticket_dir(key)),
            Self::Checkout(workspace) => Store::at(workspace.repo.here().path()),
            Self::Folder(_, folder) => Store::at(folder),
        }
    }

    pub(super) fn workspace(&self) -> Result<Workspace, Error> {
        match self {
            Self::Ticket(workspace, _) | Self::Checkout(workspace) => Ok(workspace.clone()),
            Self::Folder(locator, folder) => locator.open_apart(folder),
        }
    }

    fn of_ticket(workspace: &Workspace, key: TicketKey) -> Self {
        Self::Ticket(workspace.recording_for(&key), key)
    }

    fn of_folder(locator: &Locator, folder: PathBuf) -> Result<Self, Error> {
        let Some(workspace) = locator.discover(&folder)? else {
            return Ok(Self::Folder(locator.clone(), folder));
        };
        Ok(match workspace.repo.ticket().cloned() {
            Some(key) => Self::of_ticket(&workspace, key),
            None if workspace.repo.subfolder().is_none() => Self::Checkout(workspace),
            None => Self::Folder(locator.clone(), folder),
        })
    }
}

/// The workspace whose settings the loop at `path` goes by. It may be a folder with no git.
pub(crate) fn workspace_of_loop(
    locator: &Locator,
    path: Option<&Path>,
) -> Result<Workspace, Error> {
    match LoopTarget::find(locator, path, None)? {
        target @ LoopTarget::Folder(..) if target.store().exists() => target.workspace(),
        _ => locator.open(path),
    }
}

/// The usual workspace or, outside any repository, that of the loop here.
pub(crate) fn any_workspace(locator: &Locator) -> Result<Workspace, Error> {
    match locator.open(None) {
        Err(Error::Sandbox(SandboxError::NotARepository(_))) => {
            LoopTarget::find(locator, None, None)?.workspace()
        }
        opened => opened,
    }
}

fn real(folder: &Path) -> Result<PathBuf, Error> {
    let root = Root::open(folder).ok().filter(|root| root.path().is_dir());
    Ok(root.ok_or_else(|| Error::NoProject(folder.to_owned()))?.path().to_owned())
}
