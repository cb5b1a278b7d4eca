//! A signature as tokens, without what a formatter may add or remove.

use crate::{
    draft::{Edit, Piece},
    text::is_word_char,
};

const OPENERS: &[&str] = &["(", "[", "{", "<"];
const CLOSERS: &[&str] = &[")", "]", "}", ">"];
/// What is left hanging at the end when a body, a value or a list of members is gone.
const LOOSE_ENDS: &[&str] = &[",", "=", ":", "(", "end"];

/// The words, signs and literals of `pieces`.
pub(crate) fn tokens<'a>(pieces: &[Piece<'a>]) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    for &(text, edit) in pieces {
        match edit {
            Some(Edit::Comment(_) | Edit::Elision(_)) => {}
            Some(Edit::Literal) => tokens.push(text),
            Some(Edit::Unparsed(_)) | None => tokens.extend(split(text)),
        }
    }
    tidy(tokens)
}

/// Sorts the innermost lists of names, as in `use a::{c, b}` and `__all__ = ["c", "b"]`.
pub(crate) fn sort_lists(tokens: &mut [&str]) {
    let mut start = None;
    for index in 0..tokens.len() {
        if matches!(tokens[index], "{" | "[") {
            start = Some(index + 1);
        } else if let ("}" | "]", Some(start)) = (tokens[index], start) {
            let mut items: Vec<_> = tokens[start..index].split(|&token| token == ",").collect();
            items.sort();
            let sorted = items.join(&",");
            tokens[start..index].copy_from_slice(&sorted);
        }
        start = start.filter(|_| !matches!(tokens[index], "}" | "]"));
    }
}

/// One line, with a space only between words, and double quotes where either kind would do.
pub(crate) fn spell(tokens: &[&str]) -> String {
    let is_wordlike = |c| is_word_char(c) || c == '"';
    let mut text = String::new();
    for &token in tokens {
        let quoted = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let quoted = quoted.filter(|content| !content.contains(['"', '\'']));
        let follows_word = text.ends_with(|c| is_wordlike(c) || matches!(c, ')' | ']' | ','));
        if follows_word && (quoted.is_some() || token.starts_with(is_wordlike)) {
            text.push(' ');
        }
        match quoted {
            Some(content) => text.extend(["\"", content, "\""]),
            None => text.push_str(token),
        }
    }
    text
}

fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let word = text.find(|c| !is_word_char(c)).unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        text = rest;
        Some(token)
    })
}

/// Drops semicolons, trailing commas, and the bar that may open a union.
fn tidy(tokens: Vec<&str>) -> Vec<&str> {
    let mut kept = Vec::new();
    let mut open = Vec::new();
    for token in tokens {
        let last = kept.last().copied().unwrap_or_default();
        let ends_list = CLOSERS.contains(&token) || open.is_empty() && matches!(token, "{" | ";");
        if last == "," && ends_list {
            kept.pop();
        }
        match token {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => _ = open.pop(),
            // In `[u8; 4]` it is no terminator.
            ";" if open.last() != Some(&"[") => continue,
            "|" if OPENERS.contains(&last) || matches!(last, "=" | ":" | ",") => continue,
            "\\" => continue,
            _ => {}
        }
        kept.push(token);
    }
    while kept.pop_if(|last| LOOSE_ENDS.contains(last)).is_some() {}
    kept
}
