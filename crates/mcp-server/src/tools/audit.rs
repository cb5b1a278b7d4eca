use std::path::PathBuf;

use pitcrew_crew::HistoryQuery;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Selection {
    ticket: Option<String>,
    conversation: Option<String>,
    /// Such as 2026-03-01 or 2026-03-01T09:30:00Z
    since: Option<String>,
    until: Option<String>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Parse {
    #[serde(flatten)]
    selection: Selection,
    /// A kind or name of event, such as git or plan
    kind: Option<String>,
    /// Only failures
    failed: Option<bool>,
    /// How many of the latest to list (20)
    limit: Option<usize>,
}

impl Selection {
    fn split(self) -> (Option<PathBuf>, HistoryQuery) {
        let mut query = HistoryQuery::default();
        query.ticket = self.ticket;
        query.conversation = self.conversation;
        query.since = self.since;
        query.until = self.until;
        (self.project_path, query)
    }
}

#[tool_router(router = audit_tools, vis = "pub(super)")]
impl Server {
    /// Show what pitcrew did: totals of time and tokens, and the latest events.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn parse_audit_log(&self, Parameters(call): Parameters<Parse>) -> Reply {
        let (project, mut query) = call.selection.split();
        query.kind = call.kind;
        query.failed = call.failed == Some(true);
        query.limit = call.limit;
        let rest = "The log named above has every event.";
        self.on(project, rest, |project| async move { project.history(query).await }).await
    }

    /// Show context sent and saved, time, repairs, refusals and cost, per ticket and conversation.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn generate_task_metrics_report(&self, Parameters(call): Parameters<Selection>) -> Reply {
        let ((project, query), rest) = (call.split(), "`pitcrew audit --metrics` has it all.");
        self.on(project, rest, |project| async move { project.metrics(query).await }).await
    }
}
