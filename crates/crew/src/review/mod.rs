//! Reviewing a pull request or a branch: evidence first, then findings, then what a model should read.

mod change;
mod findings;
mod hunks;
mod post;
mod preview;

use std::fmt;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{Criterion, TicketKey, secret, template};
use pitcrew_downstream::forge::{Discussion, Pull, RedCheck, Thread};
use pitcrew_downstream::{Analysis, Analyzer, Forge, Gate, GitHub, Version};
use pitcrew_matrix_loop::{Doubt, Evidence};
use serde::Serialize;

use self::change::Change;
use self::findings::Noted;
use self::hunks::Hunk;
use self::post::Posted;
use self::preview::Preview;
use crate::settings::Settings;
use crate::trail::Step;
use crate::{Error, Order, Project, Reviewing};

/// What a reply leaves for the review, beside the lines of `do`.
const REPLY_CHARS: usize = 6800;

/// What is to be reviewed.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) key: Option<TicketKey>,
    pub(crate) criteria: Vec<Criterion>,
    pub(crate) pull: Option<Pull>,
    pub(crate) settings: Settings,
    /// Whether a ticket that has no branch means the one that is checked out.
    pub(crate) may_be_here: bool,
    pub(crate) post: bool,
}

/// A review, which is a preview unless it says that it was posted.
#[derive(Clone, Debug, Serialize)]
pub struct Review {
    /// What was compared with what.
    reviewed: String,
    pub(crate) pr: Option<Pull>,
    files_changed: usize,
    evidence: Vec<Evidence>,
    /// Those of the check, with the coder's answers.
    doubts: Vec<Doubt>,
    /// The worst first.
    findings: Vec<Noted>,
    /// How many of them are critical or high.
    blocking: usize,
    quality_gate: Option<Gate>,
    pub(crate) fixes: Fixes,
    preview: Option<Preview>,
    hunks: Vec<Hunk>,
    /// The summary comment, as it is or would be posted.
    summary: String,
    posted: Option<Posted>,
    /// What was not looked at, and why.
    gaps: Vec<String>,
}

/// What a pull request waits for.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Fixes {
    threads: Vec<Thread>,
    checks: Vec<RedCheck>,
}

impl Fixes {
    pub(crate) fn is_empty(&self) -> bool {
        self.threads.is_empty() && self.checks.is_empty()
    }
}

impl Project {
    /// Reviews the order's pull request, or else the branch that is checked out.
    pub(crate) async fn review_branch(&self, order: Order) -> Result<Reviewing, Error> {
        let (forge, here) = (self.services()?.forge()?, self.repo.here().facts()?.branch);
        let pull = match (forge, order.pr, &here) {
            (forge, Some(number), _) => Some(forge.ok_or(Error::NoForge)?.pull(number).await?),
            (Some(forge), None, Some(branch)) => forge.pull_of(branch).await?,
            _ => None,
        };
        // `release-2` has the form of a key too, so only one that a tracker knows counts.
        if let Some(key) = pull
            .as_ref()
            .map(|pull| &pull.branch)
            .or(here.as_ref())
            .and_then(|it| TicketKey::in_branch(it))
            && self.ticket(&key).await.is_ok()
        {
            let (ticket, pr) = (Some(key.to_string()), pull.map(|pull| pull.number));
            return self.review_ticket(Order { ticket, pr, ..order }).await;
        }
        let subject = Subject {
            key: None,
            criteria: Vec::new(),
            pull,
            settings: self.settings()?,
            may_be_here: true,
            post: order.post,
        };
        Ok(Reviewing::Branch(self.review_of(subject).await?.into()))
    }

    pub(crate) async fn review_of(&self, subject: Subject) -> Result<Review, Error> {
        let step = Step::begin("review");
        let review = self.gather(&subject).await;
        self.trail.end(step, review, |review| {
            let tokens = pitcrew_agent_core::text::estimate_tokens(&review.text());
            (format!("{}: {} findings", review.reviewed, review.findings.len()), tokens)
        })
    }

