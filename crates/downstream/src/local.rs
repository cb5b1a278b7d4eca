//! Tickets that are files in the project.

use std::fs;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use pitcrew_agent_core::{Document, Ticket, TicketKey};
use pitcrew_storage::Root;

use crate::{Error, MAX_TICKET_BYTES, Tracker, jira, markdown_ticket};

const FOLDER: &str = ".tickets";

/// The tickets in a project's `.tickets` folder: `KEY.md`, or else `KEY.json`, in any letter case.
#[derive(Clone, Debug)]
pub struct LocalTickets {
    root: Root,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Markdown,
    Jira,
}

impl LocalTickets {
    /// The tickets of the project at `root`.
    pub fn new(root: Root) -> Self {
        Self { root }
    }

    /// The ticket in `path`, if that is one of the folder's files.
    pub(crate) fn at(&self, path: &Path) -> Option<Result<Ticket, Error>> {
        let (key, form, _) = self.files().into_iter().find(|(.., file)| file == path)?;
        Some(self.read(&key, form, path))
    }

    fn read(&self, key: &TicketKey, form: Form, path: &Path) -> Result<Ticket, Error> {
        let text = self.root.read_text(path, MAX_TICKET_BYTES)?;
        let ticket = match form {
            _ if text.trim().is_empty() => Err("it is empty. Write the ticket in it.".to_owned()),
            Form::Markdown => markdown_ticket::read(key.clone(), &text, Document::from_markdown),
            Form::Jira => jira::issue::parse(&text).map(|issue| issue.into_ticket(key.clone())),
        };
        let origin = path.display().to_string();
        let mut ticket =
            ticket.map_err(|cause| Error::Malformed { origin: origin.clone(), cause })?;
        ticket.origin = origin;
        Ok(ticket)
    }

    fn files(&self) -> Vec<(TicketKey, Form, PathBuf)> {
        let entries = fs::read_dir(self.root.path().join(FOLDER)).into_iter().flatten().flatten();
        let recognise = |path: PathBuf| {
            let form = match path.extension()?.to_ascii_lowercase().to_str()? {
                "md" | "markdown" => Form::Markdown,
                "json" => Form::Jira,
                _ => return None,
            };
            // `SHOP-5-discounts.md` is SHOP-5, though `SHOP-5.md` comes first.
            let name = path.file_stem()?.to_str()?;
            let end = name.match_indices(['-', ' ']).nth(1).map_or(name.len(), |(end, _)| end);
            Some((name[..end].parse().ok()?, form, path))
        };
        let mut files: Vec<_> = entries
            .filter_map(|file| recognise(Path::new(FOLDER).join(file.file_name())))
            .collect();
        files.sort_by_cached_key(|(_, form, path)| (path.with_extension(""), *form));
        files
    }
}

#[async_trait]
impl Tracker for LocalTickets {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        let files = self.files();
        let Some((_, form, path)) = files.iter().find(|(found, ..)| found == key) else {
            let distance = |other: &TicketKey| strsim::osa_distance(key.as_str(), other.as_str());
            let nearest = files.into_iter().map(|(key, ..)| key).min_by_key(distance);
            let nearest = nearest.filter(|nearest| distance(nearest) <= 2);
            return Err(Error::NotFound { key: key.clone(), nearest });
        };
        self.read(key, *form, path)
    }
}
