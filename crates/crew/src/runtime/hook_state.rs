//! Whether the editor's hooks guard a ticket, and which conversation works on it.

use std::path::Path;

use jiff::Timestamp;
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What the hooks know about one ticket.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HookState {
    /// Whether the hooks leave its sandbox alone. The next plan ends that.
    pub(crate) is_released: bool,
    /// A conversation that took the ticket on before this time is no longer bound to it.
    released_at: Option<Timestamp>,
    /// The last conversation that took the ticket on, and when it did.
    conversation: Option<(String, Timestamp)>,
}

/// One run of the MCP server.
#[derive(Clone, Debug)]
pub(crate) struct ServerSession {
    pub(crate) id: String,
    began: Timestamp,
}

impl Format for HookState {
    const VERSION: u32 = 1;
}

impl HookState {
    /// Whether a conversation that took the ticket on at `since` is still bound to it.
    pub(crate) fn binds(&self, since: Timestamp) -> bool {
        self.released_at.is_none_or(|at| at < since)
    }

    pub(crate) fn pass_to(&mut self, conversation: &str, since: Timestamp) {
        self.conversation = Some((conversation.to_owned(), since));
    }
}

impl ServerSession {
    pub(crate) fn new() -> Self {
        let began = Timestamp::now();
        Self { id: format!("mcp-{:x}-{}", began.as_second(), std::process::id()), began }
    }

    /// The id to record a ticket's events under. The server never learns the editor's id for its
    /// conversation, so it takes that of one which took the ticket on while the server was running.
    pub(crate) fn conversation_in(&self, state: HookState) -> String {
        state
            .conversation
            .filter(|(_, since)| *since >= self.began)
            .map_or(self.id.clone(), |(id, _)| id)
    }
}

pub(crate) fn file(ticket_dir: &Path) -> Store<HookState> {
    Store::at(ticket_dir.join("custody.json"))
}

/// Frees every conversation from the ticket, and has the hooks leave its sandbox alone.
pub(crate) fn release(ticket_dir: &Path) -> Result<(), Error> {
    let store = file(ticket_dir);
    // A broken file is replaced, so that `pitcrew release` is the way out of that too.
    let conversation = store.load().ok().and_then(|it| it.conversation);
    Ok(store.save(&HookState {
        is_released: true,
        released_at: Some(Timestamp::now()),
        conversation,
    })?)
}

/// Has the hooks guard the ticket's sandbox again, if it was released.
pub(crate) fn guard_again(ticket_dir: &Path) -> Result<(), Error> {
    let store = file(ticket_dir);
    if store.load()?.is_released {
        store.update(|state| state.is_released = false)?;
    }
    Ok(())
}
