//! Answers the hook that a coding program calls before it uses a tool.
//!
//! The hook is confined with the program, so it cannot read pitcrew's config or write its log. It
//! therefore sends each payload over loopback to the pitcrew that started the run. If no answer
//! comes back, the hook denies the call.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr};
use std::time::Duration;

use pitcrew_editors::{Dialect, Event};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::permissions::{Permissions, ToolUse};

/// This is shorter than the time that coding programs give a hook. They go ahead if a hook is late.
const TIMEOUT: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// The loopback server that the hook of one run asks.
pub(crate) struct HookServer {
    listener: TcpListener,
    /// A random prefix of each request, which keeps other programs on this machine from asking.
    token: String,
    dialect: &'static dyn Dialect,
}

/// The hook's side: sends `payload` to the server at `address`, and returns what the hook is to
/// print.
pub fn relay(address: &str, payload: &[u8]) -> io::Result<String> {
    let (socket, token) = address.split_once('/').ok_or(io::ErrorKind::InvalidInput)?;
    let socket = socket
        .parse()
        .ok()
        .filter(|it: &SocketAddr| it.ip().is_loopback())
        .ok_or(io::ErrorKind::InvalidInput)?;
    let mut stream = std::net::TcpStream::connect_timeout(&socket, TIMEOUT)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    stream.write_all(&[token.as_bytes(), payload].concat())?;
    stream.shutdown(Shutdown::Write)?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    if answer.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(answer) }
}

impl HookServer {
    pub(crate) async fn open(dialect: &'static dyn Dialect) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Self { listener, token: random_token()?, dialect })
    }

    pub(crate) fn address(&self) -> io::Result<String> {
        Ok(format!("{}/{}", self.listener.local_addr()?, self.token))
    }

    pub(crate) async fn accept(&self) -> io::Result<TcpStream> {
        Ok(self.listener.accept().await?.0)
    }

    /// Answers one request. A caller that goes away, or does not know the token, gets no answer.
    pub(crate) async fn answer(
        &self,
        mut stream: TcpStream,
        permissions: &mut Permissions<'_>,
    ) -> Option<()> {
        let mut request = String::new();
        tokio::time::timeout(
            READ_TIMEOUT,
            (&mut stream).take(MAX_PAYLOAD_BYTES).read_to_string(&mut request),
        )
        .await
        .ok()?
        .ok()?;
        let event = self.dialect.event(request.strip_prefix(&self.token)?);
        let answer = match &event {
            Ok(Event { tool, action, folder, .. }) => {
                permissions.answer(ToolUse { tool, action, folder: folder.as_deref() })
            }
            Err(unreadable) => permissions.deny_unknown(unreadable.to_string()),
        };
        stream.write_all(self.dialect.answer(&answer).to_string().as_bytes()).await.ok()
    }
}

/// A word that no other program on this machine can guess.
pub(crate) fn random_token() -> io::Result<String> {
    let number = getrandom::u64().map_err(|it| io::Error::other(it.to_string()))?;
    Ok(format!("{number:016x}"))
}
