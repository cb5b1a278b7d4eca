//! `report`: one HTML page with the evidence for every ticket, and then what the work has cost.

use std::collections::BTreeMap;

use jiff::Timestamp;
use minijinja::context;
use pitcrew_agent_core::template;
use pitcrew_agent_core::template::{render, value};
use pitcrew_audit::Log;
use pitcrew_matrix_loop::Explained;
use pitcrew_sandbox::Snapshots;

use crate::error::Error;
use crate::runtime::workspace::Workspace;
use crate::runtime::{audit, evidence_page};
use crate::usecases::history::HistoryQuery;
use crate::usecases::status::{self, StatusReport};

/// The page for the tickets and the events that pass `query`.
pub(crate) async fn page(workspace: &Workspace, query: HistoryQuery) -> Result<String, Error> {
    let filter = query.filter()?;
    let page = move |workspace: &Workspace| {
        let key = filter.ticket.as_ref().map(|key| key.parse()).transpose()?;
        let status = status::of_tickets(workspace, key.as_ref())?;
        let metrics = Log::at(audit::log_file(&workspace.repo)).measure(&filter)?;
        let project = workspace.name();
        let context = context! {
            project => &project,
            checkout => workspace.path().to_string_lossy().into_owned(),
            made => Timestamp::now().to_string(),
            rows => value(&status.tickets),
            changes => value(&changes(workspace, &status)?),
            timelines => value(&metrics.timelines),
            ..value(&metrics)
        };
        Ok(evidence_page::whole(&project, &render(template!("page/report.html"), context)))
    };
    workspace.unrecorded().blocking(page).await
}

/// The HTML for the last check of each ticket that has one, by the ticket's key.
fn changes(
    workspace: &Workspace,
    status: &StatusReport,
) -> Result<BTreeMap<String, String>, Error> {
    let trees = Snapshots::new(workspace.git(), workspace.repo.here().clone())?;
    let mut changes = BTreeMap::new();
    // The row of a ticket whose state cannot be read says why.
    for row in status.tickets.iter().filter(|row| row.stage != "broken") {
        let explained = Explained::last_check(&workspace.ticket_dir(&row.ticket.parse()?), &trees)?;
        changes.extend(explained.map(|it| (row.ticket.clone(), evidence_page::of_change(&it))));
    }
    Ok(changes)
}
