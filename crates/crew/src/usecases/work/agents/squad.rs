//! The agent that develops and reviews at once.

use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;

use super::developer::Developer;
use super::reviewer::{ReviewAndPlan, Reviewer};
use crate::error::Error;
use crate::runtime::pulls;
use crate::usecases::work::routing::RoutedTicket;

/// The developer and the reviewer, side by side.
pub(crate) struct Squad;

#[async_trait]
impl Agent<Arc<RoutedTicket>> for Squad {
    type Report = ReviewAndPlan;
    type Error = Error;

    async fn work(&self, routed: &Arc<RoutedTicket>) -> Result<ReviewAndPlan, Error> {
        let review = async {
            let RoutedTicket { workspace, backends, ticket, settings, .. } = &**routed;
            let pull = pulls::of_ticket(workspace, backends, &ticket.key, settings).await?;
            Reviewer::review(routed, pull).await
        };
        let mut both = ReviewAndPlan::default();
        match tokio::join!(Developer.work(routed), review) {
            (Ok(planned), Ok(review)) => {
                both.planned = Some(planned);
                both.review = Some(review);
                both.plan_fixes(routed).await;
            }
            (Ok(planned), Err(error)) => {
                both.planned = Some(planned);
                both.failures.push(format!("the reviewer failed: {error}"));
            }
            (Err(error), Ok(review)) => {
                both.review = Some(review);
                both.failures.push(format!("the developer failed: {error}"));
            }
            (Err(developer), Err(reviewer)) => {
                return Err(Error::Squad(Box::new([developer, reviewer])));
            }
        }
        Ok(both)
    }
}
