//! The agent that plans a change that keeps behaviour.

use std::sync::Arc;

use async_trait::async_trait;
use pitcrew_agent_core::Agent;
use pitcrew_downstream::{Analyzer, SonarIssue, Version};

use super::developer::{Developer, WrittenPlan};
use crate::error::Error;
use crate::runtime::services::Services;
use crate::usecases::work::plan::focus::Focus;
use crate::usecases::work::routing::RoutedTicket;

/// Plans a change that keeps the public API and every passing test, with SonarQube's issues in its files.
pub(crate) struct Refactorer;

#[async_trait]
impl Agent<Arc<RoutedTicket>> for Refactorer {
    type Report = WrittenPlan;
    type Error = Error;

    async fn work(&self, routed: &Arc<RoutedTicket>) -> Result<WrittenPlan, Error> {
        let mut gap = None;
        let focus = async {
            Focus::Refactoring(
                issues(routed).await.map_err(|error| gap = Some(error)).unwrap_or_default(),
            )
        };
        let mut planned = Developer::plan(routed, focus).await?;
        planned
            .opened
            .notes
            .extend(gap.map(|error| format!("SonarQube's issues could not be read: {error}")));
        Ok(planned)
    }
}

async fn issues(routed: &RoutedTicket) -> Result<Vec<SonarIssue>, Error> {
    let Some(sonar) =
        Services::of(&routed.workspace, &routed.backends)?.analyzer(&routed.settings)?
    else {
        return Ok(Vec::new());
    };
    Ok(sonar.analysis(Version::Main).await?.issues)
}