    async fn gather(&self, subject: &Subject) -> Result<Review, Error> {
        let forge = self.services()?.forge()?;
        let remote = forge.as_ref().zip(subject.pull.as_ref());
        let (change, (discussion, checks), analysis, preview) = tokio::join!(
            self.change(subject, remote),
            feedback(remote),
            self.analysis(subject),
            self.preview(subject)
        );
        let mut change: Change = change?;

        let mut gaps = std::mem::take(&mut change.gaps);
        let discussion = or_gap(discussion, "the threads", &mut gaps);
        let checks = or_gap(checks, "the checks", &mut gaps);
        let analysis = or_gap(analysis, "SonarQube's analysis", &mut gaps);
        let preview = or_gap(preview, "the preview", &mut gaps);
        gaps.extend(discussion.gaps);
        let is_other = |(key, pull): &(&TicketKey, &Pull)| {
            TicketKey::in_branch(&pull.branch).is_some() && !key.is_in_branch(&pull.branch)
        };
        let mismatch = subject.key.as_ref().zip(subject.pull.as_ref()).filter(is_other);
        gaps.extend(mismatch.map(|(key, _)| {
            format!("the criteria are those of {key}, which the branch does not name")
        }));
        let unlisted = analysis.as_ref().map(|it| it.unlisted).filter(|count| *count > 0);
        gaps.extend(
            unlisted.map(|count| format!("SonarQube has {count} more issues than it lists")),
        );

        let issues = analysis.as_ref().map_or(&[][..], |it| &it.issues);
        let mut findings =
            findings::collect(&change, &self.patterns()?, issues, subject.pull.is_some());
        findings.retain(|finding| !discussion.resolved.contains(&finding.id));
        let mut review = Review {
            reviewed: change.reviewed.clone(),
            pr: subject.pull.clone(),
            files_changed: change.files.len(),
            evidence: change.evidence(subject),
            doubts: change.standing.as_ref().map(|it| it.doubts.clone()).unwrap_or_default(),
            blocking: findings.iter().filter(|it| it.is_blocking()).count(),
            hunks: hunks::of(&change.files, &findings),
            findings,
            quality_gate: analysis.map(|it| it.gate),
            fixes: Fixes { threads: discussion.open, checks },
            preview,
            summary: String::new(),
            posted: None,
            gaps,
        };
        review.summary = review.markdown();
        match remote.filter(|_| subject.post) {
            Some((forge, pull)) => self.post(forge, pull, &mut review).await?,
            None => review.gaps.extend(
                subject
                    .post
                    .then(|| "nothing was posted, since there is no pull request".to_owned()),
            ),
        }
        Ok(review)
    }

    async fn analysis(
        &self,
        Subject { key, pull, settings, .. }: &Subject,
    ) -> Result<Option<Analysis>, Error> {
        let Some(sonar) = self.services()?.analyzer(settings)? else { return Ok(None) };
        let branch = match key {
            Some(key) => Some(self.branches().of(key, &settings.layout())?.name),
            None => self.repo.here().facts()?.branch,
        };
        let version = pull
            .as_ref()
            .map(|pull| Version::Pull(pull.number))
            .or(branch.as_deref().map(Version::Branch));
        Ok(Some(sonar.analysis(version.unwrap_or(Version::Main)).await?))
    }
}

async fn feedback(
    remote: Option<(&GitHub, &Pull)>,
) -> (Result<Discussion, Error>, Result<Vec<RedCheck>, Error>) {
    let Some((forge, pull)) = remote else { return (Ok(Discussion::default()), Ok(Vec::new())) };
    let (discussion, checks) = tokio::join!(forge.discussion(pull), forge.red_checks(pull));
    (discussion.map_err(Error::from), checks.map_err(Error::from))
}

fn or_gap<T: Default>(part: Result<T, Error>, what: &str, gaps: &mut Vec<String>) -> T {
    part.map_err(|error| gaps.push(format!("{what} could not be read: {error}")))
        .unwrap_or_default()
}

impl Review {
    /// All but the next step. The hunks get the room that the rest leaves.
    pub(crate) fn text(&self) -> String {
        let text = render(
            template!("review.txt"),
            context! { table => Evidence::table(&self.evidence), ..value(self) },
        );
        let hunks = hunks::shown(&self.hunks, REPLY_CHARS.saturating_sub(text.len()));
        secret::redact(format!("{}\n\n{hunks}", text.trim()).trim()).into_owned()
    }

    pub(crate) fn next_step(&self) -> String {
        render(template!("review_next.txt"), value(self)).trim().to_owned()
    }

    fn markdown(&self) -> String {
        let text = render(
            template!("summary.md"),
            context! { table => Evidence::markdown(&self.evidence), ..value(self) },
        );
        secret::redact(text.trim()).into_owned()
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\nNext: {}", self.text(), self.next_step())
    }
}
