//! A ticket as a person writes it: optional front matter, then a body.

use std::collections::BTreeMap;

use pitcrew_agent_core::{Document, LineKind, Ticket, TicketKey, front_matter, text};
use serde_json::Value;

const MAX_TITLE_CHARS: usize = 255;

pub(crate) fn read(
    key: TicketKey,
    text: &str,
    read_body: fn(&str) -> Document,
) -> Result<Ticket, String> {
    let (fields, body) =
        front_matter::parse::<BTreeMap<String, Value>>(text).map_err(|error| error.to_string())?;
    let field = |name: &str| {
        let found = fields.iter().find(|(found, _)| found.eq_ignore_ascii_case(name));
        found.map_or(Ok(Vec::new()), |(_, value)| texts(value).ok_or_else(|| not_text(name)))
    };
    let body = read_body(body);
    let (title, body) = match field("title")?.join(" ") {
        title if title.trim().is_empty() => take_title(body),
        title => (title, body),
    };
    let title = text::clip(without_key(&title, &key), MAX_TITLE_CHARS);
    let mut ticket = Ticket::new(key, &title, body);
    ticket.kind = field("type")?.pop();
    let labels = field("labels")?;
    let labels = labels.iter().flat_map(|labels| labels.split(',')).map(str::trim);
    ticket.labels = labels.filter(|label| !label.is_empty()).map(str::to_owned).collect();
    Ok(ticket)
}

fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(text) => Some(vec![text.clone()]),
        Value::Number(_) | Value::Bool(_) => Some(vec![value.to_string()]),
        Value::Array(items) => Some(items.iter().map(texts).collect::<Option<Vec<_>>>()?.concat()),
        Value::Object(_) => None,
    }
}

fn not_text(field: &str) -> String {
    format!("`{field}` in its front matter is not text. Put the value in quotes.")
}

/// The first heading or, where the body opens with prose and has no top-level heading, that prose.
/// Only an opening top-level heading leaves the body: a lower one may name a section.
fn take_title(body: Document) -> (String, Document) {
    let lines = body.lines();
    let top = lines.iter().position(|line| line.kind == LineKind::Heading(1));
    let title = lines.get(top.unwrap_or(0)).map(|line| line.text.clone()).unwrap_or_default();
    let leads_list = lines.get(1).is_some_and(|line| matches!(line.kind, LineKind::Item { .. }));
    match top {
        Some(0) if !leads_list => (title, lines[1..].iter().cloned().collect()),
        _ => (title, body),
    }
}

/// `PROJ-1: Title` and `[PROJ-1] Title` are `Title`.
fn without_key<'a>(title: &'a str, key: &TicketKey) -> &'a str {
    let rest = title.trim_start_matches(['[', ' ']).split_at_checked(key.as_str().len());
    rest.filter(|(start, _)| start.eq_ignore_ascii_case(key.as_str()))
        .filter(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
        .map(|(_, rest)| rest.trim_start_matches([']', ':', ' ', '-', '–', '—']))
        .filter(|rest| !rest.is_empty())
        .unwrap_or(title)
}
