use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

/// A pitcrew that serves MCP and REST on ports of its own choosing, and a plain client for it.
#[derive(Debug)]
pub struct Listening {
    server: Child,
    /// Where MCP is, as `127.0.0.1:PORT`.
    pub mcp: String,
    /// Where REST is.
    pub rest: String,
}

impl Listening {
    /// The bearer token, unless the command has one.
    pub const TOKEN: &str = "a-made-up-bearer";

    /// Starts `server`, and waits until it has named both addresses.
    pub fn start(server: &mut Command) -> Self {
        if server.get_envs().all(|(name, _)| name != "PITCREW_TOKEN") {
            server.env("PITCREW_TOKEN", Self::TOKEN);
        }
        let mut server = server.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
        let mut addresses = lines.filter_map(|line| {
            Some(line.split_once(" is at http://")?.1.split_once('/')?.0.to_owned())
        });
        Self { mcp: addresses.next().unwrap(), rest: addresses.next().unwrap(), server }
    }

    /// The status, and the whole response with its headers. `headers` replace the usual ones of their names.
    pub fn post(&self, path: &str, headers: &[&str], body: &Value) -> (u16, String) {
        let mut response = Vec::new();
        // A server that refuses early may close before all is read.
        let _ = self.send("POST", path, headers, &body.to_string()).read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    /// The lines of the response, as they come.
    pub fn get(&self, path: &str) -> impl Iterator<Item = String> + use<> {
        BufReader::new(self.send("GET", path, &[], "")).lines().map_while(Result::ok)
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.server.id()
    }

    fn send(&self, method: &str, path: &str, headers: &[&str], body: &str) -> TcpStream {
        let address = if path.contains("api") { &self.rest } else { &self.mcp };
        let (host, token) =
            (format!("Host: {address}"), format!("Authorization: Bearer {}", Self::TOKEN));
        let usual = [
            &*host,
            &token,
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
        ];
        let usual = usual
            .into_iter()
            .filter(|it| headers.iter().all(|own| own.split(':').next() != it.split(':').next()));
        let head: String =
            usual.chain(headers.iter().copied()).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(address).unwrap();
        let _ = stream.write_all(
            format!(
                "{method} {path} HTTP/1.0\r\n{head}Content-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .as_bytes(),
        );
        stream
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
