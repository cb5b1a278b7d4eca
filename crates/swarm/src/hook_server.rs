//! Answers the hook that a coding program calls before it uses a tool.
//!
//! The hook is confined with the program, so it cannot read pitcrew's config or write its log. It
//! therefore sends each payload over loopback to the pitcrew that started the run. If no answer
//! comes back, the hook denies the call.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr};
use std::time::Duration;

use pitcrew_agent_core::{secret, text};
use pitcrew_editors::{Action, Answer, Dialect, Event};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::{Agent, Environment, Mode};

/// This is shorter than the time that coding programs give a hook. They go ahead if a hook is late.
const TIMEOUT: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
const WEB_TOOLS: &[&str] = &["WebFetch", "WebSearch"];

/// The loopback server that the hook of one run asks.
pub(crate) struct HookServer<'a> {
    listener: TcpListener,
    /// A random prefix of each request, which keeps other programs on this machine from asking.
    token: String,
    dialect: &'static dyn Dialect,
    agent: &'a Agent,
    environment: &'a dyn Environment,
    /// How many tool calls the hook has asked about.
    pub(crate) asked: u32,
    /// Every call after this many is denied.
    pub(crate) limit: u32,
    pub(crate) denied: Vec<String>,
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

impl<'a> HookServer<'a> {
    pub(crate) async fn open(
        dialect: &'static dyn Dialect,
        agent: &'a Agent,
        environment: &'a dyn Environment,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let token = getrandom::u64().map_err(|it| io::Error::other(it.to_string()))?;
        Ok(Self {
            listener,
            token: format!("{token:016x}"),
            dialect,
            agent,
            environment,
            asked: 0,
            limit: u32::MAX,
            denied: Vec::new(),
        })
    }

    pub(crate) fn address(&self) -> io::Result<String> {
        Ok(format!("{}/{}", self.listener.local_addr()?, self.token))
    }

    pub(crate) async fn accept(&self) -> io::Result<TcpStream> {
        Ok(self.listener.accept().await?.0)
    }

    /// Answers one request. A caller that goes away, or does not know the token, gets no answer.
    pub(crate) async fn answer(&mut self, mut stream: TcpStream) -> Option<()> {
        let mut request = String::new();
        tokio::time::timeout(
            READ_TIMEOUT,
            (&mut stream).take(MAX_PAYLOAD_BYTES).read_to_string(&mut request),
        )
        .await
        .ok()?
        .ok()?;
        let event = self.dialect.event(request.strip_prefix(&self.token)?);
        self.asked += 1;
        let answer = event
            .as_ref()
            .map_err(ToString::to_string)
            .and_then(|event| self.decide(event))
            .unwrap_or_else(|reason| {
                self.denied.push(event.as_ref().map_or_else(ToString::to_string, summary));
                Answer::Deny(reason)
            });
        if let Ok(event) = &event {
            self.environment.progress(&format!(
                "{}{}",
                if matches!(answer, Answer::Deny(_)) { "Denied: " } else { "" },
                summary(event)
            ));
        }
        stream.write_all(self.dialect.answer(&answer).to_string().as_bytes()).await.ok()
    }

    fn decide(&self, Event { tool, action, folder, .. }: &Event) -> Result<Answer, String> {
        let Agent { tools, mode, .. } = self.agent;
        if self.asked > self.limit {
            return Err("The agent has used all its turns.".to_owned());
        }
        if !tools.permits(tool) {
            return Err(format!(
                "The agent's `{}` leaves it no {tool}.",
                tools.field_that_bars(tool)
            ));
        }
        let needs_more = match action {
            Action::Write(_) => !mode.may_write(),
            _ => {
                WEB_TOOLS.contains(&tool.as_str())
                    && *mode != Mode::BypassPermissions
                    && tools.only.is_none()
            }
        };
        if needs_more {
            return Err(format!(
                "The agent's `permissionMode` does not allow {tool}, and nobody is here to ask."
            ));
        }
        self.environment.judge(action, folder.as_deref().unwrap_or(self.environment.folder()))?;
        // In these cases the coding program decides, because its own rules know which commands only
        // read, and which fit a pattern.
        let is_up_to_program =
            tools.narrows(tool) || matches!(action, Action::Run(_)) && !mode.may_write();
        Ok(if is_up_to_program { Answer::NoOpinion } else { Answer::Allow })
    }
}

/// One redacted line about a tool call, for progress and for the list of denials.
fn summary(Event { tool, action, .. }: &Event) -> String {
    let what = match action {
        Action::Run(lines) => lines.join("; "),
        Action::Write(paths) => {
            paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
        }
        _ => String::new(),
    };
    text::clip(&text::one_line(&secret::redact(&format!("{tool} {what}"))), 160).into_owned()
}
