//! Given/When/Then, and the lines that head a criterion.

use std::sync::LazyLock;

use pitcrew_agent_core::{Line, LineKind};
use regex::Regex;

use super::FILE;
use regex::Match;

use crate::words::{Words, prose};

static STEPS: [(Step, Words); 4] = [
    (Step::Given, Words::leading(FILE, "given")),
    (Step::When, Words::leading(FILE, "when")),
    (Step::Then, Words::leading(FILE, "then")),
    (Step::And, Words::leading(FILE, "and")),
];
static WHEN: Words = Words::anywhere(FILE, "when");
static THEN: Words = Words::anywhere(FILE, "then");
static SCENARIO: Words = Words::leading(FILE, "scenario");
static PREAMBLE: Words = Words::leading(FILE, "preamble");
static NUMBER: Words = Words::leading(FILE, "number");
static FILLER: Words = Words::whole(FILE, "unfilled-scenario");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Given,
    When,
    Then,
    And,
}

/// What a line that heads several others announces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Head {
    /// `AC3:`, with the length of that prefix.
    Number(usize),
    /// `Scenario:` or `Scenario Outline:`.
    Scenario,
    /// `Feature:` or `Background:`, which is no criterion.
    Preamble,
}

impl Step {
    pub(crate) fn of(text: &str) -> Option<Self> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
        STEPS.iter().find(|(_, words)| words.is_match(text)).map(|&(step, _)| step)
    }
}

impl Head {
    pub(super) fn of(line: &Line) -> Option<Self> {
        if matches!(line.kind, LineKind::Code(_) | LineKind::Row { .. }) {
            return None;
        }
        let text = line.text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
        // With no number, `AC:` marks a list item. Anywhere else it names the section.
        let is_item = matches!(line.kind, LineKind::Item { .. });
        let is_head =
            |id: &Match<'_>| !id.as_str().ends_with(':') || is_item && id.end() < text.len();
        if let Some(number) = NUMBER.find(text).filter(is_head) {
            return Some(Self::Number(line.text.len() - text.len() + number.end()));
        }
        // These patterns end in a colon, which may have a word right after it.
        let text = text.split_inclusive(':').next().unwrap_or_default();
        let preamble = PREAMBLE.is_match(text).then_some(Self::Preamble);
        SCENARIO.is_match(text).then_some(Self::Scenario).or(preamble)
    }
}

/// Whether `line` starts a criterion that the lines below it continue.
pub(crate) fn is_head(line: &Line) -> bool {
    Head::of(line).is_some_and(|head| head != Head::Preamble)
}

/// How many of `lines` make up the scenario that starts at the first, if one does.
pub(super) fn length(lines: &[&Line]) -> Option<usize> {
    let first = lines.first()?;
    let mut reached = reach(Step::of(&first.text).filter(|&step| step <= Step::When)?, first);
    let mut length = 1;
    for line in &lines[1..] {
        let is_nested = line.depth > first.depth;
        match Step::of(&line.text) {
            Some(Step::And) => {}
            Some(step) if is_nested || step > reached || step == Step::Then => {
                reached = reach(step, line)
            }
            None if is_nested
                || line.kind == LineKind::Wrapped
                    && Head::of(line).is_none()
                    && continues(line) => {}
            _ => break,
        }
        length += 1;
    }
    (reached == Step::Then).then_some(length)
}

/// Whether a scenario has only a template's gaps between its keywords.
pub(super) fn is_template(text: &str) -> bool {
    static GAP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[[^\]]*\]|\([^)]*\)|<[^>]*>|\{[^}]*\}|[ .,;:…_-]+")
            .expect("the pattern is tested")
    });
    FILLER.is_match(&GAP.replace_all(text, " "))
}

/// The furthest step that `line` gets to, since one line may hold a whole scenario.
fn reach(step: Step, line: &Line) -> Step {
    let text = prose(&line.text);
    match step {
        Step::Given | Step::When if THEN.is_match(&text) => Step::Then,
        Step::Given if WHEN.is_match(&text) => Step::When,
        step => step,
    }
}

fn continues(line: &Line) -> bool {
    !line.text.starts_with(char::is_uppercase)
}
