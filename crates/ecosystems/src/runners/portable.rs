//! Makes a shard's [`Call`](super::Call) fit to be repeated, unsplit, on another machine.
//!
//! The folders that differ from machine to machine are replaced by marks such as `{pitcrew:HOME}`.
//! Each becomes that variable's value in the shell that repeats the call. Every call gets such marks
//! for the run's own name and port.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::quote;

/// The mark for the top of the project.
pub(super) const TOP: &str = "{pitcrew:top}";
const MARK_START: &str = "{pitcrew:";

/// The variables that name such folders, each with the shell's word for its value.
const FOLDERS: &[(&str, &str)] = &[
    ("PITCREW_REPORTS", r#""$PITCREW_REPORTS""#),
    ("PITCREW_INSTALL_DIR", r#""${PITCREW_INSTALL_DIR:-$HOME}""#),
    ("TMPDIR", r#""${TMPDIR:-/tmp}""#),
    ("HOME", r#""$HOME""#),
];
/// The variables that differ in every run, on any machine.
const OF_RUN: &[(&str, &str)] =
    &[("PITCREW_RUN", r#""$PITCREW_RUN""#), ("PITCREW_PORT", r#""$PITCREW_PORT""#)];

/// `text` with marks for the name and the port of the run that began with the variables in `first`.
pub(super) fn with_marks_of_run(text: &str, first: &BTreeMap<&str, &str>) -> String {
    let value = |name| first.get(name).filter(|it| !it.is_empty());
    let text = value("PITCREW_RUN")
        .map_or(text.to_owned(), |it| text.replace(it, "{pitcrew:PITCREW_RUN}"));
    value("PITCREW_PORT")
        .map(|it| replace_folder(&text, it, "{pitcrew:PITCREW_PORT}"))
        .unwrap_or(text)
}

/// `text` with marks for the folders of a run in `top` that began with the variables in `first`.
pub(super) fn with_marks(text: &str, top: &str, first: &BTreeMap<&str, &str>) -> String {
    let named = FOLDERS.iter().filter_map(|(name, _)| {
        Some((first.get(name)?.trim_end_matches('/'), format!("{MARK_START}{name}}}")))
    });
    let mut folders: Vec<_> = [(top, TOP.to_owned())].into_iter().chain(named).collect();
    folders.retain(|(folder, _)| !folder.is_empty());
    // One of them may lie inside another.
    folders.sort_by_key(|(folder, _)| Reverse(folder.len()));
    folders.iter().fold(text.to_owned(), |text, (folder, mark)| replace_folder(&text, folder, mark))
}

/// `text` as one word for a shell, which fills in the marks.
pub(super) fn shell_word(text: &str) -> String {
    let marked = FOLDERS.iter().chain(OF_RUN).find_map(|(name, value)| {
        Some((text.split_once(&format!("{MARK_START}{name}}}"))?, value))
    });
    match marked {
        Some(((before, after), value)) => shell_word(before) + value + &shell_word(after),
        None => quote(text),
    }
}

/// `words` without an option through which the project gave `shard` to its runner, such as
/// `--shard=2/8` or `--partition hash:2/8`.
pub(super) fn without_shard(words: Vec<String>, shard: &str) -> Vec<String> {
    let mut kept = Vec::<String>::new();
    for word in words {
        if !names_shard(&word, shard) {
            kept.push(word);
        } else if !word.starts_with('-') {
            kept.pop_if(|option| option.starts_with('-'));
        }
    }
    kept
}

/// Whether `word` is `shard`, or gives it as a value. The probe's scripts ask the same.
pub(super) fn names_shard(word: &str, shard: &str) -> bool {
    word.rsplit(['=', ':']).next() == Some(shard)
}

/// Replaces `folder` where a path starts with it, and not where it is part of a longer name.
fn replace_folder(text: &str, folder: &str, mark: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-}".contains(c);
    let mut replaced = String::new();
    let mut end = 0;
    for (at, _) in text.match_indices(folder) {
        if !text[..at].ends_with(is_in_name) && !text[at + folder.len()..].starts_with(is_in_name) {
            replaced.extend([&text[end..at], mark]);
            end = at + folder.len();
        }
    }
    replaced + &text[end..]
}
