//! One entry of the audit log, and the trait for whatever takes entries.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Each line carries its own version, since one log outlives many releases.
const VERSION: u32 = 1;

/// Takes events. It never fails the work that it records.
pub trait AuditSink: Send + Sync {
    /// Takes one event.
    fn record(&self, event: Event);
}

/// One thing that was done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    version: u32,
    /// When it ended.
    pub at: Timestamp,
    /// The key of the ticket it was done for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// The editor's id for the conversation or, where no hook has told it, that of the server's session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// What sort of thing it was, such as `step` or `git`.
    pub kind: String,
    /// Which one, such as `plan` or `fetch`.
    pub name: String,
    /// What came of it, for a person.
    pub detail: String,
    /// Whether it worked.
    pub ok: bool,
    /// How long it took.
    pub duration_ms: u64,
    /// The estimated size of the text it produced.
    pub tokens: usize,
    /// How much larger, by estimate, that would have been with every file whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens_saved: Option<usize>,
    /// The tokens that a model really used, if a coder has reported them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

/// A model's tokens and their price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// How many tokens the model read.
    pub input_tokens: u64,
    /// How many tokens the model wrote.
    pub output_tokens: u64,
    /// The price in millionths of a US dollar, if that is known.
    pub micro_usd: Option<u64>,
}

impl Usage {
    /// With the price in US dollars.
    pub fn new(input_tokens: u64, output_tokens: u64, cost: Option<f64>) -> Self {
        Self {
            input_tokens,
            output_tokens,
            micro_usd: cost.map(|dollars| (dollars * 1e6).round() as u64),
        }
    }
}

impl Event {
    /// Something that worked just now, took no time and produced no text.
    pub fn new(kind: &str, name: &str, detail: impl Into<String>) -> Self {
        Self {
            version: VERSION,
            at: Timestamp::now(),
            ticket: None,
            conversation: None,
            kind: kind.to_owned(),
            name: name.to_owned(),
            detail: detail.into(),
            ok: true,
            duration_ms: 0,
            tokens: 0,
            tokens_saved: None,
            usage: None,
        }
    }

    /// The same event, with how it went and how long it took.
    pub fn ended(self, ok: bool, took: Duration) -> Self {
        Self { ok, duration_ms: took.as_millis().try_into().unwrap_or(u64::MAX), ..self }
    }
}
