//! The agent that asks the questions that keep a ticket from being ready.

use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;
use pitcrew_agent_core::text::estimate_tokens;

use crate::error::Error;
use crate::runtime::audit::TimedStep;
use crate::runtime::{pulls, tickets};
use crate::usecases::work::routing::RoutedTicket;

/// The business analyst.
pub(crate) struct Analyst;

pub(crate) struct Questions {
    /// The questions as one message for the product owner, if there are any.
    pub(crate) message: Option<String>,
    /// How many of the questions were put on the ticket just now, if they were to be.
    pub(crate) posted: Option<usize>,
}

#[async_trait]
impl Agent<Arc<RoutedTicket>> for Analyst {
    type Report = Questions;
    type Error = Error;

    async fn work(&self, routed: &Arc<RoutedTicket>) -> Result<Questions, Error> {
        let step = TimedStep::begin("ba");
        let questions = &routed.readiness.questions;
        let list: String =
            questions.iter().zip(1..).map(|(it, n)| format!("\n{n}. {it}")).collect();
        let message =
            (!list.is_empty()).then(|| format!("Questions on {}:{list}", routed.ticket.key));
        let asked = post(routed).await.map(|posted| Questions { message, posted });
        routed.workspace.audit.end(step, asked, |asked| {
            (
                format!("{} questions", questions.len()),
                asked.message.as_deref().map_or(0, estimate_tokens),
            )
        })
    }
}

async fn post(
    RoutedTicket { workspace, backends, request, ticket, readiness, .. }: &RoutedTicket,
) -> Result<Option<usize>, Error> {
    let Some(tracker) = tickets::tracker_of(workspace, backends, ticket)?
        .filter(|_| request.post && !readiness.questions.is_empty())
    else {
        return Ok(None);
    };
    let _lock = pulls::posting_lock(workspace).await?;
    Ok(Some(tracker.ask(&ticket.key, &readiness.questions).await?))
}
