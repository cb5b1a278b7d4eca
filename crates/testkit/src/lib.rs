//! What pitcrew's tests stand on: real git repositories in temporary folders, an MCP client, and
//! stand-ins for services on loopback.
//!
//! Everything here panics on failure, as a test wants.
#![allow(clippy::unwrap_used)]

mod client;
mod help;
mod listening;
mod mcp_site;
mod model;
mod project;
pub mod services;
mod site;

pub use client::Client;
pub use help::{Help, help_pages};
pub use listening::Listening;
pub use model::{Step, codex_config, model_variables};
pub use project::{Project, files_under};
pub use site::{Fault, Request, Response, Site};
