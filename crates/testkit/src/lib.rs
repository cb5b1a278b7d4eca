//! What pitcrew's tests stand on: real git repositories in temporary folders, an MCP client, and
//! stand-ins for services on loopback.
//!
//! Everything here panics on failure, as a test wants.
#![allow(clippy::unwrap_used)]

mod client;
mod mcp_site;
mod project;
pub mod services;
mod site;

pub use client::Client;
pub use project::Project;
pub use site::{Fault, Request, Response, Site};
