use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;
use pitcrew_agent_core::text::estimate_tokens;

use super::Job;
use crate::Error;
use crate::trail::Step;

/// The business analyst.
pub(crate) struct Analyst;

pub(crate) struct Asked {
    /// For the product owner, if there is a question.
    pub(crate) message: Option<String>,
    /// How many of the questions were put on the ticket just now, if they were to be.
    pub(crate) posted: Option<usize>,
}

#[async_trait]
impl Agent<Arc<Job>> for Analyst {
    type Report = Asked;
    type Error = Error;

    async fn work(&self, job: &Arc<Job>) -> Result<Asked, Error> {
        let (step, questions) = (Step::begin("ba"), &job.readiness.questions);
        let list: String =
            questions.iter().zip(1..).map(|(it, n)| format!("\n{n}. {it}")).collect();
        let message = (!list.is_empty()).then(|| format!("Questions on {}:{list}", job.ticket.key));
        let asked = post(job).await.map(|posted| Asked { message, posted });
        job.project.trail.end(step, asked, |asked| {
            (
                format!("{} questions", questions.len()),
                asked.message.as_deref().map_or(0, estimate_tokens),
            )
        })
    }
}

async fn post(Job { project, order, ticket, readiness, .. }: &Job) -> Result<Option<usize>, Error> {
    let Some(tracker) =
        project.tracker_of(ticket)?.filter(|_| order.post && !readiness.questions.is_empty())
    else {
        return Ok(None);
    };
    let _lock = project.posting_lock().await?;
    Ok(Some(tracker.ask(&ticket.key, &readiness.questions).await?))
}
