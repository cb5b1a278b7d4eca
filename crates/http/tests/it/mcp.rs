//! MCP over Streamable HTTP, and over the older pair of `/sse` and `/messages`.

use serde_json::{Value, json};

use crate::{Response, Servers, initialize, soon};

fn initialized() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

fn call(tool: &str, text: &str) -> Value {
    let params = json!({"name": tool, "arguments": {"text": text}});
    json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params})
}

/// The text of the next message in `events`, which must be the answer to a [`call`].
async fn answer(events: &mut Response) -> Value {
    let mut message: Value = events.event().await.parse().unwrap();
    assert_eq!(message["id"], 7);
    message["result"]["content"][0]["text"].take()
}

/// Opens and initializes a session. Returns its stream, and the path that it takes messages at.
async fn open_sse(servers: &Servers) -> (Response, String) {
    let mut events = servers.get("/sse").await;
    let endpoint = events.event().await;
    for message in [initialize(), initialized()] {
        assert_eq!(servers.post(&endpoint, &[], &message).await.status, 202);
    }
    assert!(events.event().await.contains("serverInfo"));
    (events, endpoint)
}

#[tokio::test]
async fn streamable_http_serves_a_session() {
    let servers = Servers::start().await;
    let opened = servers.post("/mcp", &["Host: crew.example"], &initialize()).await;
    let session = opened.headers.iter().find(|it| it.starts_with("mcp-session-id")).unwrap();
    assert_eq!(servers.post("/mcp", &[session], &initialized()).await.status, 202);
    let mut events = servers.post("/mcp", &[session], &call("echo", "Hello.")).await;
    assert_eq!(answer(&mut events).await, "Hello.");

    let unknown = servers.post("/mcp", &["mcp-session-id: none"], &call("echo", "")).await;
    assert_eq!(unknown.status, 404);
}

#[tokio::test]
async fn each_sse_stream_gets_only_its_own_answers() {
    let servers = Servers::start().await;
    let (mut first, to_first) = open_sse(&servers).await;
    let (mut second, to_second) = open_sse(&servers).await;
    servers.post(&to_second, &[], &call("echo", "Two")).await;
    servers.post(&to_first, &[], &call("echo", "One")).await;
    assert_eq!([answer(&mut first).await, answer(&mut second).await], ["One", "Two"]);
}

#[tokio::test]
async fn a_message_needs_a_session_and_must_be_json_rpc() {
    let servers = Servers::start().await;
    let (_events, endpoint) = open_sse(&servers).await;
    for (path, message, status) in [
        ("/messages", initialize(), 400),
        ("/messages?sessionId=none", initialize(), 404),
        (&endpoint, json!({"hello": true}), 400),
    ] {
        assert_eq!(servers.post(path, &[], &message).await.status, status, "{path}");
    }
}

#[tokio::test]
async fn closing_an_sse_stream_cancels_its_calls_and_ends_its_session() {
    let servers = Servers::start().await;
    let (events, endpoint) = open_sse(&servers).await;
    servers.post(&endpoint, &[], &call("wait", "")).await;
    soon(servers.handler.started.notified()).await;
    drop(events);
    soon(servers.handler.cancelled.notified()).await;
    assert_eq!(servers.post(&endpoint, &[], &call("echo", "")).await.status, 404);
}
