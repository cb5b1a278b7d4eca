//! What tickets and conversations have cost.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use serde::Serialize;

use crate::{Event, Usage};

/// The steps and runs whose text a model reads. The text of the others is counted as part of the
/// plan, or is never shown.
const SENT: &[&str] =
    &["ba", "plan", "batch", "prompt", "get_context", "check", "repair", "commit", "review"];
const MAX_MILESTONES: usize = 100;

/// The figures of the events that passed a [`Filter`](crate::Filter).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The figures of all events.
    pub total: Figures,
    /// The figures of each ticket, by its key.
    pub tickets: BTreeMap<String, Figures>,
    /// The figures of each conversation, by its id.
    pub conversations: BTreeMap<String, Figures>,
    /// Each ticket's latest steps, coders and refusals, oldest first.
    #[serde(skip)]
    pub timelines: BTreeMap<String, VecDeque<Event>>,
    /// How many lines of the log were damaged and passed over.
    pub unreadable: usize,
}

/// Some events, added up.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// How many there were.
    pub events: usize,
    /// When the last one ended.
    pub last: Option<Timestamp>,
    /// The text that pitcrew gave a model, at four characters to the token.
    pub estimated_tokens_sent: usize,
    /// The tokens that outlines and excerpts spared the model, estimated in the same way.
    pub estimated_tokens_saved: usize,
    /// Milliseconds by step. `coder` is the time that a coding program took.
    pub stage_ms: BTreeMap<String, u64>,
    /// How often a coder was sent back.
    pub repair_rounds: usize,
    /// The commands and writes that were denied.
    pub refused: usize,
    /// The tokens and cost that coders have reported, if any has.
    pub usage: Option<Usage>,
}

impl Metrics {
    pub(crate) fn add(&mut self, event: Event) {
        self.total.add(&event);
        if let Some(id) = &event.conversation {
            self.conversations.entry(id.clone()).or_default().add(&event);
        }
        let Some(key) = event.ticket.clone() else { return };
        self.tickets.entry(key.clone()).or_default().add(&event);
        if is_refusal(&event)
            || event.kind == "agent"
            || event.kind == "step" && is_milestone(&event)
        {
            let timeline = self.timelines.entry(key).or_default();
            timeline.push_back(event);
            timeline.drain(..timeline.len().saturating_sub(MAX_MILESTONES));
        }
    }
}

impl Figures {
    fn add(&mut self, event: &Event) {
        let kind = event.kind.as_str();
        let name = event.name.as_str();
        self.events += 1;
        self.last = self.last.max(Some(event.at));
        if kind == "step" && SENT.contains(&name) || (kind, name) == ("run", "command") {
            self.estimated_tokens_sent = self.estimated_tokens_sent.saturating_add(event.tokens);
        }
        self.estimated_tokens_saved =
            self.estimated_tokens_saved.saturating_add(event.tokens_saved.unwrap_or(0));
        if matches!(kind, "step" | "agent") {
            let stage = self
                .stage_ms
                .entry(if kind == "agent" { "coder" } else { name }.to_owned())
                .or_default();
            *stage = stage.saturating_add(event.duration_ms);
        }
        self.repair_rounds += usize::from((kind, name) == ("step", "repair") && event.ok);
        self.refused += usize::from(is_refusal(event));
        if let Some(more) = event.usage {
            let sum = self.usage.get_or_insert_default();
            sum.input_tokens = sum.input_tokens.saturating_add(more.input_tokens);
            sum.output_tokens = sum.output_tokens.saturating_add(more.output_tokens);
            sum.micro_usd =
                sum.micro_usd.into_iter().chain(more.micro_usd).reduce(u64::saturating_add);
        }
    }
}

fn is_refusal(event: &Event) -> bool {
    event.kind == "verdict" && event.name == "deny"
}

/// Whether `event` belongs in a timeline. The small steps that lead up to a plan do only if they
/// failed.
fn is_milestone(event: &Event) -> bool {
    !event.ok
        || !["ticket", "context", "rules", "get_context", "proposal"].contains(&event.name.as_str())
}
