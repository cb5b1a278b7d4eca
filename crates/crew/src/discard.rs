//! The way to delete: into a trash.

use std::path::PathBuf;

use pitcrew_agent_core::{RepoPath, TicketKey, displayed_by};
use pitcrew_sandbox::Trash;
use serde::Serialize;

use crate::{Error, Project};

/// What [`Project::discard`] is to move.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiscardRequest {
    /// Whose sandbox. In a sandbox it may be left out. With no ticket, files can only be put back.
    pub ticket: Option<String>,
    /// Files and folders, from the top of the sandbox or from the folder in it that the call came
    /// from. With none, the trash is only listed.
    pub paths: Vec<PathBuf>,
    /// Whether to put them back instead.
    pub restore: bool,
}

/// What was moved, and what the trash holds now.
#[derive(Debug, Serialize)]
pub struct Discarded {
    ticket: Option<TicketKey>,
    discarded: Vec<RepoPath>,
    restored: Vec<RepoPath>,
    trash: Vec<RepoPath>,
}

displayed_by!(Discarded, "discarded.txt");

impl Project {
    /// Moves files of a sandbox to its ticket's trash, or back.
    pub async fn discard(&self, request: DiscardRequest) -> Result<Discarded, Error> {
        self.blocking(move |project| {
            let only_takes_out = request.restore || request.paths.is_empty();
            let (project, ticket, tree, trash) = match project.in_sandbox(request.ticket.as_deref())
            {
                Ok((project, key, sandbox)) => {
                    let trash = project.trash_folder(&key);
                    (project, Some(key), sandbox.tree(), trash)
                }
                // `repair --restore` has a trash without a ticket too.
                Err(Error::NoTicket) if only_takes_out && project.loop_trash().is_dir() => {
                    (project.clone(), None, project.repo.here().clone(), project.loop_trash())
                }
                Err(error) => return Err(error),
            };
            let trash = Trash::new(tree.root()?, trash);
            let folder =
                project.repo.subfolder().filter(|_| project.repo.ticket() == ticket.as_ref());
            let folder = PathBuf::from(folder.as_ref().map_or("", RepoPath::as_str));
            let paths: Vec<_> = request.paths.iter().map(|path| folder.join(path)).collect();

            let describe = |moved: &Vec<RepoPath>| {
                (moved.iter().map(RepoPath::as_str).collect::<Vec<_>>().join(", "), 0)
            };
            let (discarded, restored) = match request.restore {
                _ if paths.is_empty() => Default::default(),
                true => {
                    (Vec::new(), project.trail.step("restore", || trash.restore(&paths), describe)?)
                }
                false => {
                    (project.trail.step("discard", || trash.discard(&paths), describe)?, Vec::new())
                }
            };
            Ok(Discarded { ticket, discarded, restored, trash: trash.list()? })
        })
        .await
    }

    pub(crate) fn trash_folder(&self, key: &TicketKey) -> PathBuf {
        self.ticket_dir(key).join("trash")
    }

    fn loop_trash(&self) -> PathBuf {
        self.repo.here().state_dir().join("trash")
    }
}
