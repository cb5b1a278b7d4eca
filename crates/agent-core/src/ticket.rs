//! A ticket, in the same form whichever tracker it came from.

use crate::{Document, TicketKey, secret, text};

/// A piece of work as its tracker describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ticket {
    /// Its key.
    pub key: TicketKey,
    /// Its title, on one line.
    pub title: String,
    /// The tracker's type, such as `Story` or `Bug`.
    pub kind: Option<String>,
    /// Its labels, as written.
    pub labels: Vec<String>,
    /// The file names of its attachments.
    pub attachments: Vec<String>,
    /// Its description.
    pub body: Document,
    /// Where it was read from, for a person.
    pub origin: String,
    /// Whether the ticket came from a service, and so can take comments.
    pub is_online: bool,
    /// The ticket's page on that service.
    pub url: Option<String>,
    /// The tickets that it is linked to, a line each.
    pub related: Vec<String>,
    /// Its criteria, if it is a spec whose format says where they are. Otherwise they are looked
    /// for in `body`.
    pub spec_criteria: Option<Vec<String>>,
}

impl Ticket {
    /// A ticket with no type, label or attachment.
    pub fn new(key: TicketKey, title: &str, body: Document) -> Self {
        Self {
            key,
            title: text::one_line(title),
            kind: None,
            labels: Vec::new(),
            attachments: Vec::new(),
            body,
            origin: String::new(),
            is_online: false,
            url: None,
            related: Vec::new(),
            spec_criteria: None,
        }
    }

    /// Its title and description, as one Markdown text.
    pub fn words(&self) -> String {
        format!("{}\n\n{}", self.title, self.body)
    }

    /// The same ticket with everything like a credential in its text replaced.
    pub fn redacted(self) -> Self {
        let redact = |text: &String| secret::redact(text).into_owned();
        Self {
            title: redact(&self.title),
            body: self.body.redacted(),
            spec_criteria: self.spec_criteria.map(|texts| texts.iter().map(redact).collect()),
            ..self
        }
    }
}
