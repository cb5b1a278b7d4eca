use std::path::PathBuf;

use pitcrew_crew::HistoryQuery;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Parse {
    ticket: Option<String>,
    /// A kind or name of event, such as git or plan
    kind: Option<String>,
    /// Such as 2026-03-01 or 2026-03-01T09:30:00Z
    since: Option<String>,
    /// Only failures
    failed: Option<bool>,
    /// How many of the latest to list (20)
    limit: Option<usize>,
    project_path: Option<PathBuf>,
}

#[tool_router(router = audit_tools, vis = "pub(super)")]
impl Server {
    /// Show what pitcrew did: totals of time and tokens, and the latest events.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn parse_audit_log(&self, Parameters(call): Parameters<Parse>) -> Reply {
        let mut query = HistoryQuery::default();
        query.ticket = call.ticket;
        query.kind = call.kind;
        query.since = call.since;
        query.failed = call.failed == Some(true);
        query.limit = call.limit;
        let rest = "The log named above has every event.";
        self.on(call.project_path, rest, |project| async move { project.history(query).await })
            .await
    }
}
