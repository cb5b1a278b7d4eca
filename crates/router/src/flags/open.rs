//! Finds the questions in a ticket that nobody has answered.

use pitcrew_agent_core::{Line, LineKind};

use super::quote;
use crate::criteria::{Source, is_placeholder, is_template_box};
use crate::label::Role;
use crate::outline::{Entry, Outline};
use crate::words::{Words, is_bare_link, prose, trim_ornament};

const FILE: &str = include_str!("../../words/open.txt");

static UNDECIDED: Words = Words::anywhere(FILE, "undecided");
static ANSWER: Words = Words::leading(FILE, "answer");
static SETTLED: Words = Words::anywhere(FILE, "settled");
static NOTHING: Words = Words::leading(FILE, "nothing");
static COURTESY: Words = Words::whole(FILE, "courtesy");
static MARKED: Words = Words::anywhere(FILE, "marked");
static CHOICE: Words = Words::unspaced(FILE, "choice");
static DECISION: Words = Words::unspaced(FILE, "decision");
static CLARIFICATION: Words = Words::unspaced(FILE, "clarification");
static GUIDANCE: Words = Words::unspaced(FILE, "guidance");
static PROMPT: Words = Words::leading(FILE, "prompt");

pub(crate) fn open_questions(
    outline: &Outline<'_>,
    source: Source,
) -> impl Iterator<Item = String> {
    let entries = &outline.entries;
    let open = entries.iter().enumerate().filter(move |&(index, entry)| {
        can_block(entry, source) && is_open(entry, entries.get(index + 1))
    });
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

/// `text` without the questions that are asked only to be polite.
pub(crate) fn without_courtesy(text: &str) -> String {
    let is_courtesy = |sentence: &&str| {
        sentence.trim_end().ends_with('?') && COURTESY.is_match(trim_ornament(sentence))
    };
    text.split_inclusive(['.', '!', '?']).filter(|sentence| !is_courtesy(sentence)).collect()
}

/// Whether a question in `entry` would keep the work from starting. People who report a fault
/// wonder aloud about its cause, and the templates of specs list edge cases as questions. In those
/// tickets a question counts only if it is marked as open, or asks for a decision.
fn can_block(entry: &Entry, source: Source) -> bool {
    let text = || prose(&entry.line.text);
    let is_box = matches!(entry.line.kind, LineKind::Item { checked: Some(_), .. });
    match source {
        _ if entry.role == Role::Questions => true,
        Source::Listed => !is_box || !is_template_box(&entry.line.text),
        Source::Spec => CLARIFICATION.is_match(&text()) && !GUIDANCE.is_match(&text()),
        Source::Fault => MARKED.is_match(&text()) || CHOICE.is_match(&text()),
        Source::Request => {
            MARKED.is_match(&text()) || CHOICE.is_match(&text()) || DECISION.is_match(&text())
        }
    }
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
    let text = without_courtesy(&prose(&line.text));
    if is_bare_link(&line.text) {
        return false;
    }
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
