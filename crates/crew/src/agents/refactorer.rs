use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;
use pitcrew_downstream::{Analyzer, SonarIssue, Version};

use super::{Developer, Job, Planned};
use crate::Error;
use crate::plan::Focus;

/// Plans a change that keeps the public API and every passing test, with SonarQube's issues in its files.
pub(crate) struct Refactorer;

#[async_trait]
impl Agent<Arc<Job>> for Refactorer {
    type Report = Planned;
    type Error = Error;

    async fn work(&self, job: &Arc<Job>) -> Result<Planned, Error> {
        let mut gap = None;
        let focus = async {
            Focus::Refactoring(
                issues(job).await.map_err(|error| gap = Some(error)).unwrap_or_default(),
            )
        };
        let mut planned = Developer::plan(job, focus).await?;
        planned
            .opened
            .notes
            .extend(gap.map(|error| format!("SonarQube's issues could not be read: {error}")));
        Ok(planned)
    }
}

async fn issues(job: &Job) -> Result<Vec<SonarIssue>, Error> {
    let Some(sonar) = job.project.services()?.analyzer(&job.settings)? else {
        return Ok(Vec::new());
    };
    Ok(sonar.analysis(Version::Main).await?.issues)
}
