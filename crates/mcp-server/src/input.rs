//! The protocol library passes over a line that is not JSON, which leaves its sender waiting.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread;

use futures::executor::block_on;
use serde::de::IgnoredAny;
use tokio::io::{AsyncRead, AsyncWriteExt, DuplexStream};

const MAX_LINE_BYTES: u64 = 16 << 20;
const PIPE_BYTES: usize = 64 << 10;
const PARSE_ERROR: i32 = -32700;

/// The lines of stdin that are JSON. Every other one is answered with an error.
pub(crate) fn checked() -> impl AsyncRead {
    let (reader, writer) = tokio::io::duplex(PIPE_BYTES);
    // Not one of the runtime's, which would wait for the next line before it ends.
    thread::spawn(|| pass_on(writer));
    reader
}

fn pass_on(mut server: DuplexStream) -> io::Result<()> {
    let mut stdin = BufReader::with_capacity(PIPE_BYTES, io::stdin());
    loop {
        let mut line = Vec::new();
        let length = (&mut stdin).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        let is_cut = length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n");
        let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<IgnoredAny>(text) {
            _ if length == 0 => return Ok(()),
            _ if is_cut => {
                refuse(&format!("it is longer than {} MiB", MAX_LINE_BYTES >> 20))?;
                stdin.skip_until(b'\n')?;
            }
            _ if text.is_empty() => {}
            Ok(_) => block_on(server.write_all(&[text, b"\n"].concat()))?,
            Err(cause) => refuse(&cause.to_string())?,
        }
    }
}

/// In one write, as the server's own messages are, so that the two never mix.
fn refuse(cause: &str) -> io::Result<()> {
    let message =
        format!("The line was not read: {cause}. Send one JSON-RPC message on each line.");
    let reply = serde_json::json!({"jsonrpc": "2.0", "id": null, "error": {"code": PARSE_ERROR, "message": message}});
    io::stdout().write_all(format!("{reply}\n").as_bytes())
}
