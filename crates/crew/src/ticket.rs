//! Getting a ticket, and remembering about it what its tracker does not.

use std::path::PathBuf;

use pitcrew_agent_core::{Criterion, Ticket, TicketKey, secret};
use pitcrew_downstream::{Background, Error as TrackerError, Tracker, pasted};
use pitcrew_router::{Ledger, Readiness};
use pitcrew_storage::{Format, Store, write_atomic};
use serde::{Deserialize, Serialize};

use crate::plan::Dossier;
use crate::{Error, Project};

/// How the keys start that are made for pasted tickets.
pub(crate) const PASTED: &str = "TEXT-";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TicketState {
    criteria: Ledger,
    /// A pasted ticket, so that its key alone resumes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pasted: Option<String>,
    /// As last read, so that `status` asks no service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pr_url: Option<String>,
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

    /// The project's own file, else the online tracker's ticket, else the one that was last pasted with this key.
    pub(crate) async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let unknown = match self.local_tickets()?.ticket(key).await {
            Err(error @ TrackerError::NotFound { .. }) => error,
            found => return Ok(found?),
        };
        let text = self.state(key).load()?.pasted;
        let tracker = self.services()?.tracker(key)?.filter(|_| !key.as_str().starts_with(PASTED));
        let error = match tracker {
            Some(tracker) => match tracker.ticket(key).await {
                Ok(ticket) => return Ok(ticket),
                Err(error) => error,
            },
            None => unknown,
        };
        Ok(pasted(Some(key), &text.ok_or(error)?)?)
    }

    /// The online tracker that `ticket` came from.
    pub(crate) fn tracker_of(&self, ticket: &Ticket) -> Result<Option<Box<dyn Tracker>>, Error> {
        if ticket.is_online { self.services()?.tracker(&ticket.key) } else { Ok(None) }
    }

    /// Its comments and links, and the pages behind those.
    pub(crate) async fn background(&self, ticket: &Ticket) -> Result<Background, Error> {
        let mut background = match self.tracker_of(ticket)? {
            Some(tracker) => tracker.background(ticket).await,
            None => Background::default(),
        };
        let wiki = self.services()?.wiki()?;
        if let Some(wiki) = wiki {
            wiki.add_pages(ticket, &mut background).await;
        }
        Ok(background)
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
            state.title = Some(ticket.title.clone());
            Ok(readiness)
        })?
    }

    /// The file that holds all of a ticket's text.
    pub(crate) fn whole_ticket(&self, dossier: &Dossier<'_>) -> Result<PathBuf, Error> {
        let Dossier { ticket, background } = dossier;
        let (file, copy) =
            (self.path().join(&ticket.origin), self.ticket_dir(&ticket.key).join("ticket.md"));
        if !ticket.is_online && background.pages.is_empty() && file.is_file() {
            return Ok(file);
        }
        write_atomic(
            &copy,
            &*secret::redact(&format!("# {}\n\n{}\n", ticket.title, dossier.whole())),
        )?;
        Ok(copy)
    }

    pub(crate) fn ticket_dir(&self, key: &TicketKey) -> PathBuf {
        self.repo.state_dir().join("tickets").join(key.as_str())
    }

    pub(crate) fn state(&self, key: &TicketKey) -> Store<TicketState> {
        Store::at(self.ticket_dir(key).join("state.json"))
    }
}
