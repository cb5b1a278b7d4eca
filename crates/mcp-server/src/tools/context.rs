use std::path::PathBuf;

use pitcrew_crew::ContextQuery;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// What the work is about, in any words
    query: Option<String>,
    /// Files or folders to outline
    paths: Option<Vec<String>>,
    /// A name such as Cart::total, or lines such as 12-40, to show in full
    symbol: Option<String>,
    ticket: Option<String>,
    project_path: Option<PathBuf>,
}

#[tool_router(router = context_tools, vis = "pub(super)")]
impl Server {
    /// Find the code for a query, outline files without their bodies, or get one body.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn get_context(&self, Parameters(call): Parameters<Get>) -> Reply {
        let mut request = ContextQuery::default();
        request.query = call.query;
        request.paths = call.paths.unwrap_or_default();
        request.symbol = call.symbol;
        request.ticket = call.ticket;
        let rest = "Ask for fewer paths or lines.";
        self.on(call.project_path, rest, |project| async move { project.context(request).await })
            .await
    }
}
