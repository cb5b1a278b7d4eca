use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;

use super::{Developer, Job, Reviewed, Reviewer};
use crate::Error;

/// The developer and the reviewer, side by side.
pub(crate) struct Squad;

#[async_trait]
impl Agent<Arc<Job>> for Squad {
    type Report = Reviewed;
    type Error = Error;

    async fn work(&self, job: &Arc<Job>) -> Result<Reviewed, Error> {
        let review = async {
            Reviewer::review(job, job.project.pull_for(&job.ticket.key, &job.settings).await?).await
        };
        let mut both = Reviewed::default();
        match tokio::join!(Developer.work(job), review) {
            (Ok(planned), Ok(review)) => {
                (both.planned, both.review) = (Some(planned), Some(review));
                both.plan_fixes(job).await;
            }
            (Ok(planned), Err(error)) => {
                (both.planned, both.failures) =
                    (Some(planned), vec![format!("the reviewer failed: {error}")])
            }
            (Err(error), Ok(review)) => {
                (both.review, both.failures) =
                    (Some(review), vec![format!("the developer failed: {error}")])
            }
            (Err(developer), Err(reviewer)) => {
                return Err(Error::Squad(Box::new([developer, reviewer])));
            }
        }
        Ok(both)
    }
}
