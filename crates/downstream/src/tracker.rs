use async_trait::async_trait;
use pitcrew_agent_core::{Document, Ticket, TicketKey};

use crate::pool::Servers;
use crate::{Accounts, Error, github, jira};

/// The online trackers. The first that claims a key has it.
const TRACKERS: &[Claim] = &[github::claim, jira::claim];

/// Gives the tracker if the user has set it up, and the key can be one of its own.
type Claim = fn(&TicketKey, &Reach<'_>) -> Result<Option<Box<dyn Tracker>>, Error>;

/// The ways that a project has to its services.
pub struct Reach<'a> {
    pub(crate) accounts: &'a Accounts,
    pub(crate) servers: &'a Servers,
    pub(crate) remote: &'a dyn Fn() -> Option<String>,
}

impl<'a> Reach<'a> {
    /// `remote` gives the address of the project's git remote.
    pub fn new(
        accounts: &'a Accounts,
        servers: &'a Servers,
        remote: &'a dyn Fn() -> Option<String>,
    ) -> Self {
        Self { accounts, servers, remote }
    }

    /// The online tracker that `key` would be in.
    pub fn tracker(&self, key: &TicketKey) -> Result<Option<Box<dyn Tracker>>, Error> {
        TRACKERS.iter().find_map(|claim| claim(key, self).transpose()).transpose()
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

impl Background {
    pub(crate) fn or_gap<T: Default>(&mut self, what: &str, part: Result<T, Error>) -> T {
        part.map_err(|error| self.gaps.push(format!("{what} could not be read: {error}")))
            .unwrap_or_default()
    }
}

/// Those of `questions` that are in none of the `earlier` comments, whatever a markup made of them.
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
