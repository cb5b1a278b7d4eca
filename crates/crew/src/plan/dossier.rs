//! All that is written about a ticket: its description, its comments, and the pages that it links to.

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::text::clip;
use pitcrew_agent_core::{Ticket, budget, secret, template};
use pitcrew_downstream::{Background, Passage};

/// In a plan that has no room for all. The oldest are left out.
const MAX_COMMENTS: usize = 10;

pub(crate) struct Dossier<'a> {
    pub(crate) ticket: &'a Ticket,
    pub(crate) background: &'a Background,
}

impl Dossier<'_> {
    pub(crate) fn whole(&self) -> String {
        self.page(self.ticket.body.to_string(), self.passages(usize::MAX))
    }

    /// In `room` characters, of which the description gets half if it needs them.
    pub(super) fn within(&self, room: usize) -> String {
        let (description, mut passages) =
            (self.ticket.body.to_string(), self.passages(MAX_COMMENTS));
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
        let (related, links) = (value(&self.ticket.related), value(&self.background.links));
        let context = context! { description => description.trim_end(), related, links, passages => value(&passages) };
        render(template!("ticket.md"), context).trim_end().to_owned()
    }
}
