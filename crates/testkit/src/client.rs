use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// An MCP client over stdio. It insists that every line the server prints is JSON.
#[derive(Debug)]
pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// What the stateless protocol sends with every request.
    meta: Option<Value>,
    last_id: u64,
}

impl Client {
    /// Starts `server` and opens with `initialize`.
    pub fn legacy(server: &mut Command) -> Self {
        let mut client = Self::spawn(server, None);
        let info = json!({"name": "testkit", "version": "0"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
        let reply = client.request("initialize", hello);
        assert!(reply["result"]["protocolVersion"].is_string(), "{reply}");
        client.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        client
    }

    /// Starts `server` and opens with `server/discover`.
    pub fn stateless(server: &mut Command) -> Self {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "testkit", "version": "0"},
        });
        let mut client = Self::spawn(server, Some(meta));
        let reply = client.request("server/discover", json!({}));
        assert!(reply["result"]["capabilities"]["tools"].is_object(), "{reply}");
        client
    }

    /// The text of a tool's reply, as an error if the tool reports one.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = reply["result"]["content"][0]["text"].as_str();
        let text = text.ok_or_else(|| reply["error"].to_string())?.to_owned();
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// Sends a request and waits for its reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        std::iter::repeat_with(|| self.receive()).find(|reply| reply["id"] == id).unwrap()
    }

    /// Waits for the server's next message.
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.receive_line()).unwrap()
    }

    /// The same, unread.
    pub fn receive_line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.replies.read_line(&mut line).unwrap(), 0, "the server has stopped");
        line
    }

    /// Sends a request and returns its id.
    pub fn begin(&mut self, method: &str, mut params: Value) -> u64 {
        self.last_id += 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send(&request.to_string());
        self.last_id
    }

    /// Sends one line as it is.
    pub fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.server.id()
    }

    fn spawn(server: &mut Command, meta: Option<Value>) -> Self {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        Self { server, replies, meta, last_id: 0 }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes the server's stdin first, which is how a client says goodbye.
        let _ = self.server.wait();
    }
}
