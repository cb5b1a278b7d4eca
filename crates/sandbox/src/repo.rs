//! Finds a repository, and the user's checkout, from any folder in it or in one of its sandboxes.

use std::path::{Path, PathBuf};

use pitcrew_agent_core::{RepoPath, TicketKey};
use pitcrew_storage::{Root, Store};

use crate::registry::Registry;
use crate::{Error, Sandbox, Tree};

/// A git repository, seen from one folder in it.
#[derive(Clone, Debug)]
pub struct Repo {
    pub(crate) common_dir: PathBuf,
    checkout: Tree,
    here: Tree,
    folder: PathBuf,
    ticket: Option<(TicketKey, Sandbox)>,
}

impl Repo {
    /// The repository that holds `folder`, which may be in the checkout or in a sandbox.
    pub fn discover(folder: &Path) -> Result<Self, Error> {
        let folder =
            dunce::canonicalize(folder).map_err(|_| Error::NotARepository(folder.into()))?;
        let (here, common_dir) = locate(&folder)?;
        let mut repo = Self { common_dir, checkout: here.clone(), here, folder, ticket: None };
        let mut sandboxes = repo.registry().load()?.sandboxes.into_iter();
        if let Some((key, sandbox)) = sandboxes.find(|(_, it)| it.git_dir == repo.here.git_dir) {
            let checkout =
                if sandbox.checkout.is_dir() { &sandbox.checkout } else { &repo.common_dir };
            repo.checkout = locate(checkout)?.0;
            repo.ticket = key.parse().ok().zip(Some(sandbox));
        }
        Ok(repo)
    }

    pub(crate) fn of(tree: Tree) -> Self {
        Self {
            common_dir: tree.git_dir.clone(),
            folder: tree.path.clone(),
            checkout: tree.clone(),
            here: tree,
            ticket: None,
        }
    }

    /// The user's own working tree, even when the repository was found from a sandbox.
    pub fn checkout(&self) -> &Tree {
        &self.checkout
    }

    /// The working tree that the repository was found from.
    pub fn here(&self) -> &Tree {
        &self.here
    }

    /// The folder that the repository was found from, unless that is the top of a working tree.
    pub fn subfolder(&self) -> Option<RepoPath> {
        RepoPath::new(self.folder.strip_prefix(&self.here.path).ok()?)
    }

    /// The ticket whose sandbox the repository was found from.
    pub fn ticket(&self) -> Option<&TicketKey> {
        self.ticket.as_ref().map(|(key, _)| key)
    }

    /// The sandbox that the repository was found from.
    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.ticket.as_ref().map(|(_, sandbox)| sandbox)
    }

    /// Wraps any `folder` as a [`Sandbox`], so that a command can run there. It has no branch, and
    /// its `.git` is not restored after a run.
    pub fn bare_place(&self, folder: &Path) -> Sandbox {
        Sandbox::with_no_branch(folder.to_owned(), self.checkout.path.clone(), PathBuf::new())
    }

    /// Where pitcrew keeps what all worktrees share. It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("pitcrew")
    }

    pub(crate) fn registry(&self) -> Store<Registry> {
        Store::at(self.state_dir().join("sandboxes.json"))
    }
}

/// The working tree that holds `folder`, and the git folder that it shares with the others.
fn locate(folder: &Path) -> Result<(Tree, PathBuf), Error> {
    let repository = gix::discover(folder).map_err(|cause| {
        let has_git = folder.ancestors().any(|folder| folder.join(".git").exists());
        if has_git { Error::unreadable(cause) } else { Error::NotARepository(folder.into()) }
    })?;
    let real = |path: &Path| Root::open(path).map(|root| root.path().to_owned());
    let path = real(repository.workdir().ok_or_else(|| Error::Bare(folder.into()))?)?;
    // Naming the git folder, as the gateway does, turns git's own `safe.directory` check off.
    if repository.git_dir_trust() != gix::sec::Trust::Full {
        return Err(Error::unreadable(format!("{} belongs to another user", path.display())));
    }
    Ok((Tree { path, git_dir: real(repository.git_dir())? }, real(repository.common_dir())?))
}
