//! `do`: from a ticket to the agent that it needs.

use std::sync::Arc;

use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_agent_core::{Agent, AgentKind, Ticket};
use pitcrew_downstream::pasted;
use pitcrew_router::{LabelRouter, Readiness, Route, Router, Work};
use pitcrew_sandbox::Sandboxes;

use crate::agents::{Analyst, Developer, Job};
use crate::settings::Settings;
use crate::trail::Step;
use crate::{Error, Outcome, Project};

/// What a user asks of [`Project::work`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Order {
    /// The ticket's key. In a sandbox it may be left out.
    pub ticket: Option<String>,
    /// The ticket itself, pasted.
    pub text: Option<String>,
    forced: Vec<AgentKind>,
    /// The rules files to follow instead of the project's choice.
    pub rules_files: Vec<String>,
    /// Whether to give the route and readiness alone, and change nothing.
    pub dry_run: bool,
    /// Whether to post the result on the ticket.
    pub post: bool,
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
            AgentKind::Developer => outcome.planned(Developer.work(&job).await?),
            _ => {}
        }
        Ok(outcome)
    }

    pub(crate) async fn job(&self, mut order: Order) -> Result<Arc<Job>, Error> {
        if order.forced.len() > 1 {
            return Err(Error::TwoAgents);
        }
        order.text.take_if(|text| text.trim().is_empty());
        let project = if order.dry_run { &self.unrecorded() } else { self };
        let settings = project.settings()?;
        let (project, ticket) = project.intake(&order).await?;
        project
            .blocking(move |project| project.dispatch(order, ticket, settings).map(Arc::new))
            .await
    }

    /// The ticket, and this project recording under its key.
    async fn intake(&self, order: &Order) -> Result<(Self, Ticket), Error> {
        let step = Step::begin("ticket");
        let (key, ticket) = match (self.key(order.ticket.as_deref()), &order.text) {
            (Ok(key), None) => (key.clone(), self.ticket(&key).await),
            (key @ (Ok(_) | Err(Error::NoTicket)), Some(text)) => {
                // A paste with no key is new work, even when it comes from another ticket's sandbox.
                let ticket = pasted(order.ticket.as_ref().and(key.ok().as_ref()), text)?;
                (ticket.key.clone(), Ok(ticket))
            }
            (Err(error), _) => return Err(error),
        };
        let project = self.on(&key);
        let ticket = project.trail.end(step, ticket, |ticket| {
            let detail = format!("{:?} from {}", ticket.title, ticket.origin);
            (detail, estimate_tokens(&ticket.body.to_string()))
        })?;
        Ok((project, ticket.redacted()))
    }

    fn dispatch(&self, order: Order, ticket: Ticket, settings: Settings) -> Result<Job, Error> {
        let route = || -> Result<(Readiness, Route), Error> {
            let readiness = match order.dry_run {
                true => self.peek_readiness(&ticket)?,
                false => self.readiness(&ticket, order.text.as_deref())?,
            };
            let mut work = Work::new(&ticket, &readiness);
            work.forced = order.forced.first().copied();
            let labels = settings.routing.refactor_labels.as_deref();
            let route = labels.map_or_else(LabelRouter::default, LabelRouter::new).route(&work);
            Ok((readiness, route))
        };
        let describe =
            |(_, route): &(Readiness, Route)| (format!("{}: {}", route.agent, route.reason), 0);
        let (readiness, route) = self.trail.step("router", route, describe)?;
        Ok(Job { project: self.clone(), order, settings, ticket, readiness, route })
    }
}
