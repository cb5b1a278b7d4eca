//! Turns work into audit events.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use pitcrew_agent_core::TicketKey;
use pitcrew_agent_core::text::estimate_tokens;
use pitcrew_audit::{AuditSink, Event};
use pitcrew_downstream::Call;
use pitcrew_sandbox::{GitCall, Repo};

use crate::error::Error;

/// Records the events of one call. The default one drops them.
#[derive(Clone, Default)]
pub(crate) struct AuditRecorder {
    sink: Option<Arc<dyn AuditSink>>,
    ticket: Option<TicketKey>,
    pub(crate) conversation: Option<String>,
}

/// A step that has begun.
#[must_use]
pub(crate) struct TimedStep {
    name: &'static str,
    started: Instant,
    saved: Option<usize>,
}

/// What a step produced: a line about it, and its size in tokens.
pub(crate) type StepSummary = (String, usize);

impl TimedStep {
    pub(crate) fn begin(name: &'static str) -> Self {
        Self { name, started: Instant::now(), saved: None }
    }

    /// The same step, whose text is shorter by `tokens` than the files that it shows.
    pub(crate) fn saving(self, tokens: Option<usize>) -> Self {
        Self { saved: tokens, ..self }
    }
}

impl AuditRecorder {
    pub(crate) fn new(sink: Option<Arc<dyn AuditSink>>, conversation: Option<String>) -> Self {
        Self { sink, ticket: None, conversation }
    }

    pub(crate) fn for_ticket(&self, ticket: &TicketKey) -> Self {
        Self { ticket: Some(ticket.clone()), ..self.clone() }
    }

    /// Records how `step` went, and hands its result on.
    pub(crate) fn end<T>(
        &self,
        step: TimedStep,
        result: Result<T, impl Into<Error>>,
        describe: impl FnOnce(&T) -> StepSummary,
    ) -> Result<T, Error> {
        let result = result.map_err(Into::into);
        let (detail, tokens) =
            result.as_ref().map_or_else(|error| (error.to_string(), 0), describe);
        let mut event = Event::new("step", step.name, detail);
        event.tokens_saved = step.saved;
        self.record(event.ended(result.is_ok(), step.started.elapsed()), tokens);
        result
    }

    /// Does and records one step.
    pub(crate) fn step<T, E: Into<Error>>(
        &self,
        name: &'static str,
        work: impl FnOnce() -> Result<T, E>,
        describe: impl FnOnce(&T) -> StepSummary,
    ) -> Result<T, Error> {
        self.end(TimedStep::begin(name), work(), describe)
    }

    pub(crate) fn git(&self, call: &GitCall<'_>) {
        let detail = call.result.map_or_else(ToString::to_string, |_| call.line.to_owned());
        let event =
            Event::new("git", call.subcommand, detail).ended(call.result.is_ok(), call.took);
        self.record(event, call.result.map_or(0, estimate_tokens));
    }

    pub(crate) fn call(&self, call: &Call<'_>) {
        let kind = if call.is_tool { "downstream" } else { "service" };
        self.record(Event::new(kind, call.to, call.detail).ended(call.ok, call.took), 0);
    }

    pub(crate) fn record(&self, mut event: Event, tokens: usize) {
        event.ticket = self.ticket.as_ref().map(ToString::to_string);
        event.conversation.clone_from(&self.conversation);
        event.tokens = tokens;
        tracing::debug!(event.kind, event.name, event.ok, event.duration_ms);
        if let Some(sink) = &self.sink {
            sink.record(event);
        }
    }
}

/// The path of a repository's audit log.
pub(crate) fn log_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("audit.jsonl")
}
