use pitcrew_agent_core::template;
use pitcrew_agent_core::template::{render, value};
use pitcrew_downstream::Forge;
use pitcrew_downstream::forge::{Pull, Remark, Written};
use serde::Serialize;

use super::{Noted, Review};
use crate::{Error, Project};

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
        let summary = forge
            .summarize(pull, &|old| keeping_evidence(&review.summary, old, &pull.head))
            .await?;
        let comments = forge.remark(pull, &remarks).await.unwrap_or_else(|error| {
            review.gaps.push(format!("the new findings are in the summary alone: {error}"));
            0
        });
        review.posted = Some(Posted { summary, comments });
        Ok(())
    }
}

/// A review from a clone that ran no test does not wipe out what another has proven of the same commit.
fn keeping_evidence(summary: &str, old: Option<&str>, head: &str) -> String {
    let section = |text: &str| Some(text.find("<!-- evidence")?..text.find("<!-- /evidence")?);
    let proven = format!("<!-- evidence of {head} -->");
    let mut summary = summary.to_owned();
    if let Some(old) = old.filter(|old| old.contains(&proven) && !summary.contains(&proven))
        && let Some((ours, theirs)) = section(&summary).zip(section(old).and_then(|it| old.get(it)))
    {
        summary.replace_range(ours, theirs);
    }
    summary
}
