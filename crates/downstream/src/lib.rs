//! The services around a project: where its tickets, pull requests and analyses are.
//!
//! A [`Tracker`] gives the ticket for a key: [`Jira`], [`GitHub`], or [`LocalTickets`], which needs no
//! account. A [`Forge`] has the pull requests, and an [`Analyzer`] the static analysis. Each is made
//! from an [`Account`]. A [`ForgeConnector`] or a [`TrackerConnector`] finds the one that a project
//! uses, and [`forges`] and [`trackers`] list the built-in ones. A [`ToolPool`] calls other people's
//! MCP servers.
//!
//! ```
//! let ticket = pitcrew_downstream::pasted(None, "# SHOP-7: Export orders\n\nAs CSV.")?;
//! assert_eq!((ticket.key.as_str(), ticket.title.as_str()), ("SHOP-7", "Export orders"));
//! # Ok::<(), pitcrew_downstream::Error>(())
//! ```

mod access;
mod accounts;
mod atlassian;
mod confluence;
mod conversation;
mod error;
pub mod forge;
mod gitea;
mod github;
mod gitlab;
mod identity;
mod jira;
mod job_log;
mod linear;
mod local;
mod markdown_ticket;
mod pasted;
pub mod pool;
mod remote;
mod rest;
mod saved_accounts;
mod service;
mod sonar;
mod spec;
mod tracker;
mod unified_diff;

pub use access::ServiceAccess;
pub use accounts::{Account, Accounts};
pub use confluence::Confluence;
pub use error::Error;
pub use forge::{Forge, ForgeConnector, ForgeFacts};
pub use github::GitHub;
pub use jira::Jira;
pub use local::LocalTickets;
pub use pasted::pasted;
pub use pool::ToolPool;
pub use rest::{Call, Observer};
pub use saved_accounts::SavedAccounts;
pub use service::{Service, forges, trackers};
pub use sonar::{Analysis, Analyzer, Gate, Sonar, SonarIssue, Version};
#[doc(hidden)]
pub use spec::Specs;
pub use tracker::{Background, Passage, Tracker, TrackerConnector};

// Programs that were written against an earlier release know this item by another name.
#[doc(hidden)]
pub use ServiceAccess as Reach;

/// This is thirty times what Jira allows in a description.
const MAX_TICKET_BYTES: u64 = 1 << 20;
