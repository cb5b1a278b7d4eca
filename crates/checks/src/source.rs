//! Source text, with its code told from its comments and literals.
//!
//! A check reads a whole change in milliseconds, which leaves no time for a parser.

use std::collections::HashSet;

use pitcrew_agent_core::FileChange;

/// What stands for each byte of a literal.
pub(crate) const LITERAL: char = '"';

pub(crate) struct Source<'a> {
    pub(crate) extension: &'a str,
    pub(crate) text: &'a str,
    /// As long as `text`, with spaces for comments and [`LITERAL`]s for literals, their line breaks included.
    pub(crate) code: String,
}

/// A line that does not begin inside a literal. Its parts are trimmed.
#[derive(Clone, Copy)]
pub(crate) struct Line<'s, 'a> {
    pub(crate) number: usize,
    pub(crate) indent: usize,
    /// Where `code` starts in the source.
    pub(crate) at: usize,
    pub(crate) text: &'a str,
    pub(crate) code: &'s str,
}

impl<'a> Source<'a> {
    pub(crate) fn new(extension: &'a str, text: &'a str) -> Self {
        let mut at = text.len() - text.trim_start_matches('\u{FEFF}').len();
        let mut code = " ".repeat(at);
        let is_mark = |byte: &u8| matches!(byte, b'/' | b'#' | b'"' | b'\'' | b'`');
        while let Some(start) = text.as_bytes()[at..].iter().position(is_mark).map(|it| at + it) {
            code += &text[at..start];
            let rest = &text[start..];
            if let Some(length) = comment(extension, rest) {
                code.extend(
                    rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
                );
            } else if let Some(length) = literal(extension, &code, rest) {
                code.extend(std::iter::repeat_n(LITERAL, length));
            } else {
                code += &rest[..1];
            }
            at = code.len();
        }
        code += &text[at..];
        Self { extension, text, code }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = Line<'_, 'a>> {
        let mut end = 0;
        (1..).zip(self.text.split_inclusive('\n')).filter_map(move |(number, text)| {
            let start = end;
            end += text.len();
            let code = self.code[start..end].trim_start();
            (start == 0 || self.code[..start].ends_with('\n')).then(|| Line {
                number,
                indent: text.len() - text.trim_start().len(),
                at: end - code.len(),
                text: text.trim(),
                code: code.trim_end(),
            })
        })
    }

    pub(crate) fn code_lines(&self) -> impl Iterator<Item = Line<'_, 'a>> {
        self.lines().filter(|line| !line.code.is_empty())
    }
}

/// The lines of the changed file that hold code.
pub(crate) fn code_line_numbers(file: &FileChange) -> HashSet<usize> {
    Source::new(file.path.extension(), file.new_text())
        .code_lines()
        .map(|line| line.number)
        .collect()
}

fn comment(extension: &str, rest: &str) -> Option<usize> {
    let line = || rest.find('\n').unwrap_or(rest.len());
    match (extension, rest.as_bytes()) {
        ("py" | "pyi" | "rb" | "sh" | "ex" | "exs", [first, ..]) => (*first == b'#').then(line),
        (_, [b'/', b'/', ..]) => Some(line()),
        (_, [b'/', b'*', ..]) => Some(through(rest, 2, "*/")),
        _ => None,
    }
}

/// The length of the literal that `rest` starts with, after the code `before`.
fn literal(extension: &str, before: &str, rest: &str) -> Option<usize> {
    let is_script = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&extension);
    match (extension, rest.as_bytes()) {
        ("rs", [b'"', ..]) => {
            let prefix = before.trim_end_matches('#');
            Some(match prefix.ends_with('r') {
                true => through(rest, 1, &format!("\"{}", &before[prefix.len()..])),
                false => escaped(rest, "\"", true),
            })
        }
        // Or else a lifetime.
        ("rs", [b'\'', next, ..]) => {
            (*next == b'\\' || rest.chars().nth(2) == Some('\'')).then(|| escaped(rest, "'", false))
        }
        ("go", [b'`', ..]) => Some(through(rest, 1, "`")),
        (_, [b'`', ..]) if is_script => Some(template(rest)),
        (_, [b'/', ..]) if is_script => {
            let before = before.trim_end();
            let wants_value = before.ends_with(['(', ',', '=', ':', '[', '!', '&', '|', '?'])
                || before.ends_with("=>")
                || before.ends_with("return");
            wants_value.then(|| pattern(rest))
        }
        (_, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
            Some(escaped(rest, &rest[..3], true))
        }
        (_, [b'"' | b'\'', ..]) => Some(escaped(rest, &rest[..1], false)),
        _ => None,
    }
}

fn through(rest: &str, opening: usize, close: &str) -> usize {
    rest[opening..].find(close).map_or(rest.len(), |at| opening + at + close.len())
}

/// One that may not span lines ends with its line, so that a stray quote hides no more than that.
fn escaped(rest: &str, quote: &str, spans_lines: bool) -> usize {
    let mut bytes = rest.bytes().enumerate().skip(quote.len());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'\n' if !spans_lines => return at,
            b'"' | b'\'' if rest[at..].starts_with(quote) => return at + quote.len(),
            _ => {}
        }
    }
    rest.len()
}

/// A regular expression of JavaScript's.
fn pattern(rest: &str) -> usize {
    let (mut bytes, mut in_class) = (rest.bytes().enumerate().skip(1), false);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'[' | b']' => in_class = byte == b'[',
            b'/' if !in_class => return at + 1,
            b'\n' => return at,
            _ => {}
        }
    }
    rest.len()
}

/// A template of JavaScript's, with the code and the templates in it.
fn template(rest: &str) -> usize {
    let (mut closers, mut at) = (vec![b'`'], 1);
    while let (Some(&closer), Some(&byte)) = (closers.last(), rest.as_bytes().get(at)) {
        match (closer, byte) {
            (_, b'\\') => at += 1,
            _ if byte == closer => _ = closers.pop(),
            (b'`', b'$') if rest[at..].starts_with("${") => {
                closers.push(b'}');
                at += 1;
            }
            (b'}', b'{') => closers.push(b'}'),
            (b'}', b'`') => closers.push(b'`'),
            (b'}', b'"' | b'\'') => at += escaped(&rest[at..], &rest[at..=at], false) - 1,
            _ => {}
        }
        at += 1;
    }
    at.min(rest.len())
}
