//! `history` and `metrics`: what the audit log holds.

use jiff::Timestamp;
use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::{Filter, Log, Metrics, Summary};
use serde::Serialize;

use crate::error::Error;
use crate::runtime::audit;
use crate::runtime::workspace::Workspace;

/// Which events [`Project::history`](crate::Project::history) counts. The default is all of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HistoryQuery {
    /// Only this ticket's.
    pub ticket: Option<String>,
    /// Only those of the conversations whose ids start like this.
    pub conversation: Option<String>,
    /// Only those of this kind or name, such as `git` or `plan`.
    pub kind: Option<String>,
    /// Only those from this day (in UTC) or time on.
    pub since: Option<String>,
    /// Only those up to this time, or to the end of this day.
    pub until: Option<String>,
    /// Only those that failed.
    pub failed: bool,
    /// How many of the latest to list.
    pub limit: Option<usize>,
}

/// What was done: totals, and the latest events.
#[derive(Debug, Serialize)]
pub struct History(Summary);

/// What each ticket and conversation has cost.
#[derive(Debug, Serialize)]
pub struct MetricsReport(Metrics);

displayed_by!(History, "history.txt");
displayed_by!(MetricsReport, "metrics.txt");

impl HistoryQuery {
    pub(super) fn filter(self) -> Result<Filter, Error> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let ticket = given(self.ticket).map(|key| key.parse::<TicketKey>()).transpose()?;
        let mut filter = Filter::default();
        filter.ticket = ticket.map(|key| key.to_string());
        filter.conversation = given(self.conversation);
        filter.kind = given(self.kind);
        filter.since = given(self.since).map(|it| time(it, "00:00")).transpose()?;
        filter.until = given(self.until).map(|it| time(it, "23:59:59.999999999")).transpose()?;
        filter.failed = self.failed;
        filter.limit = self.limit;
        Ok(filter)
    }
}

/// What the audit log holds.
pub(crate) async fn history(workspace: &Workspace, query: HistoryQuery) -> Result<History, Error> {
    let filter = query.filter()?;
    workspace
        .blocking(move |workspace| {
            Ok(History(Log::at(audit::log_file(&workspace.repo)).summarize(&filter)?))
        })
        .await
}

/// What the audit log holds, added up for each ticket and conversation.
pub(crate) async fn metrics(
    workspace: &Workspace,
    query: HistoryQuery,
) -> Result<MetricsReport, Error> {
    let filter = query.filter()?;
    workspace
        .blocking(move |workspace| {
            Ok(MetricsReport(Log::at(audit::log_file(&workspace.repo)).measure(&filter)?))
        })
        .await
}

/// Reads a time. If `text` is only a day, the time is `of_day` on that day, in UTC.
fn time(text: String, of_day: &str) -> Result<Timestamp, Error> {
    text.parse().or_else(|_| format!("{text}T{of_day}Z").parse()).map_err(|_| Error::Time(text))
}
