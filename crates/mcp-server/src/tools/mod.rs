//! The tools, one group to a file. Their doc comments are what a model reads, so each is short.

mod agents;
mod arguments;
mod audit;
mod commands;
mod context;
mod downstream;
mod matrix;
mod rules;
mod tickets;
mod verify;

use std::sync::{Arc, LazyLock};

use pitcrew_cli::ToolSet;
use pitcrew_crew::Roster;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::Tool;
use serde_json::Value;

pub(crate) use self::arguments::conform;
pub(crate) use self::matrix::{WhichLoop, wants_json};
use crate::server::Server;

/// Enough for a whole ticket.
const CORE: &[&str] = &[
    "do",
    "get_context",
    "run_command",
    "discard_files",
    "matrix_check",
    "matrix_repair",
    "matrix_commit",
    "matrix_publish",
];

/// What they take for Matrix Builder's clients alone. The core set does not list these.
const FOR_MATRIX_BUILDER: &[&str] = &[
    "batch_id",
    "build_id",
    "changed_files",
    "coder",
    "files_changed",
    "matrix_commit_id",
    "model",
    "provider",
    "result_json_path",
    "summary",
    "validation_id",
];

pub(crate) static ROUTER: LazyLock<ToolRouter<Server>> = LazyLock::new(|| {
    Server::ticket_tools()
        + Server::verify_tools()
        + Server::rule_tools()
        + Server::command_tools()
        + Server::context_tools()
        + Server::matrix_tools()
        + Server::agent_tools()
        + Server::audit_tools()
        + Server::downstream_tools()
});

pub(crate) fn list(set: ToolSet, roster: &Roster) -> Vec<Tool> {
    let built_in = ROUTER.list_all().into_iter();
    match set {
        ToolSet::Core => built_in
            .filter(|tool| CORE.contains(&&*tool.name))
            .map(|tool| plain(tool, FOR_MATRIX_BUILDER))
            .collect(),
        _ => built_in
            .map(|tool| plain(tool, &[]))
            .chain(roster.agents().filter(|_| set == ToolSet::All).map(agents::tool_of))
            .collect(),
    }
}

pub(crate) fn names() -> Vec<String> {
    ROUTER.list_all().into_iter().map(|tool| tool.name.into_owned()).collect()
}

/// The tool with one `type` for each argument. Some models' APIs refuse a list of types, and the
/// rest of what is dropped here costs context and says nothing.
fn plain(mut tool: Tool, unlisted: &[&str]) -> Tool {
    let schema = Arc::make_mut(&mut tool.input_schema);
    schema.remove("$schema");
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|name, _| !unlisted.contains(&name.as_str()));
        for property in properties.values_mut().filter_map(Value::as_object_mut) {
            property.retain(|key, _| !matches!(key.as_str(), "default" | "format" | "minimum"));
            if let Some(first) = property.get("type").and_then(|types| types.get(0)).cloned() {
                property.insert("type".to_owned(), first);
            }
        }
    }
    tool
}
