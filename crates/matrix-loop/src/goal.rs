//! Reads the text of a goal: its limits, its title and the words for what it wants.

use pitcrew_agent_core::{secret, text};

use crate::error::Error;

const MIN_GOAL_CHARS: usize = 5;
pub(crate) const MAX_GOAL_CHARS: usize = 20_000;
const MAX_TITLE_CHARS: usize = 80;
const NEGATIONS: &[&str] =
    &["no", "not", "never", "without", "avoid", "don't", "remove", "drop", "instead", "replace"];

/// `goal` without secrets and with plain line endings, unless it is too short or too long.
pub(crate) fn checked_goal(goal: &str) -> Result<String, Error> {
    match goal.trim().chars().count() {
        MIN_GOAL_CHARS..=MAX_GOAL_CHARS => {
            Ok(secret::redact(goal.trim_start_matches('\u{FEFF}').trim()).replace("\r\n", "\n"))
        }
        found => Err(Error::Goal { least: MIN_GOAL_CHARS, most: MAX_GOAL_CHARS, found }),
    }
}

/// The first line of `goal` that has any text.
pub(crate) fn title(goal: &str) -> String {
    let mut lines = goal.lines().map(|line| text::one_line(line.trim_start_matches([' ', '#'])));
    lines.find(|line| !line.is_empty()).unwrap_or_default().chars().take(MAX_TITLE_CHARS).collect()
}

/// The lower-case words of each clause, up to its first negation.
pub(crate) fn wanted_words(text: &str) -> Vec<Vec<String>> {
    let clause = |clause: &str| {
        let words = clause
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@'));
        words.take_while(|word| !NEGATIONS.contains(word)).map(str::to_owned).collect()
    };
    text.to_lowercase()
        .replace('’', "'")
        .replace(". ", "\n")
        .split(['\n', ';'])
        .map(clause)
        .collect()
}
