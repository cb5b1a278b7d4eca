//! `do`: from a ticket to the agent that it needs.

use std::fmt;
use std::sync::Arc;

use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{Agent, AgentKind, Ticket, TicketKey};
use pitcrew_downstream::forge::Pull;
use pitcrew_downstream::{Forge, pasted};
use pitcrew_router::{LabelRouter, Readiness, Route, Router, Work};
use pitcrew_sandbox::Sandboxes;
use serde::Serialize;

use crate::agents::{Analyst, Developer, Job, Refactorer, Reviewer, Squad};
use crate::settings::Settings;
use crate::ticket::Intake;
use crate::trail::Step;
use crate::{Error, Outcome, Project, Review};

/// What a user asks of [`Project::work`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Order {
    /// The ticket's key. In a sandbox it may be left out.
    pub ticket: Option<String>,
    /// The ticket itself, pasted.
    pub text: Option<String>,
    pub(crate) forced: Vec<AgentKind>,
    /// The rules files to follow instead of the project's choice.
    pub rules_files: Vec<String>,
    /// Whether to give the route and readiness alone, and change nothing.
    pub dry_run: bool,
    /// Whether to put the BA's questions on the ticket, or the review on the pull request.
    pub post: bool,
    /// The ticket, branch or commit to stack the ticket on.
    pub base: Option<String>,
    /// The pull request to review, if it is not that of the ticket's branch.
    pub pr: Option<u64>,
}

/// What came of [`Project::review`]. Both have the review's fields at the top of their JSON.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Reviewing {
    /// A ticket's change was reviewed.
    Ticket(Box<Outcome>),
    /// One with no ticket was.
    Branch(Box<Review>),
}

impl fmt::Display for Reviewing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ticket(outcome) => outcome.fmt(f),
            Self::Branch(review) => review.fmt(f),
        }
    }
}

impl Order {
    /// An order that forces `agent`.
    pub fn for_agent(agent: AgentKind) -> Self {
        Self { forced: vec![agent], ..Self::default() }
    }

    /// Forces `agent` if its flag `is_set`. Forcing two is an error.
    pub fn force(&mut self, is_set: bool, agent: AgentKind) -> &mut Self {
        self.forced.extend(is_set.then_some(agent));
        self
    }

    pub(crate) fn forces(&self, agent: AgentKind) -> bool {
        self.forced.contains(&agent)
    }
}

impl Project {
    /// Reads a ticket, routes it, and has that agent work on it.
    pub async fn work(&self, order: Order) -> Result<Outcome, Error> {
        let job = self.job(order).await?;
        let mut outcome = Outcome::new(&job);
        let existing = || job.project.sandboxes().find(&job.ticket.key);
        match job.route.agent {
            _ if job.order.dry_run => outcome.previewed(existing()?),
            AgentKind::Ba => outcome.asked(Analyst.work(&job).await?, existing()?),
            AgentKind::Reviewer => outcome.reviewed(Reviewer.work(&job).await?, existing()?),
            AgentKind::Refactor => outcome.planned(Refactorer.work(&job).await?),
            AgentKind::Squad => outcome.reviewed(Squad.work(&job).await?, existing()?),
            _ => outcome.planned(Developer.work(&job).await?),
        }
        Ok(outcome)
    }

    /// Has the reviewer work on the order's ticket or, with none, on its pull request or the present branch.
    pub async fn review(&self, order: Order) -> Result<Reviewing, Error> {
        if order.text.is_none() && matches!(self.key(order.ticket.as_deref()), Err(Error::NoTicket))
        {
            return self.review_branch(order).await;
        }
        self.review_ticket(order).await
    }

    pub(crate) async fn review_ticket(&self, order: Order) -> Result<Reviewing, Error> {
        Ok(Reviewing::Ticket(
            self.work(Order { forced: vec![AgentKind::Reviewer], ..order }).await?.into(),
        ))
    }

