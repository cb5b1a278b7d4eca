//! Tickets, in the terms that every tracker shares.

use async_trait::async_trait;
use pitcrew_agent_core::{Document, Ticket, TicketKey, markdown};
use serde_json::Value;

use crate::{Error, ServiceAccess};

pub(crate) const QUESTIONS_OPENING: &str =
    "Questions from pitcrew, before work on this issue can start:";

/// One kind of online tracker. It makes a [`Tracker`] for a user who has set that kind up.
pub trait TrackerConnector: Send + Sync {
    /// The name by which the setting `trackers` chooses it.
    fn id(&self) -> &'static str {
        ""
    }

    /// Whether `key` has the form of this tracker's keys.
    fn may_have(&self, key: &TicketKey) -> bool;

    /// The tracker, or `None` if the user has not set it up.
    fn connect(&self, access: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error>;
}

impl<T: TrackerConnector + ?Sized> TrackerConnector for &T {
    fn id(&self) -> &'static str {
        T::id(self)
    }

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

/// A ticket from the JSON of its title, its description in Markdown, its address and its labels.
pub(crate) fn online_ticket(
    key: &TicketKey,
    origin: &str,
    [title, body, url, labels]: [&Value; 4],
) -> Ticket {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let body = Document::from_markdown(body.as_str().unwrap_or_default());
    let mut ticket = Ticket::new(key.clone(), title.as_str().unwrap_or_default(), body);
    let labels = labels.as_array().into_iter().flatten();
    ticket.labels = labels.filter_map(|label| text(label).or(text(&label["name"]))).collect();
    ticket.origin = origin.to_owned();
    ticket.url = text(url);
    ticket.is_online = true;
    ticket
}

/// The ticket of an `issue` in the form that GitHub and Gitea share.
pub(crate) fn ticket_of_issue(
    key: &TicketKey,
    origin: &str,
    issue: &Value,
) -> Result<Ticket, Error> {
    if issue["pull_request"].is_object() {
        let cause = "it is a pull request. Give its number as `pr` to the reviewer.".to_owned();
        return Err(Error::Malformed { origin: key.to_string(), cause });
    }
    let mut ticket =
        online_ticket(key, origin, ["title", "body", "html_url", "labels"].map(|it| &issue[it]));
    ticket.kind = issue["type"]["name"].as_str().map(str::to_owned);
    Ok(ticket)
}

pub(crate) fn questions_as_markdown(questions: &[&str]) -> String {
    let items = questions
        .iter()
        .zip(1..)
        .map(|(it, number)| format!("\n{number}. {}", markdown::inert(it)));
    format!("{QUESTIONS_OPENING}\n{}", String::from_iter(items))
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
