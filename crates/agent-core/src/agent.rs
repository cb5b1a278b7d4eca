//! What an agent is, and the kinds of agent that a ticket can go to.

use std::fmt;

use async_trait::async_trait;
use serde::Serialize;

/// Does one kind of work on a `Job`, with no model of its own.
#[async_trait]
pub trait Agent<Job>: Send + Sync {
    /// What the work yields.
    type Report;
    /// Why it could not be done.
    type Error;

    /// Does the work. Doing it again for the same job loses nothing.
    async fn work(&self, job: &Job) -> Result<Self::Report, Self::Error>;
}

/// The agents that a ticket can be routed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AgentKind {
    /// The business analyst, who asks what keeps a ticket from being ready.
    Ba,
    /// Plans the change in a sandbox.
    Developer,
    /// Reviews a pull request.
    Reviewer,
    /// Plans a change that keeps behaviour.
    Refactor,
    /// Developer and reviewer together.
    Squad,
}

impl fmt::Display for AgentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
