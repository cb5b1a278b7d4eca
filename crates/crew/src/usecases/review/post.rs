//! Puts a review on its pull request.

use pitcrew_agent_core::template;
use pitcrew_agent_core::template::{render, value};
use pitcrew_downstream::Forge;
use pitcrew_downstream::forge::{Pull, Remark};

use super::findings::ReviewFinding;
use super::report::{Posted, Review};
use crate::error::Error;
use crate::runtime::pulls;
use crate::runtime::workspace::Workspace;

pub(super) async fn post(
    workspace: &Workspace,
    forge: &dyn Forge,
    pull: &Pull,
    review: &mut Review,
) -> Result<(), Error> {
    let remark = |ReviewFinding { id, finding, .. }: &ReviewFinding| {
        Some(Remark::new(
            id.clone(),
            finding.path.clone()?,
            finding.line?,
            render(template!("remark.md"), value(finding)),
        ))
    };
    let remarks: Vec<_> =
        review.findings.iter().filter(|it| it.inline).filter_map(remark).collect();

    let _lock = pulls::posting_lock(workspace).await?;
    let summary =
        forge.summarize(pull, &|old| keeping_evidence(&review.summary, old, &pull.head)).await?;
    let comments = forge.remark(pull, &remarks).await.unwrap_or_else(|error| {
        review.gaps.push(format!("the new findings are in the summary alone: {error}"));
        0
    });
    review.posted = Some(Posted { summary, comments });
    Ok(())
}

/// The new summary, with the evidence of the `old` one if only that has tested the commit `head`.
/// So a review from a clone that ran no test does not erase what another has proven.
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
