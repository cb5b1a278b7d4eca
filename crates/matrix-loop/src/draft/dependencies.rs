//! Finds the packages that a goal asks for.

use std::collections::BTreeSet;

use crate::goal::wanted_words;

const MAX_ASKED: usize = 30;
const LEADS: &[&str] =
    &["use", "using", "install", "adopt", "crate", "package", "library", "dependency"];
const KINDS: &[&str] = &["crate", "package", "library", "dependency", "dev-dependency"];
const FILLERS: &[&str] = &["a", "an", "the", "new", "as", "on", "of", "npm", "add"];
/// Words that stand where a name would, as in "use this".
const POINTERS: &[&str] = &[
    "another",
    "any",
    "both",
    "different",
    "each",
    "existing",
    "it",
    "its",
    "one",
    "only",
    "other",
    "our",
    "same",
    "that",
    "their",
    "them",
    "these",
    "this",
    "those",
];

/// The packages that `goal` names, as in "use `zod`" or "the anyhow crate".
pub(super) fn asked_for(goal: &str) -> Vec<String> {
    let mut names = BTreeSet::new();
    for mut words in wanted_words(goal) {
        words.retain(|word| !FILLERS.contains(&word.as_str()));
        for [first, second] in words.array_windows() {
            names.extend(LEADS.contains(&first.as_str()).then(|| second.clone()));
            names.extend(KINDS.contains(&second.as_str()).then(|| first.clone()));
        }
    }
    let is_name =
        |name: &String| name.len() > 1 && !name.contains('*') && !POINTERS.contains(&name.as_str());
    names.into_iter().filter(is_name).take(MAX_ASKED).collect()
}
