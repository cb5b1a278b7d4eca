//! Asks for what a ticket with no criteria lacks, in the words of the ticket itself.

use pitcrew_agent_core::{Criterion, LineKind};

use super::quote;
use super::vague::vague_wording;
use crate::criteria::is_placeholder;
use crate::label::Role;
use crate::outline::Outline;
use crate::report::{Report, says_fault, says_request};

pub(crate) fn no_criteria(outline: &Outline<'_>, criteria: &[Criterion]) -> Vec<String> {
    if !criteria.is_empty() {
        return Vec::new();
    }
    let title = quote(&outline.ticket.title);
    let said = |is_telling: fn(&str) -> bool| {
        let telling = sentences(outline).find(|sentence| is_telling(sentence));
        telling.or_else(|| sentences(outline).next())
    };
    let says = |sentence: Option<&str>| match sentence {
        Some(sentence) => format!("It says {}.", quote(sentence)),
        None => "It has no description.".to_owned(),
    };
    if outline.ticket.spec_criteria.is_some() {
        return vec![format!(
            "{title} has no acceptance criteria: no scenario that it adds or changes is filled in. What must be true, in terms a tester can check, for it to be done?"
        )];
    }
    match outline.report() {
        Report::FaultWithoutSteps => vec![format!(
            "{title} lacks steps to reproduce it. {} Which call, input or steps show the fault, and what should happen instead?",
            says(said(says_fault))
        )],
        Report::FaultWithoutResult => vec![format!(
            "{title} has steps, and lacks their result. {} What happens, and what should happen instead?",
            says(said(says_fault))
        )],
        _ => {
            let wish = said(says_request);
            let missing = format!(
                "{title} has no acceptance criteria and no example. {} What must be true, in terms a tester can check, for it to be done? One input and its result would do.",
                says(wish)
            );
            let texts = wish.into_iter().chain([outline.ticket.title.as_str()]);
            let mut loose = texts.filter_map(|text| {
                Some(format!("The ticket says {}. {}", quote(text), vague_wording(text)?))
            });
            [missing].into_iter().chain(loose.next()).collect()
        }
    }
}

/// The sentences of the description, apart from the title and from what a template left.
fn sentences<'a>(outline: &'a Outline<'_>) -> impl Iterator<Item = &'a str> {
    let entries = outline.entries.iter().filter(|it| !it.is_label && it.role != Role::Aside);
    let lines = entries.map(|entry| &entry.line).filter(|line| {
        !matches!(line.kind, LineKind::Code(_) | LineKind::Item { checked: Some(_), .. })
            && line.text != outline.ticket.title
            && !is_placeholder(&line.text)
    });
    lines.flat_map(|line| line.text.split_inclusive(". ")).map(str::trim)
}
