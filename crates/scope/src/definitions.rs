//! What a line of code declares, told from its first words. Parsing every file would take seconds.

use std::ops::RangeInclusive;

use crate::terms::is_in_name;

const MAX_WORDS: usize = 8;

/// The name that `line` gives to a function, a type or a constant.
pub(crate) fn declared(line: &[u8]) -> Option<&[u8]> {
    let mut rest = line.trim_ascii_start();
    let mut is_top = !line.first()?.is_ascii_whitespace();
    for position in 0..MAX_WORDS {
        let (word, after) = next_word(rest)?;
        match word {
            b"def" | b"fn" | b"class" | b"struct" | b"enum" | b"trait" | b"interface" | b"type"
            | b"function" | b"func" | b"fun" | b"protocol" | b"record" | b"module" | b"object"
            | b"macro_rules" | b"union" => return name_after_keyword(after),
            b"const" | b"let" | b"var" | b"val" | b"static" if is_constant(after) => {
                return name_after_keyword(after)
                    .filter(|_| is_top || after.windows(2).any(|it| it == b"=>"));
            }
            b"if" | b"else" | b"for" | b"while" | b"switch" | b"match" | b"return" | b"catch"
            | b"new" | b"await" | b"throw" | b"import" | b"from" | b"use" | b"with" | b"assert"
            | b"raise" | b"go" | b"defer" | b"elif" => return None,
            b"pub" if after.starts_with(b"(") => {
                (rest, is_top) = (after.splitn(2, |byte| *byte == b')').nth(1)?, true)
            }
            _ if after.starts_with(b"(") => return is_method(after, position).then_some(word),
            _ if position == 0 && is_top && after.trim_ascii_start().starts_with(b"= ") => {
                return Some(word);
            }
            _ => (rest, is_top) = (after, is_top || word == b"pub" || word == b"export"),
        }
        // A type may stand before the name, with brackets and stars of its own.
        rest = &rest[rest.iter().position(|byte| !b" \t*&<>[],?:".contains(byte))?..];
    }
    None
}

fn next_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = text.iter().position(|byte| !is_in_name(*byte)).unwrap_or(text.len());
    (length > 0).then(|| text.split_at(length))
}

/// The name after a keyword, skipping a Go method's receiver and Ruby's `self.`.
fn name_after_keyword(rest: &[u8]) -> Option<&[u8]> {
    let rest = rest.strip_prefix(b"!").unwrap_or(rest).strip_prefix(b" ")?;
    let rest = if rest.starts_with(b"(") {
        rest.splitn(2, |byte| *byte == b')').nth(1)?.trim_ascii_start()
    } else {
        rest
    };
    next_word(rest.strip_prefix(b"self.").unwrap_or(rest)).map(|(name, _)| name)
}

fn is_constant(rest: &[u8]) -> bool {
    next_word(rest.trim_ascii_start()).is_some_and(|(_, after)| {
        after.trim_ascii_start().starts_with(b"=") || after.starts_with(b":")
    })
}

/// Whether this declares a method. A call looks alike, but has no body or passes a function.
fn is_method(parameters: &[u8], words_before: usize) -> bool {
    let parameters = parameters.trim_ascii_end();
    let closes = parameters.iter().filter(|byte| **byte == b')').count()
        == parameters.iter().filter(|byte| **byte == b'(').count();
    closes && parameters.ends_with(b"{")
        || words_before > 1 && !parameters.ends_with(b";") && !parameters.ends_with(b".")
}

/// The lines of what is declared at line `first`, going by their indentation.
pub(crate) fn extent(source: &str, first: usize) -> RangeInclusive<usize> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines =
        (1..).zip(source.lines()).skip(first - 1).filter(|(_, line)| !line.trim().is_empty());
    let own = lines.next().map_or(0, |(_, line)| indent(line));
    let is_own = |line: &str| {
        indent(line) > own
            || indent(line) == own
                && (line.trim_start().starts_with([')', '{', '}']) || line.trim() == "end")
    };
    first..=lines.take_while(|(_, line)| is_own(line)).last().map_or(first, |(last, _)| last)
}
