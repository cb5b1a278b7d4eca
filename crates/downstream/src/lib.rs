//! Where tickets come from.
//!
//! A [`Tracker`] gives the ticket for a key. [`LocalTickets`] is the one that needs no account, and
//! [`pasted`] reads a ticket that a user hands over as text.
//!
//! ```
//! let ticket = pitcrew_downstream::pasted(None, "# SHOP-7: Export orders\n\nAs CSV.")?;
//! assert_eq!((ticket.key.as_str(), ticket.title.as_str()), ("SHOP-7", "Export orders"));
//! # Ok::<(), pitcrew_downstream::Error>(())
//! ```

mod error;
mod jira_issue;
mod local;
mod markdown_ticket;
mod pasted;

use async_trait::async_trait;
use pitcrew_agent_core::{Ticket, TicketKey};

pub use error::Error;
pub use local::LocalTickets;
pub use pasted::pasted;

/// Thirty times what Jira allows in a description.
const MAX_TICKET_BYTES: u64 = 1 << 20;

/// A place that holds tickets.
#[async_trait]
pub trait Tracker: Send + Sync {
    /// The ticket as it reads now.
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error>;
}
