//! Lists and calls the tools of the user's other MCP servers.

use std::fmt;
use std::path::PathBuf;

use minijinja::{Value as Filled, context};
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{budget, secret, template};
use pitcrew_downstream::pool::{self, StepReport, Tool, ToolCall};
use pitcrew_downstream::{Error as DownstreamError, ToolPool};
use pitcrew_sandbox::Repo;
use pitcrew_storage::write_atomic;
use serde::Serialize;
use serde_json::{Value, json};

use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::logs;
use crate::runtime::services::Services;
use crate::runtime::workspace::Workspace;

/// What a reply has left for results, beside their headings.
const ROOM_CHARS: usize = 7000;
const HEADING_CHARS: usize = 60;
const DEFAULT_AT_ONCE: usize = 4;

/// The configured servers, one's tools, or one tool in full.
#[derive(Debug, Serialize)]
pub struct ToolListing {
    servers: Vec<String>,
    server: Option<String>,
    tools: Vec<Tool>,
    /// The JSON Schema of the arguments of the one tool that was asked about.
    schema: Option<String>,
}

impl fmt::Display for ToolListing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let presets = Filled::from_iter(pool::preset_names());
        f.write_str(
            render(template!("tool_listing.txt"), context! { presets, ..value(self) }).trim(),
        )
    }
}

/// What each call came to.
#[derive(Debug, Serialize)]
pub struct ToolResults {
    steps: Vec<Value>,
    /// The file that holds them whole, if they are too long for a reply.
    whole: Option<PathBuf>,
}

/// The tools of `server`. With no `server` it gives the servers' names, and starts none of them.
pub(crate) async fn tools(
    workspace: &Workspace,
    backends: &Backends,
    server: Option<String>,
    tool: Option<String>,
) -> Result<ToolListing, Error> {
    let servers = Services::of(workspace, backends)?.servers;
    let mut tools = match &server {
        Some(server) => servers.tools(server).await?,
        None => Vec::new(),
    };
    let wanted = tools.iter().position(|it| Some(&it.name) == tool.as_ref());
    let schema = wanted.map(|at| {
        tools = vec![tools.swap_remove(at)];
        tools[0].arguments.to_string()
    });
    Ok(ToolListing { servers: servers.names(), server, tools, schema })
}

/// Calls one tool. One that may write needs `post`, or the user's standing approval.
pub(crate) async fn call(
    workspace: &Workspace,
    backends: &Backends,
    server: &str,
    tool: &str,
    arguments: Value,
    post: bool,
) -> Result<ToolResults, Error> {
    let servers = Services::of(workspace, backends)?.servers;
    let mut reply = servers.call(&ToolCall::new(server, tool, arguments).may_write(post)).await?;
    for (kind, image) in &reply.images {
        let extension =
            ["jpeg", "gif", "webp"].into_iter().find(|it| kind.ends_with(it)).unwrap_or("png");
        let path = logs::new_reply_file(&workspace.repo).with_extension(extension);
        write_atomic(&path, image)?;
        reply.text += &format!("\nAn image is in {}", path.display());
    }
    let results = results(
        &workspace.repo,
        vec![
            json!({"id": tool, "status": if reply.is_error { "failed" } else { "ok" }, "text": reply.text}),
        ],
    )?;
    if reply.is_error { Err(Error::ToolFailed(results.to_string())) } else { Ok(results) }
}

/// Runs `steps`, which are objects with a `server` and a `tool`, at most `at_once` at a time.
pub(crate) async fn pipeline(
    workspace: &Workspace,
    backends: &Backends,
    steps: Vec<Value>,
    at_once: Option<usize>,
    post: bool,
) -> Result<ToolResults, Error> {
    let steps = serde_path_to_error::deserialize(Value::from(steps))
        .map_err(|cause| DownstreamError::Pipeline(format!("in `steps`, {cause}")))?;
    let servers = Services::of(workspace, backends)?.servers;
    let reports: Vec<StepReport> =
        pool::pipeline(&servers, steps, at_once.unwrap_or(DEFAULT_AT_ONCE), post).await?;
    results(&workspace.repo, reports.iter().map(|report| json!(report)).collect())
}

fn results(repo: &Repo, steps: Vec<Value>) -> Result<ToolResults, Error> {
    let length: usize = steps.iter().map(|step| text(step).len() + HEADING_CHARS).sum();
    let whole = (length > ROOM_CHARS).then(|| logs::new_reply_file(repo));
    if let Some(path) = &whole {
        let all: String =
            steps.iter().map(|step| format!("==> {}\n{}\n", step["id"], text(step))).collect();
        write_atomic(path, &*secret::redact(&all))?;
    }
    Ok(ToolResults { steps, whole })
}

impl fmt::Display for ToolResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.steps.iter().map(|step| secret::redact(text(step))).collect();
        let wants: Vec<usize> = texts.iter().map(|text| text.len()).collect();
        let shares = budget::share(&wants, ROOM_CHARS.saturating_sub(HEADING_CHARS * wants.len()));
        let steps = self.steps.iter().zip(texts).zip(shares).map(|((step, text), share)| {
            context! { text => &*pitcrew_agent_core::text::clip(&text, share), ..value(step) }
        });
        f.write_str(&render(
            template!("results.txt"),
            context! { steps => Filled::from_iter(steps), ..value(self) },
        ))
    }
}

fn text(step: &Value) -> &str {
    step["text"].as_str().unwrap_or_default()
}
