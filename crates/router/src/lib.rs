//! Is a ticket ready, and who should work on it? Pure functions: no file, clock or model is asked.
//!
//! [`Readiness::of`] finds a ticket's criteria and what keeps them from being ready, with a
//! [`Ledger`] to keep their ids steady. A [`Router`] turns that and the state of the [`Work`] into
//! a [`Route`].
//!
//! ```
//! use pitcrew_agent_core::{AgentKind, Document, Ticket};
//! use pitcrew_router::{Flag, LabelRouter, Ledger, Readiness, Router, Work};
//!
//! let body = Document::from_markdown("Done when:\n- Search is fast\n- A bad query gives a 400");
//! let ticket = Ticket::new("SHOP-1".parse()?, "Search endpoint", body);
//! let readiness = Readiness::of(&ticket, &mut Ledger::default())?;
//! assert_eq!(readiness.flags, [Flag::Vague]);
//!
//! let route = LabelRouter::default().route(&Work::new(&ticket, &readiness));
//! assert_eq!(route.agent, AgentKind::Ba);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod criteria;
mod flags;
mod label;
mod ledger;
mod outline;
mod readiness;
mod route;
mod words;

pub use ledger::Ledger;
pub use readiness::{Flag, Readiness, TooManyCriteria};
pub use route::{LabelRouter, Route, Router, Work};
