//! Tests of this crate alone: a small handler, served on loopback.
#![allow(clippy::unwrap_used)]

mod guard;
mod handler;
mod mcp;
mod rest;

use std::net::SocketAddr;
use std::time::Duration;

use pitcrew_http::Guard;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::handler::Handler;

const TOKEN: &str = "a-made-up-bearer";
const MAX_BODY_BYTES: usize = 4 << 20;

/// Both servers, which also answer to `crew.example`. They end with the test's runtime.
struct Servers {
    mcp: SocketAddr,
    rest: SocketAddr,
    handler: Handler,
}

/// A response whose body is read as it comes.
struct Response {
    status: u16,
    headers: Vec<String>,
    body: BufReader<TcpStream>,
}

impl Servers {
    async fn start() -> Self {
        let mcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let rest = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let servers = Self {
            mcp: mcp.local_addr().unwrap(),
            rest: rest.local_addr().unwrap(),
            handler: Handler::default(),
        };
        let guard = Guard::new(TOKEN, ["crew.example".to_owned()]);
        tokio::spawn(pitcrew_http::serve_mcp(mcp, servers.handler.clone(), guard.clone()));
        tokio::spawn(pitcrew_http::serve_rest(rest, servers.handler.clone(), guard));
        servers
    }

    async fn get(&self, path: &str) -> Response {
        Response::read(self.send("GET", path, &[], "").await).await
    }

    async fn post(&self, path: &str, headers: &[&str], body: &Value) -> Response {
        Response::read(self.send("POST", path, headers, &body.to_string()).await).await
    }

    /// Each of `headers` replaces the usual one of its name. One with no value removes that.
    ///
    /// The request is written by hand, since a client library would mend what a test gets wrong.
    async fn send(&self, method: &str, path: &str, headers: &[&str], body: &str) -> TcpStream {
        let address = if path.contains("api") { self.rest } else { self.mcp };
        let usual = [
            &format!("Host: {address}"),
            &format!("Authorization: Bearer {TOKEN}"),
            &format!("Content-Length: {}", body.len()),
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
        ];
        let is_replaced = |line: &str| {
            headers.iter().any(|header| header.split(':').next() == line.split(':').next())
        };
        let lines = usual.iter().filter(|line| !is_replaced(line)).chain(headers);
        let head: String =
            lines.filter(|line| !line.ends_with(':')).map(|line| format!("{line}\r\n")).collect();
        let request = format!("{method} {path} HTTP/1.0\r\n{head}\r\n{body}");
        let mut stream = TcpStream::connect(address).await.unwrap();
        // A server that refuses early may close before all is written.
        let _ = stream.write_all(request.as_bytes()).await;
        stream
    }
}

impl Response {
    async fn read(stream: TcpStream) -> Self {
        let mut response = Self { status: 0, headers: Vec::new(), body: BufReader::new(stream) };
        response.status = response.line().await[9..12].parse().unwrap();
        loop {
            let header = response.line().await;
            if header.is_empty() {
                return response;
            }
            response.headers.push(header);
        }
    }

    async fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(soon(self.body.read_line(&mut line)).await.unwrap(), 0, "the response ended");
        line.trim_end().to_owned()
    }

    /// The data of the next server-sent event that has any.
    async fn event(&mut self) -> String {
        loop {
            if let Some(data) = self.line().await.strip_prefix("data: ") {
                return data.to_owned();
            }
        }
    }

    async fn json(mut self) -> Value {
        let mut text = String::new();
        soon(self.body.read_to_string(&mut text)).await.unwrap();
        text.parse().unwrap()
    }
}

/// Asserts that `work` ends, and returns its result.
async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), work).await.expect("it did not end in time")
}

fn initialize() -> Value {
    let client = json!({"name": "test", "version": "0"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
}
