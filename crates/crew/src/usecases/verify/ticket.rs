//! Finds the ticket of a branch, if it has one.

use pitcrew_agent_core::{Ticket, TicketKey};
use pitcrew_ci::CiJob;
use pitcrew_downstream::{Error as TrackerError, LocalTickets, Specs, Tracker, pasted};
use pitcrew_storage::Root;

use super::branch::Branch;
use super::request::VerifyRequest;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::tickets;
use crate::runtime::workspace::Workspace;

/// The branch's ticket. One that the user names must be read. One that is only
/// suggested by the branch's name or by its pull request gives a warning if it cannot be.
pub(super) async fn find(
    workspace: &Workspace,
    backends: &Backends,
    request: &VerifyRequest,
    branch: &Branch,
    job: Option<&CiJob>,
    warnings: &mut Vec<String>,
) -> Result<Option<Ticket>, Error> {
    let named = request.ticket.as_deref().filter(|it| !it.trim().is_empty());
    let named = named.map(|it| tickets::named(workspace, Some(it))).transpose()?;
    let ticket = match (named, &request.text) {
        (named, Some(text)) => Some(pasted(named.as_ref().map(|(key, _)| key), text)?),
        (Some((key, Some(spec))), None) if Specs::is_key(&key) => Some(spec),
        (Some((key, _)), None) => Some(read(workspace, backends, branch, &key, warnings).await?),
        (None, None) => suggested(workspace, backends, branch, job, warnings).await?,
    };
    Ok(ticket.map(Ticket::redacted))
}

/// The ticket of the sandbox or of the branch's name, or else the issue that the pull request closes.
async fn suggested(
    workspace: &Workspace,
    backends: &Backends,
    branch: &Branch,
    job: Option<&CiJob>,
    warnings: &mut Vec<String>,
) -> Result<Option<Ticket>, Error> {
    let name = job.and_then(|job| job.branch.clone()).or(branch.tree.facts()?.branch);
    let in_name = name.as_deref().and_then(TicketKey::in_branch);
    if let Some(key) = workspace.repo.ticket().cloned().or(in_name) {
        match read(workspace, backends, branch, &key, warnings).await {
            // `release-2` has the form of a key too.
            Err(Error::Tracker(TrackerError::NotFound { .. })) => {}
            ticket => return Ok(or_warning(ticket, warnings)),
        }
    }
    match or_warning(closed_issue(workspace, backends, name, job).await, warnings).flatten() {
        Some(key) => {
            let ticket = read(workspace, backends, branch, &key, warnings).await;
            Ok(or_warning(ticket, warnings))
        }
        None => Ok(None),
    }
}

/// The key of the first issue that the branch's pull request closes.
async fn closed_issue(
    workspace: &Workspace,
    backends: &Backends,
    branch: Option<String>,
    job: Option<&CiJob>,
) -> Result<Option<TicketKey>, Error> {
    let forge = Services::of(workspace, backends)?.forge()?;
    let numbers = match (job, &forge, branch) {
        (Some(job), ..) => job.closed_issues(),
        (None, Some(forge), Some(branch)) => {
            let pull = forge.pull_of(&branch).await?;
            pull.map(|pull| pitcrew_ci::closed_issues(&pull.body)).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    let Some(number) = numbers.first() else { return Ok(None) };
    let prefix = forge.and_then(|forge| forge.facts.key_prefix).ok_or(Error::NoIssues(*number))?;
    Ok(Some(format!("{prefix}{number}").parse()?))
}

/// The ticket `key`. If it is a file that the branch has edited or deleted, the base's version is
/// taken, and a file that the branch has added gives way to the tracker. So a branch cannot drop a
/// criterion.
async fn read(
    workspace: &Workspace,
    backends: &Backends,
    branch: &Branch,
    key: &TicketKey,
    warnings: &mut Vec<String>,
) -> Result<Ticket, Error> {
    let folder = tempfile::tempdir().map_err(pitcrew_sandbox::Error::Run)?;
    copy_base_tickets(branch, key, folder.path())?;
    let on_base = LocalTickets::new(Root::open(folder.path())?).ticket(key).await.ok();
    let here = LocalTickets::new(workspace.repo.checkout().root()?).ticket(key).await.ok();
    if let (None, Some(added)) = (&on_base, &here)
        && branch.has_committed(&added.origin)?
        && let Some(tracker) = Services::of(workspace, backends)?.tracker(key)?
    {
        return match tracker.ticket(key).await {
            Err(TrackerError::NotFound { .. }) => Ok(added.clone()),
            ticket => Ok(ticket?),
        };
    }
    match on_base.filter(|it| here.is_none_or(|here| here.words() != it.words())) {
        Some(ticket) => {
            warnings.push(format!(
                "{} differs from the base's, which is the one that counts",
                ticket.origin
            ));
            Ok(ticket)
        }
        None => tickets::read(workspace, backends, key).await,
    }
}

/// Writes the base's ticket files that have `key` in their names into `folder`.
fn copy_base_tickets(
    branch: &Branch,
    key: &TicketKey,
    folder: &std::path::Path,
) -> Result<(), Error> {
    let snapshots = branch.snapshots()?;
    let start = format!(".tickets/{key}").to_lowercase();
    for path in snapshots.files(&branch.rules_tree)? {
        if path.as_str().to_lowercase().starts_with(&start)
            && let Some(content) = snapshots.bytes(&branch.rules_tree, path.as_str())
        {
            pitcrew_storage::write_atomic(&folder.join(&path), content)?;
        }
    }
    Ok(())
}

fn or_warning<T>(result: Result<T, Error>, warnings: &mut Vec<String>) -> Option<T> {
    result.map_err(|error| warnings.push(format!("no ticket was read: {error}"))).ok()
}
