//! Chooses the agent for a ticket.

use pitcrew_agent_core::{AgentKind, Ticket};
use serde::Serialize;

use crate::{Flag, Readiness};

/// Picks the agent for a piece of work.
pub trait Router: Send + Sync {
    /// The same work always gets the same route.
    fn route(&self, work: &RouteRequest<'_>) -> Route;
}

/// All that a [`Router`] may look at.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RouteRequest<'a> {
    /// The ticket.
    pub ticket: &'a Ticket,
    /// How ready it is.
    pub readiness: &'a Readiness,
    /// The agent that the user asked for.
    pub forced: Option<AgentKind>,
    /// The number of the open pull request for the ticket's branch.
    pub open_pr: Option<u64>,
}

/// An agent, and why it was picked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Route {
    /// Who works on the ticket.
    pub agent: AgentKind,
    /// Why, for a person.
    pub reason: String,
}

/// Routes by the first of: the user's choice, an open pull request, a refactoring label, readiness.
#[derive(Clone, Debug)]
pub struct LabelRouter {
    refactor_labels: Vec<String>,
}

impl<'a> RouteRequest<'a> {
    /// Work that nobody has started, with no agent asked for.
    pub fn new(ticket: &'a Ticket, readiness: &'a Readiness) -> Self {
        Self { ticket, readiness, forced: None, open_pr: None }
    }
}

impl LabelRouter {
    /// A router that sends tickets with one of these labels to the refactor agent.
    pub fn new(refactor_labels: &[impl AsRef<str>]) -> Self {
        Self { refactor_labels: refactor_labels.iter().map(|label| fold(label.as_ref())).collect() }
    }
}

impl Default for LabelRouter {
    fn default() -> Self {
        Self::new(&["refactor", "tech-debt"])
    }
}

impl Router for LabelRouter {
    fn route(&self, work: &RouteRequest<'_>) -> Route {
        let label = work
            .ticket
            .labels
            .iter()
            .map(|label| fold(label))
            .find(|label| self.refactor_labels.contains(label));
        let faults: Vec<&str> =
            work.readiness.flags.iter().filter_map(|&flag| fault(flag)).collect();
        let (agent, reason) = if let Some(agent) = work.forced {
            (agent, "you asked for it".to_owned())
        } else if let Some(number) = work.open_pr {
            (AgentKind::Reviewer, format!("pull request #{number} is open for the ticket's branch"))
        } else if let Some(label) = label {
            (AgentKind::Refactor, format!("the ticket has the label {label}"))
        } else if !faults.is_empty() {
            (AgentKind::Ba, faults.join(" and "))
        } else {
            (AgentKind::Developer, "the criteria can be checked and nothing is open".to_owned())
        };
        Route { agent, reason }
    }
}

fn fault(flag: Flag) -> Option<&'static str> {
    match flag {
        Flag::NoCriteria => Some("the ticket has no acceptance criteria"),
        Flag::Vague => Some("a criterion is vague"),
        Flag::OpenQuestion => Some("something is still undecided"),
        Flag::NoDesign | Flag::NoErrorCases => None,
    }
}

/// `Tech Debt` and `tech_debt` are the label `tech-debt`.
fn fold(label: &str) -> String {
    label.trim().to_lowercase().replace([' ', '_'], "-")
}
