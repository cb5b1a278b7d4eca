//! `do`: takes a ticket to the agent that it needs, and has that agent work on it.

pub(crate) mod agents;
pub(crate) mod outcome;
pub(crate) mod plan;
pub(crate) mod request;
pub(crate) mod routing;

use std::fmt;

use pitcrew_agent_core::{Agent, AgentKind, TicketKey};
use pitcrew_sandbox::Sandboxes;
use serde::Serialize;

use self::agents::analyst::Analyst;
use self::agents::developer::Developer;
use self::agents::refactorer::Refactorer;
use self::agents::reviewer::Reviewer;
use self::agents::squad::Squad;
use self::outcome::Outcome;
use self::request::WorkRequest;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::services::Services;
use crate::runtime::tickets;
use crate::runtime::workspace::Workspace;
use crate::usecases::review;
use crate::usecases::review::report::Review;
use crate::usecases::review::subject::ReviewSubject;

/// What came of [`Project::review`](crate::Project::review). Both have the review's fields at the top of their JSON.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ReviewOutcome {
    /// A ticket's change was reviewed.
    Ticket(Box<Outcome>),
    /// A change with no ticket was reviewed.
    Branch(Box<Review>),
}

impl fmt::Display for ReviewOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ticket(outcome) => outcome.fmt(f),
            Self::Branch(review) => review.fmt(f),
        }
    }
}

/// Reads a ticket, routes it, and has that agent work on it.
pub(crate) async fn work(
    workspace: &Workspace,
    backends: &Backends,
    request: WorkRequest,
) -> Result<Outcome, Error> {
    let routed = routing::route(workspace, backends, request).await?;
    let mut outcome = Outcome::new(&routed);
    let existing = || routed.workspace.worktrees().find(&routed.ticket.key);
    match routed.route.agent {
        _ if routed.request.dry_run => outcome.previewed(existing()?),
        AgentKind::Ba => outcome.asked(Analyst.work(&routed).await?, existing()?),
        AgentKind::Reviewer => outcome.reviewed(Reviewer.work(&routed).await?, existing()?),
        AgentKind::Refactor => outcome.planned(Refactorer.work(&routed).await?),
        AgentKind::Squad => outcome.reviewed(Squad.work(&routed).await?, existing()?),
        _ => outcome.planned(Developer.work(&routed).await?),
    }
    Ok(outcome)
}

/// Has the reviewer work on the request's ticket or, with none, on its pull request or the present branch.
pub(crate) async fn review(
    workspace: &Workspace,
    backends: &Backends,
    request: WorkRequest,
) -> Result<ReviewOutcome, Error> {
    if request.text.is_none()
        && matches!(workspace.key(request.ticket.as_deref()), Err(Error::NoTicket))
    {
        return review_branch(workspace, backends, request).await;
    }
    review_ticket(workspace, backends, request).await
}

async fn review_ticket(
    workspace: &Workspace,
    backends: &Backends,
    request: WorkRequest,
) -> Result<ReviewOutcome, Error> {
    let request = WorkRequest { forced: vec![AgentKind::Reviewer], ..request };
    Ok(ReviewOutcome::Ticket(work(workspace, backends, request).await?.into()))
}

/// Reviews the request's pull request, or else the branch that is checked out.
async fn review_branch(
    workspace: &Workspace,
    backends: &Backends,
    request: WorkRequest,
) -> Result<ReviewOutcome, Error> {
    let forge = Services::of(workspace, backends)?.forge()?;
    let here = workspace.repo.here().facts()?.branch;
    let pull = match (forge, request.pr, &here) {
        (forge, Some(number), _) => Some(forge.ok_or(Error::NoForge)?.pull(number).await?),
        (Some(forge), None, Some(branch)) => forge.pull_of(branch).await?,
        _ => None,
    };
    // `release-2` has the form of a key too, so only one that a tracker knows counts.
    if let Some(key) = pull
        .as_ref()
        .map(|pull| &pull.branch)
        .or(here.as_ref())
        .and_then(|it| TicketKey::in_branch(it))
        && tickets::read(workspace, backends, &key).await.is_ok()
    {
        let ticket = Some(key.to_string());
        let pr = pull.map(|pull| pull.number);
        return review_ticket(workspace, backends, WorkRequest { ticket, pr, ..request }).await;
    }
    let subject = ReviewSubject {
        key: None,
        criteria: Vec::new(),
        pull,
        settings: workspace.settings()?,
        may_be_here: true,
        post: request.post,
    };
    Ok(ReviewOutcome::Branch(review::review(workspace, backends, subject).await?.into()))
}
