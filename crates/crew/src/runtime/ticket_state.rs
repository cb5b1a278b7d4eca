//! What pitcrew remembers about a ticket, beyond what its tracker has.

use pitcrew_agent_core::{Ticket, TicketKey, secret};
use pitcrew_downstream::{Specs, pasted};
use pitcrew_router::{CriteriaHistory, Readiness};
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::runtime::workspace::Workspace;

/// The content of a ticket's `state.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TicketState {
    /// The id that each criterion has been given.
    criteria: CriteriaHistory,
    /// A pasted ticket, so that its key alone resumes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pasted: Option<String>,
    /// The pasted text that `do` planned from, while that outranks the ticket's file or tracker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) planned: Option<PlannedText>,
    /// The path of the spec that the key was made for, so that the key alone reads it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) spec: Option<String>,
    /// The title as it was last read, so that `status` asks no service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pr_url: Option<String>,
    /// Whether its last sandbox was given up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_abandoned: bool,
}

/// Pasted text that a plan was made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlannedText {
    text: String,
    /// The digest of what the file or tracker said at that time, if either had the ticket.
    source: Option<String>,
}

impl Format for TicketState {
    const VERSION: u32 = 1;
}

pub(crate) fn file(workspace: &Workspace, key: &TicketKey) -> Store<TicketState> {
    Store::at(workspace.ticket_dir(key).join("state.json"))
}

/// The ticket's readiness, with the ids that its criteria had before. Nothing is stored.
pub(crate) fn peek_readiness(workspace: &Workspace, ticket: &Ticket) -> Result<Readiness, Error> {
    Ok(Readiness::of(ticket, &mut file(workspace, &ticket.key).load()?.criteria)?)
}

/// The ticket's readiness. The ids of new criteria are stored, and so is `text` if the ticket was pasted.
pub(crate) fn readiness(
    workspace: &Workspace,
    ticket: &Ticket,
    text: Option<&str>,
) -> Result<Readiness, Error> {
    file(workspace, &ticket.key).update(|state| {
        let readiness = Readiness::of(ticket, &mut state.criteria)?;
        state.pasted = text.map(|text| secret::redact(text).into_owned()).or(state.pasted.take());
        state.title = Some(ticket.title.clone());
        Ok(readiness)
    })?
}

/// Records where `spec` is, unless it is a file of `.tickets`, which its key finds anyway.
pub(crate) fn remember_spec(workspace: &Workspace, spec: &Ticket) -> Result<(), Error> {
    if Specs::is_key(&spec.key) {
        file(workspace, &spec.key).update(|state| state.spec = Some(spec.origin.clone()))?;
    }
    Ok(())
}

/// Records what a plan is being made from: `pasted`, or else the ticket's file or tracker.
pub(crate) fn plan_from(
    workspace: &Workspace,
    key: &TicketKey,
    pasted: Option<PlannedText>,
) -> Result<(), Error> {
    let store = file(workspace, key);
    if pasted.is_some() || store.load()?.planned.is_some() {
        store.update(|state| state.planned = pasted)?;
    }
    Ok(())
}

impl PlannedText {
    /// The `text` that is pasted now, while the ticket's file or tracker has `source`.
    pub(crate) fn new(text: &str, source: Option<&Ticket>) -> Self {
        Self { text: secret::redact(text).into_owned(), source: digest(source) }
    }

    /// The pasted ticket. If its `source` is online, comments and links still go there.
    pub(crate) fn ticket(&self, key: &TicketKey, source: Option<Ticket>) -> Result<Ticket, Error> {
        let mut ticket = pasted(Some(key), &self.text)?;
        if let Some(source) = source.filter(|source| source.is_online) {
            ticket.is_online = true;
            ticket.url = source.url;
        }
        Ok(ticket)
    }

    /// Whether `source` has been written or edited since the text was pasted.
    pub(crate) fn is_older_than(&self, source: Option<&Ticket>) -> bool {
        source.is_some() && digest(source) != self.source
    }
}

/// A digest of the ticket's words. Line endings and blank lines make no difference to it.
fn digest(source: Option<&Ticket>) -> Option<String> {
    let words = Vec::from_iter(source?.words().split_whitespace().map(str::to_owned)).join(" ");
    Some(Sha256::digest(words).iter().map(|byte| format!("{byte:02x}")).collect())
}
