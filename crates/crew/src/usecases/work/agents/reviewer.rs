//! The agent that reviews a change, and plans the fixes.

use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::{Agent, AgentKind};
use pitcrew_downstream::forge::Pull;
use pitcrew_sandbox::Sandboxes;

use super::developer::{Developer, WrittenPlan};
use crate::error::Error;
use crate::usecases::review;
use crate::usecases::review::report::Review;
use crate::usecases::review::subject::ReviewSubject;
use crate::usecases::work::plan::focus::Focus;
use crate::usecases::work::routing::RoutedTicket;

/// Reviews the ticket's pull request or branch, and plans the fixes that it still needs.
pub(crate) struct Reviewer;

/// A review and a plan. If one of them fails, the other is still given.
#[derive(Default)]
pub(crate) struct ReviewAndPlan {
    pub(crate) review: Option<Review>,
    pub(crate) planned: Option<WrittenPlan>,
    pub(crate) failures: Vec<String>,
}

#[async_trait]
impl Agent<Arc<RoutedTicket>> for Reviewer {
    type Report = ReviewAndPlan;
    type Error = Error;

    async fn work(&self, routed: &Arc<RoutedTicket>) -> Result<ReviewAndPlan, Error> {
        let review = Self::review(routed, routed.pull.clone()).await?;
        // A new sandbox would run the branch's set-up, which a user who asks only for a review does not want.
        let wants_sandbox = !routed.request.forces(AgentKind::Reviewer)
            && review.pr.as_ref().is_some_and(|pull| !pull.is_fork);
        let may_plan =
            wants_sandbox || routed.workspace.worktrees().find(&routed.ticket.key)?.is_some();
        let mut reviewed = ReviewAndPlan { review: Some(review), ..ReviewAndPlan::default() };
        if may_plan {
            reviewed.plan_fixes(routed).await;
        }
        Ok(reviewed)
    }
}

impl Reviewer {
    pub(super) async fn review(routed: &RoutedTicket, pull: Option<Pull>) -> Result<Review, Error> {
        let subject = ReviewSubject {
            key: Some(routed.ticket.key.clone()),
            criteria: routed.readiness.criteria.clone(),
            pull,
            settings: routed.settings.clone(),
            may_be_here: routed.request.forces(AgentKind::Reviewer),
            post: routed.request.post,
        };
        review::review(&routed.workspace, &routed.backends, subject).await
    }
}

impl ReviewAndPlan {
    /// Writes the plan with the open threads and red checks, if there are any.
    pub(super) async fn plan_fixes(&mut self, routed: &Arc<RoutedTicket>) {
        let Some(review) = self.review.as_ref().filter(|review| !review.fixes.is_empty()) else {
            return;
        };
        match Developer::plan(routed, async { Focus::Fixes(review.fixes.clone()) }).await {
            Ok(planned) => drop(self.planned.replace(planned)),
            Err(error) => self.failures.push(format!("the fix plan was not written: {error}")),
        }
    }
}
