//! Tickets that a user pastes as text.

use pitcrew_agent_core::{Document, Ticket, TicketKey};
use sha2::{Digest, Sha256};

use crate::{Error, MAX_TICKET_BYTES, jira, markdown_ticket};

const ORIGIN: &str = "the pasted text";
/// `UTF-8` has the form of a key, and is none.
const STANDARDS: &[&str] =
    &["AES", "CWE", "ECMA", "HTTP", "IEEE", "ISO", "PEP", "RFC", "RSA", "SHA", "TLS", "UTF"];

/// Reads a ticket from Markdown, wiki markup or a Jira issue's JSON.
///
/// Without a `key`, it takes the one that the text opens with, or else makes one from the text, so
/// that pasting the same ticket again finds the same work.
pub fn pasted(key: Option<&TicketKey>, text: &str) -> Result<Ticket, Error> {
    let mut ticket = read(key.cloned(), text.trim_start_matches('\u{FEFF}').trim())
        .map_err(|cause| Error::Malformed { origin: ORIGIN.to_owned(), cause })?;
    ticket.origin = ORIGIN.to_owned();
    Ok(ticket)
}

fn read(key: Option<TicketKey>, text: &str) -> Result<Ticket, String> {
    if text.is_empty() {
        return Err("it is empty. Paste the ticket's title and description.".to_owned());
    }
    if text.len() as u64 > MAX_TICKET_BYTES {
        return Err(format!("it is over {} KiB. Leave out logs.", MAX_TICKET_BYTES / 1024));
    }
    let text = &text.replace("\r\n", "\n");
    if text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        let issue = jira::issue::parse(text)?;
        let key = key.or_else(|| issue.key.as_ref()?.parse().ok());
        return Ok(issue.into_ticket(key.unwrap_or_else(|| made_key(text))));
    }
    let key = key.or_else(|| opening_key(text)).unwrap_or_else(|| made_key(text));
    markdown_ticket::read(key, text, Document::from_pasted)
}

fn opening_key(text: &str) -> Option<TicketKey> {
    let line =
        text.lines().next()?.trim_start_matches("h1.").trim_start_matches([' ', '#', '[', '*']);
    let (word, rest) = line.split_once([' ', ']', ':', '*']).unwrap_or((line, ""));
    let is_standard =
        STANDARDS.iter().any(|name| word.to_uppercase().starts_with(&format!("{name}-")));
    let starts_sentence =
        line[word.len()..].starts_with(' ') && rest.starts_with(char::is_lowercase);
    word.parse().ok().filter(|_| word.contains('-') && !is_standard && !starts_sentence)
}

fn made_key(text: &str) -> TicketKey {
    let digest = Sha256::digest(text);
    let number = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]) % 100_000_000;
    format!("TEXT-{number}").parse().expect("letters, a hyphen and a number")
}
