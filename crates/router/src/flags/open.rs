//! Finds the questions in a ticket that nobody has answered.

use pitcrew_agent_core::{Line, LineKind};

use super::quote;
use crate::criteria::is_placeholder;
use crate::label::Role;
use crate::outline::{Entry, Outline};
use crate::words::{Words, prose, trim_ornament};

const FILE: &str = include_str!("../../words/open.txt");

static UNDECIDED: Words = Words::anywhere(FILE, "undecided");
static ANSWER: Words = Words::leading(FILE, "answer");
static SETTLED: Words = Words::anywhere(FILE, "settled");
static NOTHING: Words = Words::leading(FILE, "nothing");
static PROMPT: Words = Words::leading(FILE, "prompt");

pub(crate) fn open_questions(outline: &Outline<'_>) -> impl Iterator<Item = String> {
    let entries = &outline.entries;
    let open =
        entries.iter().enumerate().filter(|&(index, entry)| is_open(entry, entries.get(index + 1)));
    open.map(|(index, entry)| {
        // A bare "TBD" means nothing without its heading.
        let is_bare = !entry.line.text.contains(' ');
        match index
            .checked_sub(1)
            .map(|index| &entries[index])
            .filter(|above| is_bare && above.is_label)
        {
            Some(above) => format!(
                "{} says {}. What has been decided?",
                quote(&above.line.text),
                quote(&entry.line.text)
            ),
            None => format!(
                "The ticket leaves this open: {}. What has been decided?",
                quote(&entry.line.text)
            ),
        }
    })
}

fn is_open(entry: &Entry, next: Option<&Entry>) -> bool {
    let line = &entry.line;
    if entry.is_label
        || matches!(
            line.kind,
            LineKind::Code(_) | LineKind::Heading(_) | LineKind::Row { header: true, .. }
        )
    {
        return false;
    }
    let text = prose(&line.text);
    let next = next.filter(|next| !next.is_label).map(|next| &next.line);
    if let Some(marker) = UNDECIDED.find_all(&text).last() {
        return !SETTLED.is_match(&text[marker.end()..]);
    }
    let is_listed = entry.role == Role::Questions;
    match text
        .rsplit_once(['?', '？'])
        .filter(|(_, after)| !after.starts_with(char::is_alphanumeric))
    {
        Some((question, after)) => {
            let question = question.rsplit(['.', '!']).next().unwrap_or_default();
            let is_prompt = !is_listed && (PROMPT.is_match(trim_ornament(question)) || line.italic);
            !is_prompt && !is_answered(line, trim_ornament(after), next, is_listed)
        }
        None => {
            let is_topic = line.depth == 0 && matches!(line.kind, LineKind::Item { .. });
            is_listed
                && is_topic
                && !says_nothing(&text)
                && !is_reply(&text)
                && !is_answered(line, "", next, true)
        }
    }
}

/// `after` is what follows the question on its own line.
fn is_answered(line: &Line, after: &str, next: Option<&Line>, is_listed: bool) -> bool {
    let is_ticked = matches!(line.kind, LineKind::Item { checked: Some(true), .. });
    let is_replied_to = next.is_some_and(|next| {
        let is_below = next.depth > line.depth || is_listed && next.kind == LineKind::Wrapped;
        !next.text.ends_with('?') && (is_below || is_reply(&next.text))
    });
    is_ticked || is_replied_to || is_reply(after) || is_listed && !after.is_empty()
}

fn is_reply(text: &str) -> bool {
    text.starts_with(['→', '='])
        || text.starts_with("->")
        || ANSWER.is_match(trim_ornament(text))
        || SETTLED.is_match(text)
}

fn says_nothing(text: &str) -> bool {
    is_placeholder(text) || NOTHING.is_match(trim_ornament(text))
}
