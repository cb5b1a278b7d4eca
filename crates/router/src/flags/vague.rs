//! Finds vague wording in a criterion.
//!
//! Only the kinds of weak wording that detectors are known to get right: subjective words,
//! unmeasured speeds, escape clauses and open-ended lists. Pronouns, negatives and comparatives are
//! left alone.

use pitcrew_agent_core::Criterion;
use regex::Match;

use super::quote;
use crate::words::{Words, prose};

const FILE: &str = include_str!("../../words/vague.txt");
/// How far after a word, in bytes, the measure that explains it may start.
const REACH: usize = 160;

static SUBJECTIVE: Words = Words::anywhere(FILE, "subjective");
static SPEED: Words = Words::anywhere(FILE, "speed");
static ESCAPE: Words = Words::anywhere(FILE, "escape");
static OPEN_LIST: Words = Words::anywhere(FILE, "open-list");
static TERM: Words = Words::anywhere(FILE, "term");
static DURATION: Words = Words::anywhere(FILE, "duration");
static MEASURE: Words = Words::anywhere(FILE, "measure");

pub(crate) fn vague(criterion: &Criterion) -> Option<String> {
    if Criterion::stands_for_ticket(&criterion.text) {
        return None;
    }
    let question = vague_wording(&criterion.text)?;
    Some(format!("{} says {}. {question}", criterion.id, quote(&criterion.text)))
}

/// The question about the first loose word in `text`, if it has one.
pub(crate) fn vague_wording(text: &str) -> Option<String> {
    let text = prose(text);
    let terms: Vec<Match<'_>> = TERM.find_all(&text).collect();
    let is_loose = |word: &Match<'_>| {
        let term = terms.get(terms.partition_point(|term| term.end() <= word.start()));
        term.is_none_or(|term| term.start() >= word.end()) && !is_name(&text, word)
    };
    let is_timed = DURATION.is_match(&text);
    let first = |words: &Words, is_pinned: &dyn Fn(&Match<'_>) -> bool| {
        words
            .find_all(&text)
            .find(|word| is_loose(word) && !is_pinned(word))
            .map(|word| quote(word.as_str()))
    };
    first(&SPEED, &|_| is_timed)
        .map(|word| format!("Which time or rate is meant by {word}?"))
        .or_else(|| {
            first(&SUBJECTIVE, &|word| is_measured(&text[word.end()..]))
                .map(|word| format!("What would a tester check for {word}?"))
        })
        .or_else(|| {
            first(&ESCAPE, &|_| false).map(|word| {
                format!("Which cases does {word} cover, and what happens in the others?")
            })
        })
        .or_else(|| {
            first(&OPEN_LIST, &|_| false)
                .map(|word| format!("What is the full list behind {word}?"))
        })
}

/// Whether the sentence goes on to say what the word before `rest` means.
fn is_measured(rest: &str) -> bool {
    let rest = &rest[..rest.floor_char_boundary(REACH)];
    MEASURE.is_match(rest.split(". ").next().unwrap_or_default())
}

/// `Fast Checkout`, `fast-path` and `simple_mode` name things.
fn is_name(text: &str, word: &Match<'_>) -> bool {
    let before = &text[..word.start()];
    let after = &text[word.end()..];
    let is_joined = before.ends_with(['-', '_', '/', '.']) && !before.ends_with(" -")
        || after.starts_with(['-', '_', '/']);
    let starts_sentence = !before.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == '§');
    let is_capital = |text: &str| text.starts_with(char::is_uppercase);
    let has_capital = word.as_str().split(' ').next_back().is_some_and(is_capital);
    is_joined || has_capital && (!starts_sentence || is_capital(after.trim_start()))
}
