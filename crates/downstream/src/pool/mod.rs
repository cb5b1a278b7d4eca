//! Other people's MCP servers, started when they are needed and stopped when they are not.
//!
//! A [`Pool`] holds the running ones for the life of a program. [`Servers`] is that pool with one
//! user's [`ServerConfig`]s, and is the [`ToolPool`] that [`pipeline`] and the agents call.

mod browser;
mod config;
mod connection;
mod pipeline;
mod presets;
mod running;
mod servers;

use async_trait::async_trait;
use pitcrew_agent_core::text;
use serde::Serialize;
use serde_json::Value;

pub use self::browser::{Visit, visit};
pub use self::config::ServerConfig;
pub use self::pipeline::{Step, StepReport, pipeline};
pub use self::presets::{preset_names, start_command};
pub use self::running::{Launcher, Pool};
pub use self::servers::Servers;
use crate::Error;

/// Tools of other servers.
#[async_trait]
pub trait ToolPool: Send + Sync {
    /// The servers that may be called.
    fn names(&self) -> Vec<String>;

    /// One server's tools.
    async fn tools(&self, server: &str) -> Result<Vec<Tool>, Error>;

    /// Calls a tool. A call that is cut short is never made again, since it may have been done.
    async fn call(&self, call: &ToolCall) -> Result<ToolReply, Error>;
}

/// A tool of another server.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// What its server says of it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub arguments: Value,
    /// Whether a call needs consent: nobody vouches that it only reads, and the user has not approved it.
    pub needs_post: bool,
}

/// What to call.
#[derive(Clone, Debug)]
pub struct ToolCall {
    server: String,
    tool: String,
    arguments: Value,
    may_write: bool,
}

/// What a tool answered.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ToolReply {
    /// Whether it tells of a failure, in any of the ways that servers have.
    pub is_error: bool,
    /// Its text.
    pub text: String,
    /// Its structured content, or else its text if that is JSON.
    #[serde(skip)]
    pub data: Option<Value>,
    /// Its images, each after its media type.
    #[serde(skip)]
    pub images: Vec<(String, Vec<u8>)>,
}

impl ToolCall {
    /// A call that is refused if the tool may write.
    pub fn new(server: &str, tool: &str, arguments: Value) -> Self {
        Self { server: server.to_owned(), tool: tool.to_owned(), arguments, may_write: false }
    }

    /// The same call, with or without consent to a write.
    pub fn may_write(self, may_write: bool) -> Self {
        Self { may_write, ..self }
    }
}

impl ToolReply {
    /// Enough of it for an error's message.
    pub(crate) fn gist(&self) -> String {
        text::clip(&text::one_line(&self.text), 300).into_owned()
    }
}
