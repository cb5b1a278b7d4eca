//! Tells whether a ticket asks for something that can fail, and does not say what happens then.

use pitcrew_agent_core::Criterion;

use super::quote;
use crate::label::Role;
use crate::outline::Outline;
use crate::words::Words;

const FILE: &str = include_str!("../../words/failure.txt");

static FAILURE: Words = Words::anywhere(FILE, "failure");
static FALLIBLE: Words = Words::anywhere(FILE, "fallible");
static CHORE: Words = Words::anywhere(FILE, "chore");

pub(crate) fn no_error_cases(outline: &Outline<'_>, criteria: &[Criterion]) -> Option<String> {
    let ticket = outline.ticket;
    let mut names = [&ticket.title].into_iter().chain(&ticket.kind).chain(&ticket.labels);
    // `token_expired` and `NotFoundError` are words too.
    let covers_failure = |it: &Criterion| FAILURE.is_match(&it.text.replace('_', " "));
    let has_own_criteria = criteria.iter().any(|it| !Criterion::stands_for_ticket(&it.text));
    if outline.is_bug
        || !has_own_criteria
        || names.any(|name| CHORE.is_match(name))
        || criteria.iter().any(covers_failure)
    {
        return None;
    }
    let in_criteria = criteria.iter().map(|it| (it.id.to_string(), it.text.as_str()));
    let lines = outline.entries.iter().filter(|it| it.role == Role::Prose && !it.is_label);
    let in_ticket = [&ticket.title].into_iter().chain(lines.map(|it| &it.line.text));
    let (place, text) = in_criteria
        .chain(in_ticket.map(|text| ("The ticket".to_owned(), text.as_str())))
        .find(|(_, text)| FALLIBLE.is_match(text))?;
    Some(format!(
        "{place} says {}, and no criterion covers a failure or bad input. What should happen then?",
        quote(text)
    ))
}
