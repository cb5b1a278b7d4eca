use pitcrew_agent_core::template;
use pitcrew_agent_core::template::{render, value};
use pitcrew_downstream::Forge;
use pitcrew_downstream::forge::{Pull, Remark, Written};
use serde::Serialize;

use super::{Noted, Review};
use crate::{Error, Project};

/// GitHub's answer when one line is not in its diff, or the user has a review pending.
const UNPROCESSABLE: u16 = 422;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Posted {
    summary: Written,
    /// How many comments on lines are new.
    comments: usize,
}

impl Project {
    pub(super) async fn post(
        &self,
        forge: &impl Forge,
        pull: &Pull,
        review: &mut Review,
    ) -> Result<(), Error> {
        let remark = |Noted { id, finding, .. }: &Noted| {
            Some(Remark::new(
                id.clone(),
                finding.path.clone()?,
                finding.line?,
                render(template!("remark.md"), value(finding)),
            ))
        };
        let remarks: Vec<_> =
            review.findings.iter().filter(|it| it.inline).filter_map(remark).collect();

        let _lock = self.posting_lock().await?;
        let summary = forge.summarize(pull, &review.summary).await?;
        let comments = match forge.remark(pull, &remarks).await {
            Err(error) if error.status() == Some(UNPROCESSABLE) => {
                review.gaps.push(format!("the findings are in the summary alone: {error}"));
                0
            }
            posted => posted?,
        };
        review.posted = Some(Posted { summary, comments });
        Ok(())
    }
}
