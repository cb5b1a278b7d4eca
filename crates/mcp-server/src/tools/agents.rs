//! The agents that users define in Markdown: each as a tool, and all behind two.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use pitcrew_crew::{Agent, AgentListing, AgentRequest, bounded};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::server::{Reply, Server, Transport, failure};

pub(crate) const RUN_AGENT: &str = "run_agent";
/// Editors cut a longer one, and a set of hundreds would fill the context.
const MAX_DESCRIPTION_CHARS: usize = 1024;

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Words of a name or description
    query: Option<String>,
    #[serde(rename = "project_path")]
    _project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct RunAgent {
    agent: String,
    prompt: String,
    /// Work in its sandbox
    ticket: Option<String>,
    project_path: Option<PathBuf>,
}

/// A call of it is one of `run_agent`.
pub(super) fn tool_of(agent: &Agent) -> Tool {
    static SCHEMA: LazyLock<Arc<JsonObject>> = LazyLock::new(|| {
        let text = json!({"type": "string"});
        let properties = json!({"prompt": {"type": "string", "minLength": 1, "maxLength": 10_000}, "ticket": text, "project_path": text});
        Arc::new(rmcp::model::object(
            json!({"type": "object", "properties": properties, "required": ["prompt"]}),
        ))
    });
    let description: String = agent.description.chars().take(MAX_DESCRIPTION_CHARS).collect();
    let mut tool = Tool::new(agent.name.clone(), description, Arc::clone(&SCHEMA));
    tool.annotations = Some(ToolAnnotations::new().destructive(agent.mode.may_write()));
    tool
}

#[tool_router(router = agent_tools, vis = "pub(super)")]
impl Server {
    /// List the user's specialist agents.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_agents(&self, Parameters(call): Parameters<List>) -> Reply {
        let listing = AgentListing::of(&self.roster, call.query.as_deref().unwrap_or_default());
        Ok(bounded(&listing.to_string(), "Narrow it with `query`."))
    }

    /// Give one of them a prompt, and get its answer.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = true,
        idempotent_hint = false,
        open_world_hint = true
    ))]
    async fn run_agent(&self, Parameters(call): Parameters<RunAgent>) -> CallToolResult {
        let Some(agent) = self.roster.get(&call.agent) else {
            return failure(format_args!(
                "there is no agent {:?}. `list_agents` lists them.",
                call.agent
            ));
        };
        let mut request = AgentRequest::default();
        request.prompt = call.prompt;
        request.ticket = call.ticket;
        request.project = call.project_path;
        match self.crew.run_agent(agent, request, Arc::clone(&self.progress)).await {
            Ok(answered) => {
                let blocks =
                    [answered.text(self.transport == Transport::Rest), answered.to_string()]
                        .map(ContentBlock::text)
                        .into();
                if answered.is_error() {
                    CallToolResult::error(blocks)
                } else {
                    CallToolResult::success(blocks)
                }
            }
            Err(error) => failure(error),
        }
    }
}
