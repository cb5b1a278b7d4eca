//! MCP over stdio, and the manners that every tool shares.

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use pitcrew_cli::fail;
use pitcrew_crew::{Crew, Error, Project, Runs, bounded};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::{progress, tools};

const INSTRUCTIONS: &str = "When the user says \"do PROJ-142\", call `do` with that ticket and follow \
    the last line of its reply. When the user corrects how you work, call `capture_behavior_feedback`.";
const RUNNING: &str = "Still running.\n\nNext: make the same call again. It joins this run, and nothing \
    is done twice.";

/// A tool's text, or that of its error.
pub(crate) type Reply = Result<String, String>;

#[derive(Clone)]
pub(crate) struct Server {
    crew: Crew,
    runs: Arc<Runs<Result<CallToolResponse, ErrorData>>>,
}

pub(crate) async fn serve(crew: Crew) -> ExitCode {
    match (Server { crew, runs: Arc::default() }).serve(rmcp::transport::stdio()).await {
        Ok(service) => service.waiting().await.map_or_else(fail, |_| ExitCode::SUCCESS),
        Err(ServerInitializeError::ConnectionClosed(_)) => ExitCode::SUCCESS,
        Err(error) => fail(error),
    }
}

impl Server {
    /// Does `work` on a project. `rest` says how to get what a long reply leaves out.
    pub(crate) async fn on<T: Display, F: Future<Output = Result<T, Error>>>(
        &self,
        project: Option<PathBuf>,
        rest: &str,
        work: impl FnOnce(Project) -> F,
    ) -> Reply {
        let result = async { work(self.crew.open(project.as_deref())?).await }.await;
        result.map(|it| bounded(&it.to_string(), rest)).map_err(refusal)
    }
}

fn refusal(error: impl Display) -> String {
    bounded(&format!("Error: {error}"), "")
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pitcrew", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Err(error) = tools::conform(&mut request) {
            return Ok(CallToolResult::error(vec![ContentBlock::text(refusal(error))]).into());
        }
        let call = serde_json::json!([request.name, request.arguments]).to_string();
        let (server, own) = (self.clone(), context.clone());
        let work =
            async move { tools::ROUTER.call(ToolCallContext::new(&server, request, own)).await };
        let joined = tokio::select! {
            joined = self.runs.join(&call, work) => joined,
            never = progress::report(&context) => never,
            () = context.ct.cancelled() => Err(Error::Interrupted),
        };
        let running = || Ok(CallToolResult::success(vec![ContentBlock::text(RUNNING)]).into());
        joined
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
            .unwrap_or_else(running)
    }
}
