//! Tickets in, readiness and routes out.
#![allow(clippy::unwrap_used)]

mod corpus;
mod criteria;
mod flags;
mod ids;
mod reports;
mod route;

use pitcrew_agent_core::{Document, Ticket};
use pitcrew_router::{CriteriaHistory, Readiness};

fn ticket(markdown: &str) -> Ticket {
    Ticket::new("T-1".parse().unwrap(), "A change", Document::from_markdown(markdown))
}

fn readiness(ticket: &Ticket) -> Readiness {
    Readiness::of(ticket, &mut CriteriaHistory::default()).unwrap()
}
