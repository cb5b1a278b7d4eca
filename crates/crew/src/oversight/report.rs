//! One HTML page about all the work, which needs no network and runs no script.

use jiff::Timestamp;
use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template};

use super::HistoryQuery;
use crate::project::audit_log;
use crate::{Error, Project};

impl Project {
    /// The page for the tickets and the events that pass `query`.
    pub async fn report(&self, query: HistoryQuery) -> Result<String, Error> {
        let filter = query.filter()?;
        let page = move |project: &Self| {
            let key = filter.ticket.as_ref().map(|key| key.parse()).transpose()?;
            let (board, metrics) =
                (project.board(key.as_ref())?, audit_log(&project.repo).measure(&filter)?);
            let context = context! {
                project => project.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
                checkout => project.path().to_string_lossy().into_owned(),
                made => Timestamp::now().to_string(),
                style => template!("report.css"),
                rows => value(&board.tickets),
                timelines => value(&metrics.timelines),
                ..value(&metrics)
            };
            Ok(secret::redact_certain(&render(template!("report.html"), context)).into_owned())
        };
        self.unrecorded().blocking(page).await
    }
}
