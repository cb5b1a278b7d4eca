//! Tools as plain POSTs, and their OpenAPI document.

use serde_json::json;

use crate::{Response, Servers, soon};

#[tokio::test]
async fn each_way_that_a_call_ends_has_its_status_and_the_same_form() {
    let servers = Servers::start().await;
    for (tool, body, status, text) in [
        ("echo", r#"{"text": "Hello."}"#, 201, "Hello."),
        ("echo", "", 400, "missing field `text`"),
        ("echo", "[]", 400, "one JSON object"),
        ("echo", "{", 400, "one JSON object"),
        ("reject", "{}", 400, "Too short."),
        ("none", "{}", 404, "/openapi.json lists them"),
        ("fail", "{}", 500, "It went wrong."),
        ("crash", "{}", 500, "It broke."),
    ] {
        let request = servers.send("POST", &format!("/api/{tool}"), &[], body).await;
        let response = Response::read(request).await;
        assert_eq!(response.status, status, "{tool} {body}");
        let reply = response.json().await;
        assert_eq!(reply["isError"], status != 201);
        assert!(reply["content"][0]["text"].as_str().unwrap().contains(text), "{reply}");
    }
}

#[tokio::test]
async fn the_document_describes_each_tool_and_the_token() {
    let servers = Servers::start().await;
    let document = servers.get("/openapi.json").await.json().await;
    let echo = &document["paths"]["/api/echo"]["post"];
    assert_eq!([&echo["operationId"], &echo["description"]], ["echo", "Repeats."]);
    let schema = &echo["requestBody"]["content"]["application/json"]["schema"];
    assert_eq!(schema["required"], json!(["text"]));
    assert_eq!(document["components"]["securitySchemes"]["bearer"]["scheme"], "bearer");
    assert_eq!(servers.get("/api-docs").await.json().await, document);
}

#[tokio::test]
async fn a_caller_that_goes_away_cancels_its_call() {
    let servers = Servers::start().await;
    let request = servers.send("POST", "/api/wait", &[], "{}").await;
    soon(servers.handler.started.notified()).await;
    drop(request);
    soon(servers.handler.cancelled.notified()).await;
}
