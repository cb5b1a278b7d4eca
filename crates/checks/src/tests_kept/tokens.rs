//! Splits a line of any language into words, values and signs.

use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Token<'a> {
    /// An identifier or a keyword.
    Word(&'a str),
    /// A number, or a string without its quotes.
    Value(&'a str),
    /// A bracket, an operator or other punctuation.
    Sign(&'a str),
}

/// The tokens of `line`, up to a comment at its end.
pub(super) fn of(line: &str) -> impl Iterator<Item = Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?x) "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | `[^`]*` | [0-9][0-9A-Za-z_]*(?:\.[0-9]+)?
            | [A-Za-z_$][0-9A-Za-z_$]* | [=!<>:]=+ | => | :: | //\x20 | \#\x20 | [^\x20\t]"#,
        )
    });
    let texts = TOKEN.find_iter(line).map(|found| found.as_str());
    texts.take_while(|text| !["// ", "# "].contains(text)).map(|text| match text.as_bytes() {
        [b'"' | b'\'' | b'`', _, ..] => Token::Value(&text[1..text.len() - 1]),
        [b'0'..=b'9', ..] => Token::Value(text),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => Token::Word(text),
        _ => Token::Sign(text),
    })
}

impl<'a> Token<'a> {
    pub(super) fn word(self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub(super) fn value(self) -> Option<&'a str> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// How it changes the number of open brackets.
    pub(super) fn nesting(self) -> isize {
        match self {
            Self::Sign("(" | "[" | "{") => 1,
            Self::Sign(")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}
