//! Finds the tags that link a test to a ticket's criteria.

use pitcrew_agent_core::{CriterionId, TicketKey};
use regex::Regex;

/// Finds the criteria of one ticket that a text claims, as in `PROJ-142 AC2` or `proj_142_ac2`.
#[derive(Debug)]
pub struct Tags {
    tag: Regex,
    word: String,
}

impl Tags {
    /// For the ticket `key`.
    pub fn new(key: &TicketKey) -> Self {
        let parts: Vec<_> = key
            .as_str()
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty())
            .collect();
        let key = parts.join("[-_ ]?");
        let tag = format!(
            r"(?i-u){key}[-_ :/#.(\[\]]*(ac[-_ ]?[0-9]+(?:(?:[-_ ,/&+]|and)*ac[-_ ]?[0-9]+)*)"
        );
        let word =
            parts.iter().max_by_key(|part| part.len()).copied().unwrap_or_default().to_owned();
        Self { tag: Regex::new(&tag).expect("the key's parts are letters and digits"), word }
    }

    /// A word that every text with a tag has, in some letter case.
    pub fn word(&self) -> &str {
        &self.word
    }

    /// The criteria that `text` names.
    pub fn find(&self, text: &str) -> Vec<CriterionId> {
        let starts_word = |at: usize| match text[..at].chars().next_back() {
            Some(before) if before.is_lowercase() => text[at..].starts_with(char::is_uppercase),
            before => !before.is_some_and(char::is_alphanumeric),
        };
        let tags = self.tag.captures_iter(text).filter(|tag| starts_word(tag.get_match().start()));
        let numbers =
            tags.flat_map(|tag| tag.extract::<1>().1[0].split(|c: char| !c.is_ascii_digit()));
        numbers.filter_map(|number| number.parse().ok().map(CriterionId)).collect()
    }
}
