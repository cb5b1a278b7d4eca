use std::path::PathBuf;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::server::{Reply, Server};

type Object = Map<String, Value>;

#[derive(Deserialize, JsonSchema)]
struct List {
    server: Option<String>,
    tool: Option<String>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct CallTool {
    server: String,
    tool: String,
    arguments: Option<Object>,
    /// The user agrees to a write
    post: Option<bool>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Pipeline {
    /// Each {id, server, tool, arguments, after}. "${steps.ID.a.0}" in an argument is that step's result
    steps: Vec<Object>,
    concurrency: Option<usize>,
    post: Option<bool>,
    project_path: Option<PathBuf>,
}

#[tool_router(router = downstream_tools, vis = "pub(super)")]
impl Server {
    /// List the user's other MCP servers, one's tools, or one tool's arguments.
    #[tool(annotations(read_only_hint = true, open_world_hint = true))]
    async fn downstream_list_tools(&self, Parameters(call): Parameters<List>) -> Reply {
        let work = |project: pitcrew_crew::Project| async move {
            project.downstream_tools(call.server, call.tool).await
        };
        self.on(call.project_path, "Name one `tool`.", work).await
    }

    /// Call a tool of another MCP server.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = true,
        idempotent_hint = false,
        open_world_hint = true
    ))]
    async fn downstream_call(&self, Parameters(call): Parameters<CallTool>) -> Reply {
        let CallTool { server, tool, arguments, post, project_path } = call;
        self.on(project_path, "", |project| async move {
            project
                .downstream_call(
                    &server,
                    &tool,
                    arguments.unwrap_or_default().into(),
                    post == Some(true),
                )
                .await
        })
        .await
    }

    /// Call several of those tools at once. Each step is reported on its own.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = true,
        idempotent_hint = false,
        open_world_hint = true
    ))]
    async fn execute_parallel_pipeline(&self, Parameters(call): Parameters<Pipeline>) -> Reply {
        let Pipeline { steps, concurrency, post, project_path } = call;
        let steps = steps.into_iter().map(Value::Object).collect();
        self.on(project_path, "", |project| async move {
            project.pipeline(steps, concurrency, post == Some(true)).await
        })
        .await
    }
}
