//! What `do` answers.

use std::fmt;
use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{AgentKind, RepoPath, TicketKey, secret, template};
use pitcrew_matrix_loop::{Evidence, Progress};
use pitcrew_router::{Readiness, Route};
use pitcrew_sandbox::{Origin, Sandbox};
use pitcrew_scope::Piece;
use serde::Serialize;

use super::agents::analyst::Questions;
use super::agents::developer::WrittenPlan;
use super::agents::reviewer::ReviewAndPlan;
use super::routing::RoutedTicket;
use crate::runtime::tickets;
use crate::usecases::review::report::Review;

/// What came of a [`WorkRequest`](crate::WorkRequest).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    status: Status,
    /// The agent, and why.
    #[serde(flatten)]
    pub route: Route,
    ticket: TicketLine,
    /// The criteria, flags and questions.
    pub readiness: Readiness,
    /// The questions as one message for the product owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox: Option<SandboxLine>,
    /// Where the plan is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<PlanLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    batch_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<Progress>,
    /// The commands that a check will run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<String>,
    /// The set-up commands that have been started in the background.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    setup: Vec<String>,
    /// How many of the questions were put on the ticket just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    questions_posted: Option<usize>,
    #[serde(flatten)]
    review: Option<Review>,
    /// Why one agent of two has failed, if the other has done its work.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    DryRun,
    Analysed,
    Planned,
    Reviewed,
}

#[derive(Clone, Debug, Serialize)]
struct TicketLine {
    key: TicketKey,
    title: String,
    origin: String,
}

#[derive(Clone, Debug, Serialize)]
struct SandboxLine {
    path: PathBuf,
    branch: String,
    base: String,
    base_commit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Origin>,
    copied: Vec<RepoPath>,
    changed: Vec<RepoPath>,
}

#[derive(Clone, Debug, Serialize)]
struct PlanLine {
    tokens: usize,
    rules: Vec<String>,
    context: Vec<Piece>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = self.progress.as_ref().map(|progress| Evidence::table(&progress.evidence));
        let (review, after_review) =
            self.review.as_ref().map(|it| (it.text(), it.next_step())).unzip();
        f.write_str(
            secret::redact(&render(
                template!("outcome.txt"),
                context! { table, review, after_review, ..value(self) },
            ))
            .trim(),
        )
    }
}

impl Outcome {
    pub(crate) fn new(
        RoutedTicket { ticket, request, settings, readiness, route, .. }: &RoutedTicket,
    ) -> Self {
        let is_redacted = readiness.criteria.iter().any(|it| it.text.contains(secret::MARK));
        let notes = [
            (
                request.post && route.agent == AgentKind::Ba && !ticket.is_online,
                "nothing was posted: this ticket is in no online tracker",
            ),
            (
                request.post && matches!(route.agent, AgentKind::Developer | AgentKind::Refactor),
                "nothing was posted: only questions and reviews are",
            ),
            (
                route.agent == AgentKind::Developer
                    && ticket.title.to_lowercase().starts_with("refactor"),
                "it has no label for a refactoring. If behaviour must stay, `do` it with `refactor` (`--refactor`)",
            ),
            (is_redacted, "something like a credential was taken out of a criterion"),
            (
                request.ticket.is_none() && ticket.key.as_str().starts_with(tickets::PASTED),
                "the pasted ticket has no key, so it was given one. If you change the ticket later, give that key with the new text",
            ),
        ];
        let notes = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned());

        Self {
            status: Status::DryRun,
            route: route.clone(),
            ticket: TicketLine {
                key: ticket.key.clone(),
                title: ticket.title.clone(),
                origin: ticket.origin.clone(),
            },
            readiness: readiness.clone(),
            message: None,
            sandbox: None,
            plan_path: None,
            plan: None,
            batch_id: None,
            progress: None,
            checks: Vec::new(),
            setup: Vec::new(),
            questions_posted: None,
            review: None,
            failures: Vec::new(),
            warnings: settings.warnings.iter().cloned().chain(notes).collect(),
        }
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| !sandbox.changed.is_empty())
    }

    pub(crate) fn previewed(&mut self, sandbox: Option<Sandbox>) {
        self.sandbox = sandbox.map(SandboxLine::new);
    }

    pub(crate) fn asked(
        &mut self,
        Questions { message, posted }: Questions,
        sandbox: Option<Sandbox>,
    ) {
        self.sandbox = sandbox.map(SandboxLine::new);
        self.status = Status::Analysed;
        self.message = message;
        self.questions_posted = posted;
    }

    pub(crate) fn reviewed(
        &mut self,
        ReviewAndPlan { review, planned, failures }: ReviewAndPlan,
        sandbox: Option<Sandbox>,
    ) {
        self.sandbox = sandbox.map(SandboxLine::new);
        self.status = Status::Reviewed;
        self.review = review;
        self.failures = failures;
        planned.into_iter().for_each(|planned| self.planned(planned));
    }

    pub(crate) fn planned(
        &mut self,
        WrittenPlan { batch, progress, opened, setup, changed, rules, context, path, tokens }: WrittenPlan,
    ) {
        self.status = Status::Planned;

        self.sandbox = Some(SandboxLine {
            state: Some(opened.origin),
            copied: opened.copied,
            changed,
            ..SandboxLine::new(opened.sandbox)
        });
        self.plan_path = Some(path);
        self.progress = Some(progress).filter(|it| !it.evidence.is_empty());
        self.checks = batch.commands().to_vec();
        self.setup = setup;
        self.batch_id = Some(batch.batch_id);
        let sources = rules.applied.into_iter().map(|rule| rule.source).collect();
        self.plan = Some(PlanLine { tokens, rules: sources, context: context.pieces });
        self.warnings.extend(opened.notes.into_iter().chain(rules.warnings));
    }
}

impl SandboxLine {
    fn new(sandbox: Sandbox) -> Self {
        let base_commit = sandbox.last_base_commit().to_owned();
        let Sandbox { path, branch, base, .. } = sandbox;
        Self {
            path,
            branch,
            base,
            base_commit,
            state: None,
            copied: Vec::new(),
            changed: Vec::new(),
        }
    }
}
