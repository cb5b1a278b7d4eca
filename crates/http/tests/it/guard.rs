//! The checks that stand before every route.

use std::io::ErrorKind::WouldBlock;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::{MAX_BODY_BYTES, Response, Servers, TOKEN};

const POSTS: [&str; 3] = ["/mcp", "/messages", "/api/echo"];

#[tokio::test]
async fn every_route_needs_the_token_and_an_allowed_host_and_origin() {
    let servers = Servers::start().await;
    let gets = ["/sse", "/openapi.json", "/unknown"].map(|path| ("GET", path));
    for (method, path) in POSTS.map(|path| ("POST", path)).into_iter().chain(gets) {
        for (header, status) in [
            ("Authorization:", 401),
            ("Authorization: Bearer wrong", 401),
            (&format!("Authorization: Bearer {}", &TOKEN[..5]), 401),
            (&format!("Authorization: Basic {TOKEN}"), 401),
            ("Host:", 403),
            ("Host: evil.example", 403),
            ("Host: localhost.evil.example", 403),
            ("Origin: http://evil.example", 403),
            ("Origin: null", 403),
        ] {
            let response = Response::read(servers.send(method, path, &[header], "").await).await;
            assert_eq!(response.status, status, "{path} {header}");
        }
    }
}

#[tokio::test]
async fn a_refusal_says_what_to_send() {
    let servers = Servers::start().await;
    let response = servers.post("/mcp", &["Authorization:"], &json!({})).await;
    assert!(response.headers.contains(&"www-authenticate: Bearer".to_owned()));
    let text = "Send the server's token as `Authorization: Bearer TOKEN`.";
    let wanted = json!({"isError": true, "content": [{"type": "text", "text": text}]});
    assert_eq!(response.json().await, wanted);
}

#[tokio::test]
async fn loopback_names_and_listed_hosts_pass_in_any_letter_case() {
    let servers = Servers::start().await;
    for header in [
        "Host: crew.example:80",
        "Host: CREW.example",
        "Host: [::1]:8080",
        "Origin: http://localhost:5173",
        "Origin: https://crew.example",
        &format!("Authorization: bearer {TOKEN}"),
    ] {
        let response = servers.post("/api/echo", &[header], &json!({"text": ""})).await;
        assert_eq!(response.status, 201, "{header}");
    }
}

#[tokio::test]
async fn a_body_may_have_four_mebibytes_and_no_more() {
    let servers = Servers::start().await;
    let body = |bytes: usize| json!({"text": "x".repeat(bytes - r#"{"text":""}"#.len())});
    assert_eq!(servers.post("/api/fail", &[], &body(MAX_BODY_BYTES)).await.status, 500);
    for path in POSTS {
        assert_eq!(servers.post(path, &[], &body(MAX_BODY_BYTES + 1)).await.status, 413, "{path}");
    }
}

#[tokio::test]
async fn a_closed_stream_gives_its_place_back() {
    let servers = Servers::start().await;
    // This is more than may be open at once.
    for _ in 0..600 {
        assert_eq!(servers.get("/sse").await.status, 200);
    }
}

#[tokio::test]
async fn half_sent_requests_give_way_to_a_client_with_the_token() {
    let servers = Servers::start().await;
    let mut stalled = Vec::new();
    for _ in 0..300 {
        let mut stream = TcpStream::connect(servers.rest).await.unwrap();
        stream.write_all(b"POST /api/echo HTTP/1.1\r\nHost: local").await.unwrap();
        stalled.push(stream);
    }
    assert_eq!(servers.get("/openapi.json").await.status, 200);
    let still_open =
        stalled.iter().filter(|it| it.try_read(&mut [0]).is_err_and(|it| it.kind() == WouldBlock));
    assert!(still_open.count() < 200);
}

#[tokio::test]
async fn a_request_that_stalls_is_dropped() {
    let servers = Servers::start().await;
    let in_body = servers.send("POST", "/api/echo", &["Content-Length: 9"], "{").await;
    let in_headers = TcpStream::connect(servers.rest).await.unwrap();
    tokio::time::pause();
    for mut stream in [in_body, in_headers] {
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.unwrap();
        assert!(!reply.contains("200 OK"), "{reply}");
    }
}
