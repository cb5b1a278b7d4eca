//! The words that the rest of pitcrew speaks in. Nothing here touches a file, the network or a
//! process.
//!
//! A [`Ticket`] has a [`TicketKey`] and a [`Document`] for a body, whichever markup it was written
//! in. Analysis finds each [`Criterion`] in it, and an [`Agent`] works on it.
//!
//! ```
//! use pitcrew_agent_core::{Document, Ticket};
//!
//! let body = Document::from_wiki("h2. Acceptance criteria\n* {{GET /health}} returns 200");
//! let ticket = Ticket::new("proj-142".parse()?, "Health endpoint", body);
//! assert_eq!(ticket.key.as_str(), "PROJ-142");
//! assert_eq!(ticket.body.to_string(), "## Acceptance criteria\n\n- `GET /health` returns 200\n");
//! # Ok::<(), pitcrew_agent_core::InvalidKey>(())
//! ```

mod agent;
pub mod block;
pub mod budget;
mod change;
mod criterion;
mod document;
mod finding;
pub mod front_matter;
mod key;
pub mod markdown;
mod repo_path;
pub mod rule_id;
pub mod secret;
pub mod template;
pub mod text;
mod ticket;
mod tree_id;

pub use agent::{Agent, AgentKind};
pub use change::{ChangeSet, FileChange};
pub use criterion::{Criterion, CriterionId};
pub use document::{Document, Line, LineKind};
pub use finding::{Finding, Severity};
pub use key::{InvalidKey, TicketKey};
pub use repo_path::RepoPath;
pub use ticket::Ticket;
pub use tree_id::TreeId;
