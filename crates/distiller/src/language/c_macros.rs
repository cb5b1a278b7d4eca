//! Hides the macros that annotate C and C++ declarations, such as `KILN_API` and `GUARDED_BY(lock)`.
//! Their definitions are in other files, so they are known by their capitals and their place.

use std::ops::Range;

use super::directives::{erase, logical_lines};
use crate::text::is_word_char;

const TAGS: &[&str] = &["class", "enum", "struct", "union"];
/// Words that come with a type, and are not one.
const QUALIFIERS: &[&str] = &[
    "case",
    "const",
    "constexpr",
    "else",
    "explicit",
    "extern",
    "friend",
    "inline",
    "mutable",
    "new",
    "operator",
    "return",
    "static",
    "typedef",
    "typename",
    "using",
    "virtual",
    "volatile",
];

pub(super) fn hide(source: &str) -> String {
    let tokens = tokens(source);
    let words: Vec<_> = tokens.iter().map(|bytes| &source[bytes.clone()]).collect();
    let mut text = source.as_bytes().to_vec();
    hide_comments_in_definitions(source, &mut text);
    let mut kept: Vec<&str> = Vec::new();
    let mut index = 0;
    while let Some(word) = words.get(index) {
        let length = annotation(&kept, &words[index..]);
        if let Some(length) = length {
            erase(&mut text[tokens[index].start..tokens[index + length - 1].end]);
        } else {
            kept.push(word);
        }
        index += length.unwrap_or(1);
    }
    String::from_utf8(text).unwrap_or_else(|_| source.to_owned())
}

/// The grammar ends a `#define` at its first comment, even if more lines follow.
fn hide_comments_in_definitions(source: &str, text: &mut [u8]) {
    let mut start = 0;
    for line in logical_lines(source) {
        if line.starts_with('#') && line.contains("\\\n") {
            line.match_indices("/*").for_each(|(at, _)| text[start + at] = b'*');
        }
        start += line.len();
    }
}

/// How many tokens at the start of `rest` are an annotation.
fn annotation(before: &[&str], rest: &[&str]) -> Option<usize> {
    let (word, after) = rest.split_first().filter(|(word, _)| is_macro(word))?;
    let arguments = arguments(after);
    let last = before.last().copied().unwrap_or(";");
    let follows_type = is_name(last) || matches!(last, "*" | "&" | ">");
    let starts_declaration =
        matches!(last, ";" | "{" | "}" | ":" | "]") || QUALIFIERS.contains(&last);
    let is_annotation = match (before, &after[arguments..]) {
        // `class API Kiln {`
        (_, [name, next, ..]) if TAGS.contains(&last) => {
            is_name(name) && matches!(*next, "{" | ":" | "final")
        }
        _ if TAGS.contains(&last) => false,
        // `void cool() EXCLUDES(lock);`
        ([.., ")"] | [.., ")", "const" | "noexcept" | "override"], [next, ..]) => {
            matches!(*next, ";" | "{" | "=" | ":") || is_macro(next)
        }
        // `int heat GUARDED_BY(lock);`
        ([.., "]"], [";" | "=", ..]) => arguments > 0,
        ([.., ty, name], [";" | "=", ..]) if arguments > 0 => {
            is_name(name) && (is_name(ty) || matches!(*ty, "*" | "&" | ">" | "const"))
        }
        // `int (CALL *light)(`
        ([.., "("], ["*", _, ")", "(", ..]) => arguments == 0,
        // `int CALL light(`
        (_, [name, "(", ..]) if follows_type => arguments == 0 && is_name(name),
        // `PRIVATE_FIELDS }`
        ([.., ";"], ["}", ..]) => true,
        // `API int light(`, where a type is left without it.
        (_, [next, following, ..]) if starts_declaration => {
            let opens_type = is_word(following) || matches!(*following, "*" | "&" | "<" | ":");
            is_word(next) && opens_type && *next != "const"
                || *next == "const" && is_name(following)
        }
        // `END_DECLS`
        (_, []) => starts_declaration && word.contains('_'),
        _ => false,
    };
    is_annotation.then_some(1 + arguments)
}

/// The length of the short argument list at the start of `tokens`, or 0.
fn arguments(tokens: &[&str]) -> usize {
    const MAX_TOKENS: usize = 32;
    let mut depth = 0;
    let end = tokens.iter().take(MAX_TOKENS).position(|&token| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        depth <= 0
    });
    end.filter(|&end| end > 0).map_or(0, |end| end + 1)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn is_name(token: &str) -> bool {
    is_word(token) && !QUALIFIERS.contains(&token)
}

fn is_macro(token: &str) -> bool {
    token.len() > 2 && is_word(token) && !token.contains(char::is_lowercase)
}

/// The words, literals and signs outside comments and preprocessor lines.
fn tokens(source: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let is_skipped = first == '#' || rest.starts_with("//") || rest.starts_with("/*");
        let length = match first {
            '/' if rest.starts_with("/*") => rest.find("*/").map(|end| end + 2),
            _ if is_skipped => logical_lines(rest).next().map(str::len),
            '"' | '\'' => quoted(rest, first),
            _ if is_word_char(first) => rest.find(|c| !is_word_char(c)),
            _ => Some(first.len_utf8()),
        };
        let end = start + length.unwrap_or(rest.len());
        if !is_skipped && !first.is_whitespace() {
            tokens.push(start..end);
        }
        start = end;
    }
    tokens
}

/// The length of the literal that opens `text`. One that is never closed ends with its line.
fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let end = text[1..].find(|c| {
        let closes = !is_escaped && (c == quote || c == '\n');
        is_escaped = !is_escaped && c == '\\';
        closes
    });
    end.map(|end| end + 2)
}
