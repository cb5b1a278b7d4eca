//! Reading the audit log.

use jiff::Timestamp;
use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::{Filter, Summary};
use serde::Serialize;

use crate::project::audit_log;
use crate::{Error, Project};

/// Which events [`Project::history`] counts. The default is all of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HistoryQuery {
    /// Only this ticket's.
    pub ticket: Option<String>,
    /// Only those of this kind or name, such as `git` or `plan`.
    pub kind: Option<String>,
    /// Only those from this day (in UTC) or time on.
    pub since: Option<String>,
    /// Only those that failed.
    pub failed: bool,
    /// How many of the latest to list.
    pub limit: Option<usize>,
}

/// What was done: totals, and the latest events.
#[derive(Debug, Serialize)]
pub struct History(Summary);

displayed_by!(History, "history.txt");

impl Project {
    /// What the audit log holds.
    pub async fn history(&self, query: HistoryQuery) -> Result<History, Error> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let ticket = given(query.ticket).map(|key| key.parse::<TicketKey>()).transpose()?;
        let mut filter = Filter::default();
        filter.ticket = ticket.map(|key| key.to_string());
        filter.kind = given(query.kind);
        filter.since = given(query.since).map(time).transpose()?;
        filter.failed = query.failed;
        filter.limit = query.limit;
        self.blocking(move |project| Ok(History(audit_log(&project.repo).summarize(&filter)?)))
            .await
    }
}

fn time(text: String) -> Result<Timestamp, Error> {
    text.parse().or_else(|_| format!("{text}T00:00Z").parse()).map_err(|_| Error::Time(text))
}
