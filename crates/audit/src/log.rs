//! The audit log as a rotating file of JSON lines.

use std::path::PathBuf;

use pitcrew_agent_core::{secret, text};
use pitcrew_storage::{Error, Journal};

use crate::{AuditSink, Event, Filter, Metrics, Summary};

const MAX_DETAIL_CHARS: usize = 2000;
/// The size at which the file is rotated. The files that are kept hold about a million events.
const FILE_BYTES: u64 = 8 << 20;
const KEPT_FILES: usize = 30;

/// Events in a file that many processes append to.
#[derive(Clone, Debug)]
pub struct Log {
    journal: Journal,
}

impl Log {
    /// The log at `path`. It is made with its first event.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { journal: Journal::at(path).rotating(FILE_BYTES, KEPT_FILES) }
    }

    /// Reads the log once, keeping only totals and the latest events in memory.
    pub fn summarize(&self, filter: &Filter) -> Result<Summary, Error> {
        let mut summary = Summary::new(self.journal.path());
        summary.unreadable = self.journal.scan(|event| summary.add(event, filter))?;
        Ok(summary)
    }

    /// Reads the log once, keeping only figures and each ticket's latest milestones in memory.
    pub fn measure(&self, filter: &Filter) -> Result<Metrics, Error> {
        let mut metrics = Metrics::default();
        let unreadable = self.journal.scan(|event| {
            if filter.admits(&event) {
                metrics.add(event);
            }
        })?;
        Ok(Metrics { unreadable, ..metrics })
    }
}

impl AuditSink for Log {
    fn record(&self, mut event: Event) {
        // The text is redacted before it is clipped, since half a credential would no longer look
        // like one.
        event.detail = text::clip(&secret::redact(&event.detail), MAX_DETAIL_CHARS).into_owned();
        event.name = secret::redact(&event.name).into_owned();
        if let Err(error) = self.journal.append(&event) {
            tracing::warn!("an event is missing from the audit log: {error}");
        }
    }
}
