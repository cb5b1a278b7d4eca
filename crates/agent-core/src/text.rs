//! Making outside text fit: on one line, within a length, inside a fence.

use std::borrow::Cow;

/// How many characters count as one token, in every estimate and budget.
pub const CHARS_PER_TOKEN: usize = 4;

/// Roughly how many tokens a model needs for `text`.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().count().div_ceil(CHARS_PER_TOKEN)
}

/// `text` with single spaces for all its line breaks and blanks, and nothing that a reader cannot see.
pub fn one_line(text: &str) -> String {
    let visible: String = text.chars().filter(|&c| c.is_whitespace() || !is_hidden(c)).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters of `text`, the last being `…` if any were cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(limit.saturating_sub(1));
    match (rest.next(), rest.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", text[..end].trim_end()).into(),
        _ => text.into(),
    }
}

/// `text` in a Markdown fence that nothing in it can close.
pub fn fence(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let visible: String =
        text.chars().filter(|&c| matches!(c, '\n' | '\t') || !is_hidden(c)).collect();
    format!("{fence}{language}\n{}\n{fence}", visible.trim_end())
}

/// The lines of a file as a reviewer is shown them. None has a credential or is very long, and each
/// character that a reader cannot see is written as its code.
#[doc(hidden)]
pub fn shown_lines(file: &str) -> Vec<String> {
    const MAX_LINE_CHARS: usize = 1000;
    let key_lines = crate::secret::key_lines(file);
    let needs_code = |c: char| c != '\t' && is_hidden(c);
    let shown = |(number, line): (usize, &str)| {
        if key_lines.contains(&number) {
            return crate::secret::MARK.to_owned();
        }
        let mut shown = String::new();
        for c in clip(&crate::secret::redact(line), MAX_LINE_CHARS).chars() {
            if needs_code(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
        }
        shown
    };
    (1..).zip(file.trim_start_matches('\u{FEFF}').lines()).map(shown).collect()
}

/// Control characters, zero-width spaces, direction overrides and Unicode tags: the ways to show a
/// person one text and a model or a terminal another.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200B}' | '\u{2060}' | '\u{FEFF}' | '\u{202A}'..='\u{202E}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}')
}

/// The lines that differ, as the hunks of a unified diff. It has no context, and no credential.
pub fn diff(before: &str, after: &str) -> String {
    use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
    let input = InternedInput::new(before, after);
    let mut config = UnifiedDiffConfig::default();
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    config.context_len(0);
    crate::secret::redact(
        &diff.unified_diff(&BasicLineDiffPrinter(&input.interner), config, &input).to_string(),
    )
    .into_owned()
}

/// The first `most` of `names` with commas between them, and how many more there are.
#[doc(hidden)]
pub fn listed(names: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let names = Vec::from_iter(names.into_iter().map(|name| name.to_string()));
    match names.split_at_checked(most) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// `words` as a choice in a sentence: "a, b or c".
#[doc(hidden)]
pub fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    match Vec::from_iter(words).split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        only => only.map(|(last, _)| (*last).to_owned()).unwrap_or_default(),
    }
}
