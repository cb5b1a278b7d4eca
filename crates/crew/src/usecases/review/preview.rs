//! The ticket's page, as the user's own dev server shows it.

use std::path::PathBuf;

use pitcrew_downstream::pool::{self, Visit};
use pitcrew_storage::write_atomic;
use serde::Serialize;

use super::subject::ReviewSubject;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::workspace::Workspace;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Preview {
    #[serde(flatten)]
    visit: Visit,
    screenshot: Option<PathBuf>,
}

pub(super) async fn visit(
    workspace: &Workspace,
    backends: &Backends,
    ReviewSubject { key, pull, settings, .. }: &ReviewSubject,
) -> Result<Option<Preview>, Error> {
    let is_fork = pull.as_ref().is_some_and(|pull| pull.is_fork);
    let Some((key, url)) = key.as_ref().zip(settings.preview_url.as_ref()).filter(|_| !is_fork)
    else {
        return Ok(None);
    };
    let servers = Services::of(workspace, backends)?.servers;
    let browser = servers.of_preset("chrome").ok_or(Error::NoBrowser)?;
    let mut visit = pool::visit(&servers, browser, &url.replace("{key}", key.as_str())).await?;
    let path = workspace.ticket_dir(key).join("preview.png");
    let screenshot =
        visit.screenshot.take().map(|png| write_atomic(&path, png).map(|()| path)).transpose()?;
    Ok(Some(Preview { visit, screenshot }))
}
