//! What pitcrew's tests stand on: real git repositories in temporary folders, and an MCP client.
//!
//! Everything here panics on failure, as a test wants.
#![allow(clippy::unwrap_used)]

mod client;
mod project;

pub use client::Client;
pub use project::Project;
