//! Tickets that are named by a path: the specs of spec-kit, Kiro and OpenSpec, Gherkin feature
//! files, and plain Markdown.
//!
//! Each format has a reader that picks out the criteria. The whole text stays the ticket's body.

mod files;
mod gherkin;
mod items;
mod kiro;
mod openspec;
mod spec_kit;

use std::path::Path;

use pitcrew_agent_core::text::one_line;
use pitcrew_agent_core::{Document, Line, LineKind, Ticket, TicketKey};
use pitcrew_storage::Root;
use sha2::{Digest, Sha256};

use self::files::{SpecFiles, slashed};
use crate::{Error, LocalTickets, MAX_TICKET_BYTES, markdown_ticket};

const KEY_PREFIX: &str = "SPEC-";
/// Every key has eight digits, which tells it from the keys of a tracker's project called SPEC.
const FIRST_NUMBER: u64 = 10_000_000;
/// The headings that templates put where a title belongs.
const STOCK_TITLES: &[&str] =
    &["requirements document", "bugfix requirements document", "requirements", "proposal"];
/// What templates put before a title.
const TITLE_LABELS: &[&str] =
    &["feature specification", "requirements document", "requirements", "change", "proposal"];

/// Gives the criteria of a Markdown spec, or `None` if the spec has another format.
type Reader = fn(&Path, &[Line]) -> Option<Vec<String>>;

const READERS: &[Reader] = &[openspec::criteria, spec_kit::criteria, kiro::criteria];

/// The specs of a project.
#[derive(Clone, Debug)]
pub struct Specs {
    root: Root,
}

impl Specs {
    /// The specs of the project at `root`.
    pub fn new(root: Root) -> Self {
        Self { root }
    }

    /// Whether `key` has the form of those that are made from a path.
    pub fn is_key(key: &TicketKey) -> bool {
        let number = key.as_str().strip_prefix(KEY_PREFIX).and_then(|it| it.parse::<u64>().ok());
        number.is_some_and(|number| number >= FIRST_NUMBER)
    }

    /// Reads the file or folder `path`, unless there is none. The ticket's `origin` is a path that
    /// gives the same ticket again.
    pub fn read(&self, path: &Path) -> Result<Option<Ticket>, Error> {
        let path = match self.root.resolve(path) {
            Err(error) if error.is_not_found() => return Ok(None),
            path => path?,
        };
        if let Some(ticket) = LocalTickets::new(self.root.clone()).at(&path) {
            return ticket.map(Some);
        }
        let spec = SpecFiles::at(&self.root, &path)?;
        let key = key_of(&spec.name);
        let mut size = 0;
        let mut parts = Vec::new();
        for file in &spec.files {
            let text = self.root.read_text(file, MAX_TICKET_BYTES)?;
            size += text.len() as u64;
            if size > MAX_TICKET_BYTES {
                return Err(files::too_large(&path));
            }
            let part = read_file(&key, file, &text);
            parts.push(part.map_err(|cause| Error::Malformed { origin: slashed(file), cause })?);
        }
        let mut ticket = match <[Ticket; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => joined(key, parts),
        };
        if ticket.title.is_empty() {
            let name = spec.name.file_stem().unwrap_or(spec.files[0].as_os_str());
            ticket.title = one_line(&name.to_string_lossy().replace(['-', '_'], " "));
        }
        if spec.files.len() > 1 {
            ticket.origin = slashed(&spec.name);
        }
        Ok(Some(ticket))
    }

    /// Looks through the project for the spec that has `key`, as on a machine that was never given
    /// its path.
    pub fn find(&self, key: &TicketKey) -> Result<Option<Ticket>, Error> {
        if !Self::is_key(key) {
            return Ok(None);
        }
        match files::search(&self.root, |path| key_of(path) == *key) {
            Some(path) => Ok(self.read(&path)?.filter(|ticket| ticket.key == *key)),
            None => Ok(None),
        }
    }
}

/// The key depends only on the path inside the project, so every clone gives the same one.
fn key_of(name: &Path) -> TicketKey {
    let digest = Sha256::digest(slashed(name));
    let number = digest[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let number = FIRST_NUMBER + number % (9 * FIRST_NUMBER);
    format!("{KEY_PREFIX}{number}").parse().expect("letters, a hyphen and a number")
}

/// Reads one file. The title is left empty if the file has none of its own.
fn read_file(key: &TicketKey, path: &Path, text: &str) -> Result<Ticket, String> {
    let text = text.trim_start_matches('\u{FEFF}');
    if text.trim().is_empty() {
        return Err("it is empty. Write the spec in it.".to_owned());
    }
    let mut ticket = if files::has_extension(path, &["feature"]) {
        gherkin::read(key.clone(), text)?
    } else {
        let mut ticket = markdown_ticket::read(key.clone(), text, Document::from_markdown)?;
        ticket.spec_criteria = READERS.iter().find_map(|read| read(path, ticket.body.lines()));
        ticket.title = own_title(&ticket).to_owned();
        ticket
    };
    ticket.origin = slashed(path);
    Ok(ticket)
}

fn own_title(ticket: &Ticket) -> &str {
    let is_one_of = |names: &[&str], text: &str| names.contains(&text.to_lowercase().as_str());
    let opens_section =
        |first: &Line| matches!(first.kind, LineKind::Heading(2..)) && first.text == ticket.title;
    let is_spec_file = ticket.spec_criteria.is_some() || ticket.title.eq_ignore_ascii_case("why");
    match ticket.title.split_once(':') {
        _ if is_one_of(STOCK_TITLES, &ticket.title) => "",
        _ if is_spec_file && ticket.body.lines().first().is_some_and(opens_section) => "",
        Some((label, title)) if is_one_of(TITLE_LABELS, label) => title.trim(),
        _ => &ticket.title,
    }
}

/// An OpenSpec change as one ticket. Its proposal gives the title, and its specs give the criteria.
fn joined(key: TicketKey, parts: Vec<Ticket>) -> Ticket {
    let mut whole = Ticket::new(key, "", Document::default());
    for part in parts {
        if files::has_name(Path::new(&part.origin), files::PROPOSAL) {
            whole = part;
            whole.spec_criteria = None;
        } else {
            whole.body.append(&part.origin, part.body);
            whole
                .spec_criteria
                .get_or_insert_default()
                .extend(part.spec_criteria.unwrap_or_default());
        }
    }
    whole
}
