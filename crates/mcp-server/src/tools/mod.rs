//! The tools, one group to a file. Their doc comments are what a model reads, so each is short.

mod arguments;
mod audit;
mod commands;
mod context;
mod downstream;
mod matrix;
mod rules;
mod tickets;

use std::sync::{Arc, LazyLock};

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::Tool;
use serde_json::Value;

pub(crate) use self::arguments::conform;
pub(crate) use self::matrix::Place;
use crate::server::Server;

pub(crate) static ROUTER: LazyLock<ToolRouter<Server>> = LazyLock::new(|| {
    Server::ticket_tools()
        + Server::rule_tools()
        + Server::command_tools()
        + Server::context_tools()
        + Server::matrix_tools()
        + Server::audit_tools()
        + Server::downstream_tools()
});

pub(crate) fn list() -> Vec<Tool> {
    ROUTER.list_all().into_iter().map(plain).collect()
}

/// The tool with one `type` for each argument. Some models' APIs refuse a list of types, and the
/// rest of what is dropped here costs context and says nothing.
fn plain(mut tool: Tool) -> Tool {
    let schema = Arc::make_mut(&mut tool.input_schema);
    schema.remove("$schema");
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in
        properties.into_iter().flat_map(|it| it.values_mut()).filter_map(Value::as_object_mut)
    {
        property.retain(|key, _| !matches!(key.as_str(), "default" | "format"));
        if let Some(first) = property.get("type").and_then(|types| types.get(0)).cloned() {
            property.insert("type".to_owned(), first);
        }
    }
    tool
}
