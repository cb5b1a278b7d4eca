//! `review`: reviews a pull request or a branch: evidence first, then findings, then what a model should read.

mod change;
mod findings;
mod gaps;
mod hunks;
mod post;
mod preview;
pub(crate) mod report;
pub(crate) mod subject;

use pitcrew_agent_core::TicketKey;
use pitcrew_downstream::forge::{Checks, Discussion, Pull};
use pitcrew_downstream::{Analysis, Analyzer, Version};

use self::change::Change;
use self::report::{Fixes, Review};
use self::subject::ReviewSubject;
use crate::backends::Backends;
use crate::error::Error;
use crate::runtime::audit::TimedStep;
use crate::runtime::rule_sources;
use crate::runtime::services::{ProjectForge, Services};
use crate::runtime::workspace::Workspace;

pub(crate) async fn review(
    workspace: &Workspace,
    backends: &Backends,
    subject: ReviewSubject,
) -> Result<Review, Error> {
    let step = TimedStep::begin("review");
    let review = gather(workspace, backends, &subject).await;
    workspace.audit.end(step, review, |review| {
        let tokens = pitcrew_agent_core::text::estimate_tokens(&review.text());
        (format!("{}: {} findings", review.reviewed, review.findings.len()), tokens)
    })
}

async fn gather(
    workspace: &Workspace,
    backends: &Backends,
    subject: &ReviewSubject,
) -> Result<Review, Error> {
    let forge = Services::of(workspace, backends)?.forge()?;
    let remote = forge.as_ref().zip(subject.pull.as_ref());
    let (change, (discussion, checks), analysis, preview) = tokio::join!(
        change::read(workspace, backends, subject, remote),
        feedback(remote),
        analysis(workspace, backends, subject),
        preview::visit(workspace, backends, subject)
    );
    let mut change: Change = change?;

    let mut gaps = std::mem::take(&mut change.gaps);
    let discussion = gaps::or_gap(discussion, "the threads", &mut gaps);
    let checks = gaps::or_gap(checks, "the checks", &mut gaps);
    let analysis = gaps::or_gap(analysis, "SonarQube's analysis", &mut gaps);
    let preview = gaps::or_gap(preview, "the preview", &mut gaps);
    gaps.extend(discussion.gaps.into_iter().chain(checks.gaps));
    let is_other = |(key, pull): &(&TicketKey, &Pull)| {
        TicketKey::in_branch(&pull.branch).is_some() && !key.is_in_branch(&pull.branch)
    };
    let mismatch = subject.key.as_ref().zip(subject.pull.as_ref()).filter(is_other);
    gaps.extend(mismatch.map(|(key, _)| {
        format!("the criteria are those of {key}, which the branch does not name")
    }));
    let unlisted = analysis.as_ref().map(|it| it.unlisted).filter(|count| *count > 0);
    gaps.extend(unlisted.map(|count| format!("SonarQube has {count} more issues than it lists")));

    let issues = analysis.as_ref().map_or(&[][..], |it| &it.issues);
    let mut findings = findings::collect(
        &change,
        &rule_sources::patterns(&workspace.repo)?,
        issues,
        subject.pull.is_some(),
    );
    findings.retain(|finding| !discussion.resolved.contains(&finding.id));
    let mut review = Review {
        reviewed: change.reviewed.clone(),
        pr: subject.pull.clone(),
        files_changed: change.files.len(),
        evidence: change.evidence(subject),
        doubts: change.check.as_ref().map(|it| it.doubts.clone()).unwrap_or_default(),
        blocking: findings.iter().filter(|it| it.is_blocking()).count(),
        hunks: hunks::of(&change.files, &findings),
        findings,
        quality_gate: analysis.map(|it| it.gate),
        fixes: Fixes { threads: discussion.open, checks: checks.red },
        preview,
        summary: String::new(),
        posted: None,
        gaps,
    };
    review.summary = review.markdown();
    match remote.filter(|_| subject.post) {
        Some((forge, pull)) => post::post(workspace, &**forge, pull, &mut review).await?,
        None => review.gaps.extend(
            subject.post.then(|| "nothing was posted, since there is no pull request".to_owned()),
        ),
    }
    Ok(review)
}

async fn analysis(
    workspace: &Workspace,
    backends: &Backends,
    ReviewSubject { key, pull, settings, .. }: &ReviewSubject,
) -> Result<Option<Analysis>, Error> {
    let Some(sonar) = Services::of(workspace, backends)?.analyzer(settings)? else {
        return Ok(None);
    };
    let branch = match key {
        Some(key) => Some(workspace.branches().of(key, &settings.layout())?.name),
        None => workspace.repo.here().facts()?.branch,
    };
    let version = pull
        .as_ref()
        .map(|pull| Version::Pull(pull.number))
        .or(branch.as_deref().map(Version::Branch));
    Ok(Some(sonar.analysis(version.unwrap_or(Version::Main)).await?))
}

async fn feedback(
    remote: Option<(&ProjectForge, &Pull)>,
) -> (Result<Discussion, Error>, Result<Checks, Error>) {
    let Some((forge, pull)) = remote else {
        return (Ok(Discussion::default()), Ok(Checks::default()));
    };
    let (discussion, checks) = tokio::join!(forge.discussion(pull), forge.checks(pull));
    (discussion.map_err(Error::from), checks.map_err(Error::from))
}
