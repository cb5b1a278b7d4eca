//! The ticket's page, as the user's own dev server shows it.

use std::path::PathBuf;

use pitcrew_downstream::pool::{self, Visit};
use pitcrew_storage::write_atomic;
use serde::Serialize;

use super::Subject;
use crate::{Error, Project};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Preview {
    #[serde(flatten)]
    visit: Visit,
    screenshot: Option<PathBuf>,
}

impl Project {
    pub(super) async fn preview(
        &self,
        Subject { key, pull, settings, .. }: &Subject,
    ) -> Result<Option<Preview>, Error> {
        let is_fork = pull.as_ref().is_some_and(|pull| pull.is_fork);
        let Some((key, url)) = key.as_ref().zip(settings.preview_url.as_ref()).filter(|_| !is_fork)
        else {
            return Ok(None);
        };
        let servers = self.services()?.servers;
        let browser = servers.of_preset("chrome").ok_or(Error::NoBrowser)?;
        let mut visit = pool::visit(&servers, browser, &url.replace("{key}", key.as_str())).await?;
        let path = self.ticket_dir(key).join("preview.png");
        let screenshot = visit
            .screenshot
            .take()
            .map(|png| write_atomic(&path, png).map(|()| path))
            .transpose()?;
        Ok(Some(Preview { visit, screenshot }))
    }
}
