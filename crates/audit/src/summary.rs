//! Chooses events from the log, and adds them up by kind.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use crate::Event;

const DEFAULT_LATEST: usize = 20;
const MAX_LATEST: usize = 10_000;

/// Which events count. The default is all of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Only this ticket's.
    pub ticket: Option<String>,
    /// Only those of the conversations whose ids start like this.
    pub conversation: Option<String>,
    /// Only those of this kind or name.
    pub kind: Option<String>,
    /// Only those from this time on.
    pub since: Option<Timestamp>,
    /// Only those before this time.
    pub until: Option<Timestamp>,
    /// Only those that failed.
    pub failed: bool,
    /// How many to list: 20 unless given, and at most 10,000.
    pub limit: Option<usize>,
}

/// The events that passed a [`Filter`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The log that was read.
    pub path: PathBuf,
    /// How many passed.
    pub events: usize,
    /// Totals by kind and name, such as `git fetch`.
    pub totals: BTreeMap<String, Total>,
    /// The last ones, oldest first.
    pub latest: VecDeque<Event>,
    /// How many lines of the log were damaged and passed over.
    pub unreadable: usize,
}

/// Events of one kind and name, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// How many there were.
    pub count: usize,
    /// How many of them failed.
    pub failed: usize,
    /// The time they took.
    pub duration_ms: u64,
    /// The text they produced.
    pub tokens: usize,
}

impl Filter {
    pub(crate) fn admits(&self, event: &Event) -> bool {
        let is = |wanted: &String, found: &String| wanted.eq_ignore_ascii_case(found);
        self.ticket.iter().all(|key| event.ticket.iter().any(|ticket| is(key, ticket)))
            && self.kind.iter().all(|kind| is(kind, &event.kind) || is(kind, &event.name))
            && self.since.is_none_or(|since| event.at >= since)
            && self.until.is_none_or(|until| event.at < until)
            && self
                .conversation
                .iter()
                .all(|id| event.conversation.iter().any(|it| it.starts_with(id)))
            && !(self.failed && event.ok)
    }
}

impl Summary {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub(crate) fn add(&mut self, event: Event, filter: &Filter) {
        if !filter.admits(&event) {
            return;
        }
        self.events += 1;
        let total = self.totals.entry(format!("{} {}", event.kind, event.name)).or_default();
        total.count += 1;
        total.failed += usize::from(!event.ok);
        total.duration_ms = total.duration_ms.saturating_add(event.duration_ms);
        total.tokens = total.tokens.saturating_add(event.tokens);
        self.latest.push_back(event);
        if self.latest.len() > filter.limit.unwrap_or(DEFAULT_LATEST).min(MAX_LATEST) {
            self.latest.pop_front();
        }
    }
}
