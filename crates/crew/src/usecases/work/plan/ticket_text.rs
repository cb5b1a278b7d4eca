//! All that is written about a ticket: its description, its comments, and the pages that it links to.

use std::path::PathBuf;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::text::clip;
use pitcrew_agent_core::{Ticket, budget, secret, template};
use pitcrew_downstream::{Background, Passage};
use pitcrew_storage::write_atomic;

use crate::error::Error;
use crate::runtime::workspace::Workspace;

/// A plan that has no room for all comments shows at most this many of the newest.
const MAX_COMMENTS: usize = 10;

pub(crate) struct TicketText<'a> {
    pub(crate) ticket: &'a Ticket,
    pub(crate) background: &'a Background,
}

impl TicketText<'_> {
    pub(crate) fn whole(&self) -> String {
        self.page(self.ticket.body.to_string(), self.passages(usize::MAX))
    }

    /// The file that holds the whole text. Unless that is the ticket's own file, it is written now.
    pub(super) fn file(&self, workspace: &Workspace) -> Result<PathBuf, Error> {
        let Self { ticket, background } = self;
        let own = workspace.path().join(&ticket.origin);
        if !ticket.is_online && background.pages.is_empty() && own.is_file() {
            return Ok(own);
        }
        let copy = workspace.ticket_dir(&ticket.key).join("ticket.md");
        write_atomic(
            &copy,
            &*secret::redact(&format!("# {}\n\n{}\n", ticket.title, self.whole())),
        )?;
        Ok(copy)
    }

    /// The text in `room` characters, of which the description gets half if it needs them.
    pub(super) fn within(&self, room: usize) -> String {
        let description = self.ticket.body.to_string();
        let mut passages = self.passages(MAX_COMMENTS);
        let wants: Vec<usize> = passages.iter().map(|(_, text)| text.len()).collect();
        let titles = passages.iter().map(|(title, _)| (title.clone(), "…".to_owned()));
        let frame = self.page("…".to_owned(), titles.collect()).len();
        let shares =
            budget::share(&[description.len(), wants.iter().sum()], room.saturating_sub(frame));
        for ((_, text), share) in passages.iter_mut().zip(budget::share(&wants, shares[1])) {
            *text = clip(text, share).into_owned();
        }
        clip(&self.page(clip(&description, shares[0]).into_owned(), passages), room).into_owned()
    }

    fn passages(&self, comments: usize) -> Vec<(String, String)> {
        let entry = |kind: &str, Passage { title, body, .. }: &Passage| {
            (format!("{kind} {title}"), secret::redact(body.to_string().trim()).into_owned())
        };
        let pages = self.background.pages.iter().map(|page| entry("The linked page", page));
        pages
            .chain(
                self.background
                    .comments
                    .iter()
                    .take(comments)
                    .rev()
                    .map(|it| entry("A comment by", it)),
            )
            .collect()
    }

    fn page(&self, description: String, passages: Vec<(String, String)>) -> String {
        let related = value(&self.ticket.related);
        let links = value(&self.background.links);
        let context = context! { description => description.trim_end(), related, links, passages => value(&passages) };
        render(template!("ticket.md"), context).trim_end().to_owned()
    }
}
