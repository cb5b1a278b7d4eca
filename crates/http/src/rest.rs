//! Serves each tool as a plain POST, for callers that do not speak MCP.

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::{SinkExt, StreamExt};
use rmcp::ServerHandler;
use serde_json::{Map, Value, json};

use crate::session::Session;

const INVALID_PARAMS: i32 = -32602;
/// The start of the error that the protocol library gives when a tool's arguments are invalid.
const UNFIT_ARGUMENTS: &str = "failed to deserialize parameters";

pub(crate) fn routes<H: ServerHandler + Clone>(handler: H) -> Router {
    let documented = Router::new()
        .route("/openapi.json", get(document::<H>))
        .route("/api-docs", get(document::<H>));
    documented.route("/api/{tool}", post(call::<H>)).with_state(handler)
}

/// An error response. It has the form of a tool's own error, so that callers need only one parser.
pub(crate) fn refusal(status: StatusCode, text: &str) -> Response {
    (status, Json(json!({"isError": true, "content": [{"type": "text", "text": text}]})))
        .into_response()
}

async fn call<H: ServerHandler>(
    State(handler): State<H>,
    Path(tool): Path<String>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(rejection) => return refusal(rejection.status(), &rejection.body_text()),
    };
    let arguments: Map<String, Value> =
        match serde_json::from_slice(if body.is_empty() { b"{}" } else { &body }) {
            Ok(arguments) => arguments,
            Err(cause) => {
                return refusal(
                    StatusCode::BAD_REQUEST,
                    &format!("Send the tool's arguments as one JSON object: {cause}."),
                );
            }
        };
    let Some(reply) =
        ask(handler, "tools/call", json!({"name": tool, "arguments": arguments})).await
    else {
        return refusal(StatusCode::INTERNAL_SERVER_ERROR, "The tool gave no answer.");
    };
    let result = &reply["result"];
    let is_error = result["isError"] == true;
    match reply["error"]["message"].as_str() {
        Some(message) if reply["error"]["code"] != INVALID_PARAMS => {
            refusal(StatusCode::INTERNAL_SERVER_ERROR, message)
        }
        Some(message) if message.starts_with("tool not found") => {
            refusal(StatusCode::NOT_FOUND, "There is no such tool. /openapi.json lists them.")
        }
        Some(message) => refusal(StatusCode::BAD_REQUEST, message),
        None => {
            let text = result["content"][0]["text"].as_str().unwrap_or_default();
            let status = match is_error {
                false => StatusCode::CREATED,
                true if text.starts_with(UNFIT_ARGUMENTS) => StatusCode::BAD_REQUEST,
                true => StatusCode::INTERNAL_SERVER_ERROR,
            };
            (status, Json(json!({"isError": is_error, "content": result["content"]})))
                .into_response()
        }
    }
}

async fn document<H: ServerHandler>(State(handler): State<H>) -> Json<Value> {
    let server = handler.get_info().server_info;
    let listed = ask(handler, "tools/list", json!({})).await.unwrap_or_default();
    let body = |schema: &Value| json!({"application/json": {"schema": schema}});
    let reply = |description: &str| json!({"description": description, "content": body(&json!({"$ref": "#/components/schemas/Reply"}))});
    let operation = |tool: &Value| {
        let operation = json!({
            "operationId": tool["name"],
            "description": tool["description"].as_str().unwrap_or_default(),
            "requestBody": {"required": true, "content": body(&tool["inputSchema"])},
            "responses": {"201": reply("The tool's answer"), "4XX": reply("A bad request"), "500": reply("The tool's error")},
        });
        (format!("/api/{}", tool["name"].as_str().unwrap_or_default()), json!({"post": operation}))
    };
    let block = json!({"type": "object", "properties": {"type": {"type": "string"}, "text": {"type": "string"}}});
    Json(json!({
        "openapi": "3.1.0",
        "info": {"title": server.name, "version": server.version},
        "paths": Map::from_iter(listed["result"]["tools"].as_array().into_iter().flatten().map(operation)),
        "security": [{"bearer": []}],
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Reply": {"type": "object", "properties": {"isError": {"type": "boolean"}, "content": {"type": "array", "items": block}}}},
        },
    }))
}

/// Sends the handler one request of the stateless protocol, and returns its answer.
async fn ask(handler: impl ServerHandler, method: &str, mut params: Value) -> Option<Value> {
    params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let request = serde_json::from_value(
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
    )
    .ok()?;
    let mut session = Session::open(handler);
    session.input.send(request).await.ok()?;
    loop {
        let message = json!(session.output.next().await?);
        if message["id"] == 1 {
            return Some(message);
        }
    }
}
