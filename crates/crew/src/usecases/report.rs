//! `report`: one HTML page about all the work, which needs no network and runs no script.

use jiff::Timestamp;
use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template};
use pitcrew_audit::Log;

use crate::error::Error;
use crate::runtime::audit;
use crate::runtime::workspace::Workspace;
use crate::usecases::history::HistoryQuery;
use crate::usecases::status;

/// The page for the tickets and the events that pass `query`.
pub(crate) async fn page(workspace: &Workspace, query: HistoryQuery) -> Result<String, Error> {
    let filter = query.filter()?;
    let page = move |workspace: &Workspace| {
        let key = filter.ticket.as_ref().map(|key| key.parse()).transpose()?;
        let status = status::of_tickets(workspace, key.as_ref())?;
        let metrics = Log::at(audit::log_file(&workspace.repo)).measure(&filter)?;
        let context = context! {
            project => workspace.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            checkout => workspace.path().to_string_lossy().into_owned(),
            made => Timestamp::now().to_string(),
            style => template!("report.css"),
            rows => value(&status.tickets),
            timelines => value(&metrics.timelines),
            ..value(&metrics)
        };
        Ok(secret::redact_certain(&render(template!("report.html"), context)).into_owned())
    };
    workspace.unrecorded().blocking(page).await
}
