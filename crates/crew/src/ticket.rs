//! Getting a ticket, and remembering about it what its tracker does not.

use std::path::PathBuf;

use pitcrew_agent_core::{Criterion, Ticket, TicketKey, secret};
use pitcrew_downstream::{Background, Error as TrackerError, Tracker, pasted};
use pitcrew_router::{Ledger, Readiness};
use pitcrew_storage::{Format, Store, write_atomic};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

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
    /// The pasted text that `do` planned from, while that outranks the ticket's file or tracker.
    #[serde(skip_serializing_if = "Option::is_none")]
    planned: Option<PlannedText>,
    /// As last read, so that `status` asks no service.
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

/// The ticket that `do` works on.
pub(crate) struct Intake {
    pub(crate) ticket: Ticket,
    /// The text that it was made from, if it was pasted now or earlier.
    pub(crate) pasted: Option<PlannedText>,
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

    /// The ticket that the change is held to: the text that `do` planned from, or else its source.
    pub(crate) async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let source = self.source(key).await;
        match self.state(key).load()?.planned {
            Some(planned) => planned.over(key, source.ok()),
            None => self.or_last_pasted(key, source),
        }
    }

    /// What `do` takes when it is given `text`, which reads as `ticket`.
    pub(crate) async fn take_pasted(&self, ticket: Ticket, text: &str) -> Intake {
        let source = self.source(&ticket.key).await.ok();
        let text = secret::redact(text).into_owned();
        Intake { ticket, pasted: Some(PlannedText { text, source: digest(source.as_ref()) }) }
    }

    /// What `do` takes when it is given no text. Replies often advise `do KEY`, so that alone must
    /// not drop pasted criteria. It goes back to the source only once somebody has edited that.
    pub(crate) async fn take_again(&self, key: &TicketKey) -> Result<Intake, Error> {
        let source = self.source(key).await;
        match self.state(key).load()?.planned {
            Some(planned) if !planned.is_older_than(source.as_ref().ok()) => {
                Ok(Intake { ticket: planned.over(key, source.ok())?, pasted: Some(planned) })
            }
            _ => Ok(Intake { ticket: self.or_last_pasted(key, source)?, pasted: None }),
        }
    }

    /// Records what a plan is being made from: `pasted`, or else the ticket's source.
    pub(crate) fn plan_from(
        &self,
        key: &TicketKey,
        pasted: Option<PlannedText>,
    ) -> Result<(), Error> {
        if pasted.is_some() || self.state(key).load()?.planned.is_some() {
            self.state(key).update(|state| state.planned = pasted)?;
        }
        Ok(())
    }

    /// The project's own file, or else the online tracker's ticket.
    async fn source(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let unknown = match self.local_tickets()?.ticket(key).await {
            Err(error @ TrackerError::NotFound { .. }) => error,
            found => return Ok(found?),
        };
        match self.services()?.tracker(key)?.filter(|_| !key.as_str().starts_with(PASTED)) {
            Some(tracker) => Ok(tracker.ticket(key).await?),
            None => Err(unknown.into()),
        }
    }

    /// Text that was pasted and never planned stands in for a source that is missing or away.
    fn or_last_pasted(
        &self,
        key: &TicketKey,
        source: Result<Ticket, Error>,
    ) -> Result<Ticket, Error> {
        match (source, self.state(key).load()?.pasted) {
            (Err(Error::Tracker(error)), Some(text))
                if error.is_remote() || matches!(error, TrackerError::NotFound { .. }) =>
            {
                Ok(pasted(Some(key), &text)?)
            }
            (source, _) => source,
        }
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

    /// The criteria that the change is held to, unless the ticket is gone from its tracker. A
    /// warning comes with them if they are not those that its source has now.
    pub(crate) async fn criteria(
        &self,
        key: &TicketKey,
    ) -> Result<(Option<Vec<Criterion>>, Option<String>), Error> {
        let mut warning = None;
        let ticket = match (self.state(key).load()?.planned, self.source(key).await) {
            (Some(planned), source) => {
                if let Some(source) =
                    source.as_ref().ok().filter(|it| planned.is_older_than(Some(it)))
                {
                    warning = Some(format!(
                        "the criteria are those of the pasted text, and {} has changed since. `do {key}` takes that instead",
                        source.origin
                    ));
                }
                planned.over(key, source.ok())?
            }
            (None, source) => match self.or_last_pasted(key, source) {
                Err(Error::Tracker(TrackerError::NotFound { .. })) => return Ok((None, None)),
                ticket => ticket?,
            },
        };
        Ok((Some(self.readiness(&ticket.redacted(), None)?.criteria), warning))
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

impl PlannedText {
    /// The pasted ticket. If its `source` is online, comments and links still go there.
    fn over(&self, key: &TicketKey, source: Option<Ticket>) -> Result<Ticket, Error> {
        let mut ticket = pasted(Some(key), &self.text)?;
        if let Some(source) = source.filter(|source| source.is_online) {
            ticket.is_online = true;
            ticket.url = source.url;
        }
        Ok(ticket)
    }

    /// Whether `source` has been written or edited since the text was pasted.
    fn is_older_than(&self, source: Option<&Ticket>) -> bool {
        source.is_some() && digest(source) != self.source
    }
}

/// Line endings and blank lines make no difference to it.
fn digest(source: Option<&Ticket>) -> Option<String> {
    let words = Vec::from_iter(source?.words().split_whitespace().map(str::to_owned)).join(" ");
    Some(Sha256::digest(words).iter().map(|byte| format!("{byte:02x}")).collect())
}
