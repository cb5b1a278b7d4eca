//! Finds a ticket's pull request, and lets servers take turns at posting.

use pitcrew_agent_core::TicketKey;
use pitcrew_downstream::forge::Pull;
use pitcrew_storage::Lock;

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::settings::Settings;
use crate::runtime::workspace::Workspace;

/// The open pull request for `key`. A look-up that fails is an error, and never "none".
pub(crate) async fn of_ticket(
    workspace: &Workspace,
    backends: &Backends,
    key: &TicketKey,
    settings: &Settings,
) -> Result<Option<Pull>, Error> {
    let Some(forge) = Services::of(workspace, backends)?.forge()? else { return Ok(None) };
    let branch = workspace.branches().of(key, &settings.layout())?;
    // A teammate's branch may have another name, and not have been fetched yet.
    let by_key =
        async { if branch.tip.is_none() { forge.pull_naming(key).await } else { Ok(None) } };
    let (own, other) = tokio::try_join!(forge.pull_of(&branch.name), by_key)
        .map_err(|it| Error::PullUnknown(it.into()))?;
    Ok(own.or(other))
}

/// The lock to hold from reading what has been posted until adding to it, so that two servers do
/// not both post the same thing.
pub(crate) async fn posting_lock(workspace: &Workspace) -> Result<Lock, Error> {
    workspace.blocking(|it| Ok(Lock::acquire(&it.repo.state_dir().join("posting.lock"))?)).await
}
