//! Which projects a client on the network may name.

use std::path::{Path, PathBuf};

use pitcrew_sandbox::{Repo, real_path};

use crate::error::Error;
use crate::runtime::locator::Locator;

/// The projects that a client on the network may name.
#[derive(Clone, Debug)]
pub struct ServedProjects(Vec<PathBuf>);

impl ServedProjects {
    /// The locator's own project, and `more`.
    pub(crate) fn new(locator: &Locator, more: &[PathBuf]) -> Self {
        let own = locator
            .named(None)
            .map(Path::to_owned)
            .or_else(|| Some(locator.open(None).ok()?.path().to_owned()));
        Self(own.iter().chain(more).map(|folder| real_path(folder)).collect())
    }

    /// Refuses a folder that is in none of them, nor in one of their sandboxes.
    pub fn admit(&self, folder: &Path) -> Result<(), Error> {
        let is_served = |folder: &Path| self.0.iter().any(|project| folder.starts_with(project));
        let real = real_path(folder);
        let is_sandbox = || {
            Repo::discover(&real)
                .is_ok_and(|repo| repo.ticket().is_some() && is_served(repo.checkout().path()))
        };
        if folder.as_os_str().is_empty() || is_served(&real) || is_sandbox() {
            Ok(())
        } else {
            Err(Error::NotServed(folder.to_owned()))
        }
    }
}
