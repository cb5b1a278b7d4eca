use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::{Agent, AgentKind};
use pitcrew_downstream::forge::Pull;
use pitcrew_sandbox::Sandboxes;

use super::{Developer, Job, Planned};
use crate::plan::Focus;
use crate::review::Subject;
use crate::{Error, Review};

/// Reviews the ticket's pull request or branch, and plans what that still waits for.
pub(crate) struct Reviewer;

/// Neither part is lost to a failure of the other.
#[derive(Default)]
pub(crate) struct Reviewed {
    pub(crate) review: Option<Review>,
    pub(crate) planned: Option<Planned>,
    pub(crate) failures: Vec<String>,
}

#[async_trait]
impl Agent<Arc<Job>> for Reviewer {
    type Report = Reviewed;
    type Error = Error;

    async fn work(&self, job: &Arc<Job>) -> Result<Reviewed, Error> {
        let review = Self::review(job, job.pull.clone()).await?;
        // A new sandbox runs its branch's set-up, and one who only reviews has no use for it.
        let wants_sandbox = !job.order.forces(AgentKind::Reviewer)
            && review.pr.as_ref().is_some_and(|pull| !pull.is_fork);
        let may_plan = wants_sandbox || job.project.sandboxes().find(&job.ticket.key)?.is_some();
        let mut reviewed = Reviewed { review: Some(review), ..Reviewed::default() };
        if may_plan {
            reviewed.plan_fixes(job).await;
        }
        Ok(reviewed)
    }
}

impl Reviewer {
    pub(super) async fn review(job: &Job, pull: Option<Pull>) -> Result<Review, Error> {
        let subject = Subject {
            key: Some(job.ticket.key.clone()),
            criteria: job.readiness.criteria.clone(),
            pull,
            settings: job.settings.clone(),
            may_be_here: job.order.forces(AgentKind::Reviewer),
            post: job.order.post,
        };
        job.project.review_of(subject).await
    }
}

impl Reviewed {
    /// Writes the plan with the open threads and red checks, if there are any.
    pub(super) async fn plan_fixes(&mut self, job: &Arc<Job>) {
        let Some(review) = self.review.as_ref().filter(|review| !review.fixes.is_empty()) else {
            return;
        };
        match Developer::plan(job, async { Focus::Fixes(review.fixes.clone()) }).await {
            Ok(planned) => drop(self.planned.replace(planned)),
            Err(error) => self.failures.push(format!("the fix plan was not written: {error}")),
        }
    }
}
