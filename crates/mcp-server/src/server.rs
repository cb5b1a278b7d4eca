//! The manners that every tool shares.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use pitcrew_cli::{Serve, ToolSet};
use pitcrew_crew::{
    CallsInFlight, Crew, Error, Matrix, MessageLog, Progress, Project, Roster, ServedProjects,
    bounded, bounded_json,
};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Serialize;
use serde_json::json;

use crate::{progress, prompts, tools};

const INSTRUCTIONS: &str = "When the user says \"do PROJ-142\", call `do` with that ticket and follow \
    the last line of its reply. When the user corrects how you work, call `capture_behavior_feedback`.";
const COME_BACK: &str = "Next: make the same call again. It joins this run, and nothing \
    is done twice.";

/// A tool's text, or that of its error.
pub(crate) type Reply = Result<String, String>;
type Answer = Result<CallToolResponse, ErrorData>;

#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) crew: Crew,
    pub(crate) roster: Arc<Roster>,
    pub(crate) transport: Transport,
    /// That of the call in hand.
    pub(crate) progress: Progress,
    tools: ToolSet,
    /// On stdio the client is the user's own, and may name any project.
    served: Option<ServedProjects>,
    log: Option<MessageLog>,
    runs: Arc<CallsInFlight<Answer>>,
    news: progress::News,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transport {
    Stdio,
    Http,
    /// Its callers are programs, which wait for the answer and take all of it.
    Rest,
}

impl Server {
    pub(crate) fn new(crew: &Crew, options: &Serve) -> Result<Self, Error> {
        let roster = crew.roster(options.agents_dir.as_deref())?;
        // `list_agents` tells of them too.
        let _ =
            roster.left_out().iter().try_for_each(|file| writeln!(io::stderr(), "warning: {file}"));
        Ok(Self {
            crew: crew.clone().in_session(),
            roster: roster.into(),
            transport: Transport::Stdio,
            progress: Arc::new(|_| {}),
            tools: options.tools,
            served: None,
            log: options.log_dir.as_ref().map(|folder| crew.message_log(folder)).transpose()?,
            runs: Arc::default(),
            news: progress::News::default(),
        })
    }

    pub(crate) fn over(&self, transport: Transport, served: ServedProjects) -> Self {
        Self { transport, served: Some(served), ..self.clone() }
    }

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

    /// Does `work` on a project, and gives its result as a JSON object.
    pub(crate) async fn on_as_json<T: Serialize>(
        &self,
        project: Option<PathBuf>,
        work: impl AsyncFnOnce(Project) -> Result<T, Error>,
    ) -> Reply {
        let result = async { work(self.crew.open(project.as_deref())?).await }.await;
        result.map(|it| bounded_json(&it)).map_err(refusal)
    }

    /// Does `work` on the project of the loop there, which may be a folder with no git.
    pub(crate) async fn on_settled<T: Display>(
        &self,
        project: Option<PathBuf>,
        rest: &str,
        work: impl AsyncFnOnce(Project) -> Result<T, Error>,
    ) -> Reply {
        let result =
            async { work(self.crew.open_project_of_loop(project.as_deref())?).await }.await;
        result.map(|it| bounded(&it.to_string(), rest)).map_err(refusal)
    }

    /// Takes a step of the build loop, whose replies are JSON objects.
    pub(crate) async fn in_loop<T: Serialize>(
        &self,
        tools::WhichLoop { ticket, project_path }: tools::WhichLoop,
        step: impl AsyncFnOnce(Matrix) -> Result<T, Error>,
    ) -> Reply {
        let result =
            async { step(self.crew.matrix(project_path.as_deref(), ticket.as_deref())?).await }
                .await;
        result.map(|it| bounded_json(&it)).map_err(|error| notice("error", error))
    }

    /// Takes a step of the build loop, for a caller that has asked for text.
    pub(crate) async fn in_loop_as_text(
        &self,
        tools::WhichLoop { ticket, project_path }: tools::WhichLoop,
        step: impl AsyncFnOnce(Matrix) -> Result<String, Error>,
    ) -> Reply {
        let matrix = self.crew.matrix(project_path.as_deref(), ticket.as_deref());
        let text = step(matrix.map_err(refusal)?).await.map_err(refusal)?;
        Ok(bounded(&text, "`pitcrew check KEY` prints it all."))
    }

    async fn answer(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Answer {
        let wants_json = tools::wants_json(&request) && self.roster.get(&request.name).is_none();
        if let Err(error) =
            tools::conform(&mut request, &self.roster).and_then(|()| self.admit(&request))
        {
            let text = if wants_json { notice("error", error) } else { refusal(error) };
            if self.transport == Transport::Rest {
                return Err(ErrorData::invalid_params(text, None));
            }
            return Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into());
        }
        let mut call = json!([request.name, request.arguments]);
        // The same arguments in another order are the same call.
        call.sort_all_objects();
        let call = call.to_string();
        let (progress, lines) = self.news.of(&call);
        let server = Self { progress, ..self.clone() };
        let own = context.clone();
        let work =
            async move { tools::ROUTER.call(ToolCallContext::new(&server, request, own)).await };
        let work = async {
            if self.transport == Transport::Rest {
                Ok(Some(work.await))
            } else {
                self.runs.join(&call, work).await
            }
        };
        let joined = tokio::select! {
            joined = work => joined,
            never = progress::report(&context, lines) => never,
            () = context.ct.cancelled() => Err(Error::Interrupted),
        };
        let running = || {
            let activity = pitcrew_crew::activity().map(|it| format!(" Now: {it}."));
            let text = format!("Still running.{}\n\n{COME_BACK}", activity.unwrap_or_default());
            let text = if wants_json { notice("running", text) } else { text };
            Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into())
        };
        joined
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
            .unwrap_or_else(running)
    }

    fn admit(&self, request: &CallToolRequestParams) -> Result<(), String> {
        let named = request.arguments.as_ref().and_then(|it| it.get("project_path")?.as_str());
        self.served.as_ref().zip(named).map_or(Ok(()), |(served, path)| {
            served.admit(path.as_ref()).map_err(|it| it.to_string())
        })
    }

    fn record(
        &self,
        method: &str,
        request: &impl Serialize,
        reply: impl FnOnce() -> serde_json::Value,
    ) {
        if let Some(log) = &self.log {
            log.record(
                &format!("{:?}", self.transport).to_lowercase(),
                method,
                json!(request),
                reply(),
            );
        }
    }
}

/// A message in the form of Matrix Builder's.
fn notice(status: &str, message: impl Display) -> String {
    bounded_json(&json!({"status": status, "message": bounded(&message.to_string(), "")}))
}

fn refusal(error: impl Display) -> String {
    bounded(&format!("Error: {error}"), "")
}

pub(crate) fn failure(error: impl Display) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(refusal(error))])
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().enable_tools().build())
            .with_server_info(Implementation::new("pitcrew", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.tools == ToolSet::Core {
                INSTRUCTIONS.split_inclusive('.').next().unwrap_or_default()
            } else {
                INSTRUCTIONS
            })
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::list(self.tools, &self.roster);
        self.record("tools/list", &request, || tools.iter().map(|tool| &*tool.name).collect());
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Answer {
        let asked = self.log.as_ref().map(|_| request.clone());
        let answer = self.answer(request, context).await;
        self.record("tools/call", &asked, || match &answer {
            Ok(CallToolResponse::Complete(result)) => json!(result),
            other => json!({"error": other.as_ref().err()}),
        });
        answer
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&request).map(GetPromptResponse::from)
    }
}
