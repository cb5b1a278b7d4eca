//! Tells whether a ticket asks for screens and points to no design.

use std::collections::HashSet;

use pitcrew_agent_core::{Criterion, LineKind};

use super::quote;
use crate::label::Role;
use crate::outline::Outline;
use crate::words::{Words, prose};

const FILE: &str = include_str!("../../words/design.txt");

static SCREEN: Words = Words::anywhere(FILE, "screen");
static NOT_A_SCREEN: Words = Words::anywhere(FILE, "not-a-screen");
static FRONT: Words = Words::anywhere(FILE, "front");
static BACK: Words = Words::anywhere(FILE, "back");
static UNCHANGED: Words = Words::anywhere(FILE, "unchanged");
static POINTER: Words = Words::anywhere(FILE, "pointer");
static NO_POINTER: Words = Words::anywhere(FILE, "no-pointer");

pub(crate) fn no_design(outline: &Outline<'_>, criteria: &[Criterion]) -> Option<String> {
    if outline.is_bug || points_to_design(outline) {
        return None;
    }
    let cause = asks_for_screens(outline, criteria)?;
    Some(format!(
        "{} changes what users see, and the ticket points to no design. Is there one to follow?",
        quote(cause)
    ))
}

/// The first text that speaks of a screen, when the signs add up. One word alone is often about
/// something else, so it needs a second, or to stand in the title, or a label that agrees.
fn asks_for_screens<'a>(outline: &'a Outline<'_>, criteria: &'a [Criterion]) -> Option<&'a str> {
    let ticket = outline.ticket;
    let body = outline
        .entries
        .iter()
        .filter(|entry| entry.role == Role::Prose && !matches!(entry.line.kind, LineKind::Code(_)));
    let texts = [ticket.title.as_str()]
        .into_iter()
        .chain(criteria.iter().map(|criterion| criterion.text.as_str()));
    let mut cause = None;
    let mut seen = HashSet::new();
    for text in texts.chain(body.map(|entry| entry.line.text.as_str())) {
        let words = screen_words(text);
        cause = cause.or((!words.is_empty()).then_some(text));
        seen.extend(words);
    }
    let is_labelled = |words: &Words| ticket.labels.iter().any(|label| words.is_match(label));
    let is_front = is_labelled(&FRONT);
    let is_back = !is_front && (is_labelled(&BACK) || BACK.is_match(&ticket.title));
    let signs = seen.len() + usize::from(cause == Some(&ticket.title)) + usize::from(is_front);
    cause.filter(|_| signs >= if is_back { 4 } else { 2 })
}

fn screen_words(text: &str) -> Vec<String> {
    let text = prose(text);
    let sentences = text.split(". ").filter(|sentence| !UNCHANGED.is_match(sentence));
    let words = sentences.flat_map(|sentence| {
        let others: HashSet<usize> =
            NOT_A_SCREEN.find_all(sentence).flat_map(|found| found.range()).collect();
        SCREEN.find_all(sentence).filter(move |word| !others.contains(&word.start()))
    });
    words.map(|word| word.as_str().to_lowercase().trim_end_matches('s').to_owned()).collect()
}

fn points_to_design(outline: &Outline<'_>) -> bool {
    let mut lines = outline.entries.iter().filter(|entry| !entry.is_label);
    outline.ticket.attachments.iter().any(|name| POINTER.is_match(name))
        || lines.any(|entry| {
            let text = &entry.line.text;
            let is_linked = entry.role == Role::Design && text.contains("://");
            text.contains("![") || is_linked || POINTER.is_match(text) && !NO_POINTER.is_match(text)
        })
}
