//! The parts of a checklist that are no criteria: a template's boxes, and the headers of groups.

use pitcrew_agent_core::{Line, LineKind};

use super::FILE;
use crate::words::Words;

/// A name has at most this many words. Something that must be true takes more.
const MAX_NAME_WORDS: usize = 3;

static TEMPLATE_BOX: Words = Words::anywhere(FILE, "template-box");
static PLEDGE: Words = Words::leading(FILE, "pledge");

/// Whether the `boxes` among `lines` are ones that an issue template has its reporter tick: things
/// to confirm or to attach, or names to choose from.
pub(super) fn are_from_template(lines: &[&Line], boxes: &[&str]) -> bool {
    let most = |holds: &dyn Fn(&str) -> bool| {
        boxes.iter().filter(|text| holds(text)).count() * 2 > boxes.len()
    };
    let is_ticked = |line: &&Line| matches!(line.kind, LineKind::Item { checked: Some(true), .. });
    let is_choice = |text: &str| words(text) < MAX_NAME_WORDS && !text.contains(char::is_numeric);
    most(&is_confirmation) || boxes.len() > 1 && lines.iter().any(is_ticked) && most(&is_choice)
}

/// Whether any of `boxes` reads like a template's. In a bug report that is enough: its reporter
/// seldom writes a checklist.
pub(super) fn may_be_from_template(boxes: &[&str]) -> bool {
    boxes.iter().any(|text| is_confirmation(text) || words(text) < MAX_NAME_WORDS)
}

/// Whether a box has words that only templates use.
pub(crate) fn is_template_box(text: &str) -> bool {
    TEMPLATE_BOX.is_match(text) || PLEDGE.is_match(text)
}

fn is_confirmation(text: &str) -> bool {
    is_template_box(text) || text.ends_with('?')
}

/// Whether `line` only names the group of items that `next` starts.
pub(super) fn is_header(line: &Line, next: Option<&Line>) -> bool {
    let Some(next @ Line { kind: LineKind::Item { checked: next_box, .. }, .. }) = next else {
        return false;
    };
    let is_marked = line.is_bold() || line.text.ends_with(':');
    let is_short = (1..=MAX_NAME_WORDS).contains(&words(&line.text));
    match line.kind {
        // Checklist add-ons for Jira write a header as `--- Name`.
        LineKind::Paragraph | LineKind::Wrapped => line.text.starts_with("--- "),
        LineKind::Item { checked, .. } if next.depth > line.depth => {
            is_short && next_box.is_some() && (checked.is_none() || line.is_bold())
        }
        LineKind::Item { .. } => {
            is_short && is_marked && next.depth == line.depth && !next.is_bold()
        }
        _ => false,
    }
}

fn words(text: &str) -> usize {
    text.split(' ').filter(|word| word.contains(char::is_alphanumeric)).count()
}
