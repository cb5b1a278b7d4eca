//! Whether the hooks guard a ticket, and whose conversation it is in.

use jiff::Timestamp;
use pitcrew_agent_core::{TicketKey, displayed_by};
use pitcrew_audit::Event;
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use crate::{Error, Project};

/// `custody.json` of a ticket.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Custody {
    /// Whether its sandbox is free too. The next plan ends that.
    pub(crate) is_released: bool,
    /// Conversations that took it on before this are free.
    released_at: Option<Timestamp>,
    /// The last to take it on, and when.
    conversation: Option<(String, Timestamp)>,
}

impl Format for Custody {
    const VERSION: u32 = 1;
}

/// One run of a server.
#[derive(Clone, Debug)]
pub(crate) struct Session {
    pub(crate) id: String,
    began: Timestamp,
}

/// The tickets that the hooks have just let go of.
#[derive(Debug, Serialize)]
pub struct Released {
    released: Vec<TicketKey>,
}

displayed_by!(Released, "released.txt");

impl Custody {
    pub(super) fn holds(&self, since: Timestamp) -> bool {
        self.released_at.is_none_or(|at| at < since)
    }

    pub(super) fn pass_to(&mut self, conversation: &str, since: Timestamp) {
        self.conversation = Some((conversation.to_owned(), since));
    }
}

impl Session {
    pub(crate) fn new() -> Self {
        let began = Timestamp::now();
        Self { id: format!("mcp-{:x}-{}", began.as_second(), std::process::id()), began }
    }

    /// A conversation that took a ticket on while this server ran is the one that it serves.
    pub(crate) fn conversation_in(&self, custody: Custody) -> String {
        custody
            .conversation
            .filter(|(_, since)| *since >= self.began)
            .map_or(self.id.clone(), |(id, _)| id)
    }
}

impl Project {
    /// Frees every conversation from `ticket`. With none, that is the sandbox's here or else all. Only a person may call this.
    pub fn release(&self, ticket: Option<&str>) -> Result<Released, Error> {
        let released = match self.key(ticket) {
            Err(Error::NoTicket) => {
                self.worktrees().all()?.into_iter().map(|(key, _)| key).collect()
            }
            key => vec![self.in_sandbox(Some(key?.as_str()))?.1],
        };
        for key in &released {
            self.let_go(key)?;
            self.on(key).trail.record(Event::new("step", "release", "by a person"), 0);
        }
        Ok(Released { released })
    }

    pub(crate) fn let_go(&self, key: &TicketKey) -> Result<(), Error> {
        let freed =
            Custody { is_released: true, released_at: Some(Timestamp::now()), conversation: None };
        let store = self.custody(key);
        // So that `release` is the way out of a broken file too.
        let conversation = store.load().ok().and_then(|it| it.conversation);
        Ok(store.save(&Custody { conversation, ..freed })?)
    }

    /// Guards the ticket's sandbox again, if it was released.
    pub(crate) fn take_back(&self, key: &TicketKey) -> Result<(), Error> {
        if self.custody(key).load()?.is_released {
            self.custody(key).update(|custody| custody.is_released = false)?;
        }
        Ok(())
    }

    pub(crate) fn custody(&self, key: &TicketKey) -> Store<Custody> {
        Store::at(self.ticket_dir(key).join("custody.json"))
    }
}
