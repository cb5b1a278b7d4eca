//! An MCP handler with one tool for each way in which a call can end.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tokio::sync::Notify;

#[derive(Clone, Default)]
pub(crate) struct Handler {
    /// Is notified when the tool `wait` starts.
    pub(crate) started: Arc<Notify>,
    /// Is notified when the call of `wait` is cancelled.
    pub(crate) cancelled: Arc<Notify>,
}

impl ServerHandler for Handler {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = json!({"type": "object", "required": ["text"]});
        let echo = json!({"name": "echo", "description": "Repeats.", "inputSchema": schema});
        Ok(serde_json::from_value(json!({"tools": [echo]})).unwrap())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = json!(request.arguments);
        let (is_error, text) = match (&*request.name, arguments["text"].as_str()) {
            ("echo", Some(text)) => (false, text),
            ("echo", None) => (true, "failed to deserialize parameters: missing field `text`"),
            ("fail", _) => (true, "It went wrong."),
            ("reject", _) => return Err(ErrorData::invalid_params("Too short.", None)),
            ("crash", _) => return Err(ErrorData::internal_error("It broke.", None)),
            ("wait", _) => {
                self.started.notify_one();
                context.ct.cancelled().await;
                self.cancelled.notify_one();
                (true, "Cancelled.")
            }
            _ => return Err(ErrorData::invalid_params("tool not found", None)),
        };
        let result = json!({"isError": is_error, "content": [{"type": "text", "text": text}]});
        Ok(serde_json::from_value::<CallToolResult>(result).unwrap().into())
    }
}
