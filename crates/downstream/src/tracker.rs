//! Tickets, in the terms that every tracker shares.

use async_trait::async_trait;
use pitcrew_agent_core::{Document, Ticket, TicketKey};

use crate::{Error, ServiceAccess};

/// One kind of online tracker. It makes a [`Tracker`] for a user who has set that kind up.
pub trait TrackerConnector: Send + Sync {
    /// Whether `key` has the form of this tracker's keys.
    fn may_have(&self, key: &TicketKey) -> bool;

    /// The tracker, or `None` if the user has not set it up.
    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error>;
}

impl<T: TrackerConnector + ?Sized> TrackerConnector for &T {
    fn may_have(&self, key: &TicketKey) -> bool {
        T::may_have(self, key)
    }

    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
        T::connect(self, access)
    }
}

/// A place that holds tickets.
#[async_trait]
pub trait Tracker: Send + Sync {
    /// The ticket as it reads now.
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error>;

    /// What has been said about it, and linked to it.
    async fn background(&self, _ticket: &Ticket) -> Background {
        Background::default()
    }

    /// Puts those of `questions` on the ticket that are not there yet, and says how many those were.
    async fn ask(&self, key: &TicketKey, _questions: &[String]) -> Result<usize, Error> {
        Err(Error::NoComments(key.clone()))
    }
}

/// What a coder should know beside a ticket. It sets no criteria.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Background {
    /// The newest first.
    pub comments: Vec<Passage>,
    /// The addresses that the tracker keeps beside the description.
    pub links: Vec<String>,
    /// The pages that it links to.
    pub pages: Vec<Passage>,
    /// What could not be read, and why.
    pub gaps: Vec<String>,
}

/// A comment under its author's name, or a page under its title.
#[derive(Debug)]
#[non_exhaustive]
pub struct Passage {
    /// That name or title.
    pub title: String,
    /// Its text.
    pub body: Document,
}

impl Passage {
    /// The text `body`, under an author's name or a page's title.
    pub fn new(title: impl Into<String>, body: Document) -> Self {
        Self { title: title.into(), body }
    }
}

impl Background {
    pub(crate) fn or_gap<T: Default>(&mut self, what: &str, part: Result<T, Error>) -> T {
        part.map_err(|error| self.gaps.push(format!("{what} could not be read: {error}")))
            .unwrap_or_default()
    }
}

/// The `questions` that are in none of the `earlier` comments. Only letters and digits are compared,
/// since a tracker's markup may have changed the rest.
pub(crate) fn unasked(questions: &[String], earlier: impl Iterator<Item = String>) -> Vec<&str> {
    let letters = |text: &str| -> String {
        text.replace("&lt;", "")
            .replace("&amp;", "")
            .chars()
            .filter(|c| c.is_alphanumeric())
            .collect()
    };
    let earlier: String = earlier.map(|comment| letters(&comment)).collect();
    questions.iter().map(String::as_str).filter(|it| !earlier.contains(&letters(it))).collect()
}
