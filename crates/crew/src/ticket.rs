//! Getting a ticket, and remembering about it what its tracker does not.

use std::path::PathBuf;

use pitcrew_agent_core::{Criterion, Ticket, TicketKey, secret};
use pitcrew_downstream::{Error as TrackerError, Tracker, pasted};
use pitcrew_router::{Ledger, Readiness};
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

use crate::{Error, Project};

const STATE: &str = "state.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct TicketState {
    criteria: Ledger,
    /// A pasted ticket, so that its key alone resumes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pasted: Option<String>,
}

impl Format for TicketState {
    const VERSION: u32 = 1;
}

impl Project {
    /// The key that was given, or else that of the sandbox which the call came from.
    pub(crate) fn key(&self, given: Option<&str>) -> Result<TicketKey, Error> {
        match given.filter(|key| !key.trim().is_empty()) {
            Some(key) => Ok(key.parse()?),
            None => self.repo.ticket().cloned().ok_or(Error::NoTicket),
        }
    }

    /// The tracker's ticket, or else the one that was last pasted with this key.
    pub(crate) async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        match self.tracker()?.ticket(key).await {
            Err(error @ TrackerError::NotFound { .. }) => {
                Ok(pasted(Some(key), &self.state(key).load()?.pasted.ok_or(error)?)?)
            }
            found => Ok(found?),
        }
    }

    /// The ticket's criteria as they are now, unless it is gone from its tracker.
    pub(crate) async fn criteria(&self, key: &TicketKey) -> Result<Option<Vec<Criterion>>, Error> {
        match self.ticket(key).await {
            Err(Error::Tracker(TrackerError::NotFound { .. })) => Ok(None),
            ticket => Ok(Some(self.readiness(&ticket?.redacted(), None)?.criteria)),
        }
    }

    /// The ticket's readiness, with the ids that its criteria had before. Nothing is stored.
    pub(crate) fn peek_readiness(&self, ticket: &Ticket) -> Result<Readiness, Error> {
        Ok(Readiness::of(ticket, &mut self.state(&ticket.key).load()?.criteria)?)
    }

    /// The same, but keeping the ids of new criteria, and `text` if the ticket was pasted.
    pub(crate) fn readiness(
        &self,
        ticket: &Ticket,
        text: Option<&str>,
    ) -> Result<Readiness, Error> {
        self.state(&ticket.key).update(|state| {
            let readiness = Readiness::of(ticket, &mut state.criteria)?;
            state.pasted =
                text.map(|text| secret::redact(text).into_owned()).or(state.pasted.take());
            Ok(readiness)
        })?
    }

    /// The file that holds all of a ticket's text.
    pub(crate) fn whole_ticket(&self, ticket: &Ticket) -> PathBuf {
        let file = self.path().join(&ticket.origin);
        if file.is_file() { file } else { self.ticket_dir(&ticket.key).join(STATE) }
    }

    pub(crate) fn ticket_dir(&self, key: &TicketKey) -> PathBuf {
        self.repo.state_dir().join("tickets").join(key.as_str())
    }

    fn state(&self, key: &TicketKey) -> Store<TicketState> {
        Store::at(self.ticket_dir(key).join(STATE))
    }
}
