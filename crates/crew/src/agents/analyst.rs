use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;
use pitcrew_agent_core::text::estimate_tokens;

use super::Job;
use crate::Error;

/// The business analyst. Its report is a message for the product owner, if there is a question.
pub(crate) struct Analyst;

#[async_trait]
impl Agent<Arc<Job>> for Analyst {
    type Report = Option<String>;
    type Error = Error;

    async fn work(&self, job: &Arc<Job>) -> Result<Option<String>, Error> {
        let questions = &job.readiness.questions;
        let write = || {
            let list: String =
                questions.iter().zip(1..).map(|(it, n)| format!("\n{n}. {it}")).collect();
            Ok::<_, Error>(
                (!list.is_empty()).then(|| format!("Questions on {}:{list}", job.ticket.key)),
            )
        };
        job.project.trail.step("ba", write, |message| {
            (
                format!("{} questions", questions.len()),
                message.as_deref().map_or(0, estimate_tokens),
            )
        })
    }
}
