//! Is a ticket ready, and who should work on it? Pure functions: no file, clock or model is asked.
//!
//! [`Readiness::of`] finds a ticket's criteria and what keeps them from being ready, with a
//! [`CriteriaHistory`] to keep their ids steady. A [`Router`] turns that and the state of the [`RouteRequest`] into
//! a [`Route`].
//!
//! ```
//! use pitcrew_agent_core::{AgentKind, Document, Ticket};
//! use pitcrew_router::{Flag, LabelRouter, CriteriaHistory, Readiness, Router, RouteRequest};
//!
//! let body = Document::from_markdown("Done when:\n- Search is fast\n- A bad query gives a 400");
//! let ticket = Ticket::new("SHOP-1".parse()?, "Search endpoint", body);
//! let readiness = Readiness::of(&ticket, &mut CriteriaHistory::default())?;
//! assert_eq!(readiness.flags, [Flag::Vague]);
//!
//! let route = LabelRouter::default().route(&RouteRequest::new(&ticket, &readiness));
//! assert_eq!(route.agent, AgentKind::Ba);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod criteria;
mod flags;
mod history;
mod label;
mod outline;
mod readiness;
mod report;
mod route;
mod words;

pub use history::CriteriaHistory;
pub use readiness::{Flag, Readiness, TooManyCriteria};
pub use route::{LabelRouter, Route, RouteRequest, Router};

// Earlier names, which stay for the code that uses them.
#[doc(hidden)]
pub use CriteriaHistory as Ledger;
#[doc(hidden)]
pub use RouteRequest as Work;
