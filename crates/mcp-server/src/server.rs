//! MCP over stdio, and the manners that every tool shares.

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use pitcrew_cli::fail;
use pitcrew_crew::{Crew, Error, Matrix, Project, Runs, bounded, bounded_json};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Serialize;
use serde_json::json;

use crate::{input, progress, tools};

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
    let code = match (Server { crew: crew.clone(), runs: Arc::default() })
        .serve((input::checked(), tokio::io::stdout()))
        .await
    {
        Ok(service) => service.waiting().await.map_or_else(fail, |_| ExitCode::SUCCESS),
        Err(ServerInitializeError::ConnectionClosed(_)) => ExitCode::SUCCESS,
        Err(error) => fail(error),
    };
    crew.shut_down().await;
    code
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

    /// Takes a step of the build loop, whose replies are JSON objects.
    pub(crate) async fn in_loop<T: Serialize>(
        &self,
        tools::Place { ticket, project_path }: tools::Place,
        step: impl AsyncFnOnce(Matrix) -> Result<T, Error>,
    ) -> Reply {
        let result =
            async { step(self.crew.matrix(project_path.as_deref(), ticket.as_deref())?).await }
                .await;
        result.map(|it| bounded_json(&it)).map_err(|error| notice("error", error))
    }
}

/// A message in the form of Matrix Builder's.
fn notice(status: &str, message: impl Display) -> String {
    bounded_json(&json!({"status": status, "message": bounded(&message.to_string(), "")}))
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
        let wants_json = request.name.starts_with("matrix_");
        if let Err(error) = tools::conform(&mut request) {
            let text = if wants_json { notice("error", error) } else { refusal(error) };
            return Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into());
        }
        let call = json!([request.name, request.arguments]).to_string();
        let (server, own) = (self.clone(), context.clone());
        let work =
            async move { tools::ROUTER.call(ToolCallContext::new(&server, request, own)).await };
        let joined = tokio::select! {
            joined = self.runs.join(&call, work) => joined,
            never = progress::report(&context) => never,
            () = context.ct.cancelled() => Err(Error::Interrupted),
        };
        let running = || {
            let text = if wants_json { notice("running", RUNNING) } else { RUNNING.to_owned() };
            Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into())
        };
        joined
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
            .unwrap_or_else(running)
    }
}
