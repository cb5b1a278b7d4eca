//! `discard`: deletes files by moving them to the ticket's trash, and puts them back.

use std::path::PathBuf;

use pitcrew_agent_core::{RepoPath, TicketKey, displayed_by};
use pitcrew_sandbox::Trash;
use serde::Serialize;

use crate::error::Error;
use crate::runtime::workspace::Workspace;

/// What [`Project::discard`](crate::Project::discard) is to move.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiscardRequest {
    /// The ticket whose sandbox has the files. Inside a sandbox you can leave it out. With no
    /// ticket, files can only be put back.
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

/// Moves files of a sandbox to its ticket's trash, or back.
pub(crate) async fn discard(
    workspace: &Workspace,
    request: DiscardRequest,
) -> Result<Discarded, Error> {
    workspace
        .blocking(move |workspace| {
            let only_takes_out = request.restore || request.paths.is_empty();
            let (workspace, ticket, tree, trash) =
                match workspace.in_sandbox(request.ticket.as_deref()) {
                    Ok((workspace, key, sandbox)) => {
                        let trash = workspace.trash_dir(&key);
                        (workspace, Some(key), sandbox.tree(), trash)
                    }
                    // `repair --restore` has a trash without a ticket too.
                    Err(Error::NoTicket)
                        if only_takes_out && trash_without_ticket(workspace).is_dir() =>
                    {
                        (
                            workspace.clone(),
                            None,
                            workspace.repo.here().clone(),
                            trash_without_ticket(workspace),
                        )
                    }
                    Err(error) => return Err(error),
                };
            let trash = Trash::new(tree.root()?, trash);
            let folder =
                workspace.repo.subfolder().filter(|_| workspace.repo.ticket() == ticket.as_ref());
            let folder = PathBuf::from(folder.as_ref().map_or("", RepoPath::as_str));
            let paths: Vec<_> = request.paths.iter().map(|path| folder.join(path)).collect();

            let describe = |moved: &Vec<RepoPath>| {
                (moved.iter().map(RepoPath::as_str).collect::<Vec<_>>().join(", "), 0)
            };
            let (discarded, restored) = match request.restore {
                _ if paths.is_empty() => Default::default(),
                true => (
                    Vec::new(),
                    workspace.audit.step("restore", || trash.restore(&paths), describe)?,
                ),
                false => (
                    workspace.audit.step("discard", || trash.discard(&paths), describe)?,
                    Vec::new(),
                ),
            };
            Ok(Discarded { ticket, discarded, restored, trash: trash.list()? })
        })
        .await
}

fn trash_without_ticket(workspace: &Workspace) -> PathBuf {
    workspace.repo.here().state_dir().join("trash")
}