    pub(crate) async fn job(&self, mut order: Order) -> Result<Arc<Job>, Error> {
        if order.forced.len() > 1 {
            return Err(Error::TwoAgents);
        }
        order.text.take_if(|text| text.trim().is_empty());
        order.base.take_if(|base| base.trim().is_empty());
        let project = if order.dry_run { &self.unrecorded() } else { self };
        let settings = project.settings()?;
        let (key, pasted) = project.named_by(&order)?;
        let project = project.on(&key);
        let (intake, pull) = tokio::join!(
            project.intake(&order, &key, pasted),
            project.pull_to_route_by(&order, &key, &settings)
        );
        let intake = intake?;
        let pull = pull?;
        project
            .blocking(move |project| project.dispatch(order, intake, pull, settings).map(Arc::new))
            .await
    }

    /// The order's key, and its ticket if that was pasted.
    pub(crate) fn named_by(&self, order: &Order) -> Result<(TicketKey, Option<Ticket>), Error> {
        match (self.key(order.ticket.as_deref()), &order.text) {
            (Ok(key), None) => Ok((key, None)),
            (key @ (Ok(_) | Err(Error::NoTicket)), Some(text)) => {
                // A paste with no key is new work, even when it comes from another ticket's sandbox.
                let ticket = pasted(order.ticket.as_ref().and(key.ok().as_ref()), text)?;
                Ok((ticket.key.clone(), Some(ticket)))
            }
            (Err(error), _) => Err(error),
        }
    }

    async fn intake(
        &self,
        order: &Order,
        key: &TicketKey,
        pasted: Option<Ticket>,
    ) -> Result<Intake, Error> {
        let step = Step::begin("ticket");
        let intake = match pasted.zip(order.text.as_deref()) {
            Some((ticket, text)) => Ok(self.take_pasted(ticket, text).await),
            // A review plans nothing, so it goes by what was planned.
            None if order.forces(AgentKind::Reviewer) => {
                self.ticket(key).await.map(|ticket| Intake { ticket, pasted: None })
            }
            None => self.take_again(key).await,
        };
        let intake = intake.map(|intake| Intake { ticket: intake.ticket.redacted(), ..intake });
        self.trail.end(step, intake, |Intake { ticket, .. }| {
            (
                format!("{:?} from {}", ticket.title, ticket.origin),
                estimate_tokens(&ticket.body.to_string()),
            )
        })
    }

    async fn pull_to_route_by(
        &self,
        order: &Order,
        key: &TicketKey,
        settings: &Settings,
    ) -> Result<Option<Pull>, Error> {
        // Whoever names a base wants the sandbox to get it, which a review would not do.
        if (!order.forced.is_empty() || order.base.is_some()) && !order.forces(AgentKind::Reviewer)
        {
            return Ok(None);
        }
        let Some(number) = order.pr else { return self.pull_for(key, settings).await };
        let forge = self.services()?.forge()?.ok_or(Error::NoForge)?;
        Ok(Some(forge.pull(number).await?))
    }

    fn dispatch(
        &self,
        order: Order,
        Intake { ticket, pasted }: Intake,
        pull: Option<Pull>,
        settings: Settings,
    ) -> Result<Job, Error> {
        let route = || -> Result<(Readiness, Route), Error> {
            let readiness = match order.dry_run {
                true => self.peek_readiness(&ticket)?,
                false => self.readiness(&ticket, order.text.as_deref())?,
            };
            let mut work = Work::new(&ticket, &readiness);
            work.forced = order.forced.first().copied();
            work.open_pr = pull.as_ref().map(|pull| pull.number);
            let labels = settings.routing.refactor_labels.as_deref();
            let route = labels.map_or_else(LabelRouter::default, LabelRouter::new).route(&work);
            if let Some(pull) = pull.as_ref().filter(|_| !order.dry_run) {
                self.state(&ticket.key).update(|state| state.pr_url = Some(pull.url.clone()))?;
            }
            Ok((readiness, route))
        };
        let describe =
            |(_, route): &(Readiness, Route)| (format!("{}: {}", route.agent, route.reason), 0);
        let (readiness, route) = self.trail.step("router", route, describe)?;
        if !order.dry_run && !matches!(route.agent, AgentKind::Ba | AgentKind::Reviewer) {
            self.plan_from(&ticket.key, pasted)?;
        }
        Ok(Job { project: self.clone(), order, settings, ticket, readiness, route, pull })
    }
}
