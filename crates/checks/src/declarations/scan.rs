//! Finds tests and suites line by line, in the usual frameworks' idioms.

use std::sync::LazyLock;

use regex::Regex;

use super::MAX_NESTING;
use crate::regex;

/// How long the table of an `it.each` may be.
const MAX_TABLE_BYTES: usize = 64 << 10;
/// Stands for the part of a title that is computed.
const ANYTHING: &str = "${…}";

pub(crate) struct Sighting {
    pub(crate) kind: Kind,
    pub(crate) line: usize,
    /// The suites around it, then its own name.
    pub(crate) path: Vec<String>,
    pub(crate) comment: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Test,
    /// A suite, a subtest, or what only a runner's report can show to be a test.
    Other,
}

/// What stands above a declaration.
#[derive(Default)]
struct Heading {
    comment: String,
    /// Brackets that an attribute has left open.
    depth: isize,
    in_block_comment: bool,
    marks_test: bool,
}

pub(crate) fn scan(text: &str) -> Vec<Sighting> {
    let (mut found, mut heading, mut offset) = (Vec::new(), Heading::default(), 0);
    let (mut suites, mut in_string) = (Vec::<(usize, String)>::new(), false);
    for (line, whole) in (1..).zip(text.split_inclusive('\n')) {
        let code = whole.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        let (indent, rest) = (whole.len() - code.len(), &text[offset + whole.len() - code.len()..]);
        offset += whole.len();
        let was_in_string = in_string;
        in_string ^= toggles_string(code, in_string);
        if was_in_string || heading.takes(code.trim_end()) {
            continue;
        }
        let Heading { comment, marks_test, .. } = std::mem::take(&mut heading);
        let Some((kind, name)) = called(rest).or_else(|| defined(code, marks_test)) else {
            suites.retain(|(outer, _)| {
                *outer != indent || !matches!(code.trim_end(), "}" | "})" | "});")
            });
            continue;
        };
        suites.retain(|(outer, _)| *outer < indent);
        suites.truncate(MAX_NESTING);
        suites.push((indent, name));
        found.push(Sighting {
            kind,
            line,
            path: suites.iter().map(|(_, name)| name.clone()).collect(),
            comment,
        });
    }
    found
}

impl Heading {
    /// Whether `line` is a comment or a part of an attribute.
    fn takes(&mut self, line: &str) -> bool {
        let is_attribute = self.depth > 0
            || line.starts_with("#[")
            || line.starts_with('@')
            || line.starts_with("[Fact")
            || line.starts_with("[T");
        if is_attribute && !self.in_block_comment {
            self.marks_test |= self.depth == 0
                && !line.starts_with("#[cfg(")
                && ["test", "Test", "Fact", "Theory"].iter().any(|it| line.contains(it));
            let count = |marks: [char; 2]| line.matches(marks).count().cast_signed();
            self.depth = (self.depth + count(['(', '[']) - count([')', ']'])).max(0);
            // Brackets in a string upset the count, and so must not swallow the function.
            let has_function = line.contains(" fn ") || line.contains(" void ");
            return !has_function
                && !["def test", "async def test", "fn "].iter().any(|it| line.starts_with(it));
        }
        let is_comment =
            self.in_block_comment || ["//", "/*", "#"].iter().any(|it| line.starts_with(it));
        self.in_block_comment =
            (self.in_block_comment || line.starts_with("/*")) && !line.contains("*/");
        self.comment.extend([line, "\n"].into_iter().filter(|_| is_comment));
        is_comment
    }
}

/// The name of a test function, or of a class or module that may hold some.
fn defined(line: &str, is_marked: bool) -> Option<(Kind, String)> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:async )?(?:def|func(?: \([^)]*\))?|(?:public )?function) ((?:[tT]est|Example|Fuzz)\w*)|^(?:[a-z()]+ )*(?:class (\w+)|mod (\w+) *\{)",
        )
    });
    static MARKED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\b(?:fn|fun|void|Task) `?([\w ]+)`?[(<]"));
    let name = |found: regex::Captures<'_>| found.extract::<1>().1[0].to_owned();
    // Most lines declare nothing, and a match without groups says so sooner.
    if NAMED.is_match(line) {
        let found = NAMED.captures(line)?;
        let is_test =
            found.get(1).is_some() && !line.trim_start_matches("async ").starts_with("function");
        return Some((if is_test { Kind::Test } else { Kind::Other }, name(found)));
    }
    Some((Kind::Test, name(is_marked.then(|| MARKED.captures(line))??)))
}

/// The title in a call such as `it('…'`, `test.each([…])('…'` or `t.Run("…"` at the start of `code`.
fn called(code: &str) -> Option<(Kind, String)> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:await )?(?:(?<test>[xf]?it|x?test|Deno\.test)|[xf]?describe|suite|context|\w+\.(?:test|Run))(?<chain>(?:\.\w+)*)(?:[(`]| [\x22'])",
        )
    });
    let call = CALL.is_match(code).then(|| CALL.captures(code))??;
    let mut rest = &code[call.get_match().end() - 1..code.floor_char_boundary(MAX_TABLE_BYTES)];
    if ["each", "for", "If"].iter().any(|it| call["chain"].ends_with(it)) {
        rest = &rest[group_length(rest)?..];
    }
    // Ruby needs no brackets.
    let title = if call[0].contains(" \"") || call[0].contains(" '") {
        rest
    } else {
        rest.strip_prefix('(')?.trim_start()
    };
    if !title.starts_with(['"', '\'', '`']) {
        return (!call[0].contains(".test")).then(|| (Kind::Other, ANYTHING.to_owned()));
    }
    let (quoted, after) = title.split_at(group_length(title)?);
    let computed = if after.trim_start().starts_with('+') { ANYTHING } else { "" };
    let kind = if call.name("test").is_some() { Kind::Test } else { Kind::Other };
    Some((kind, format!("{}{computed}", &quoted[1..quoted.len() - 1])))
}

/// The length of the string, or of the bracket with all in it, that `code` starts with.
fn group_length(code: &str) -> Option<usize> {
    let (mut depth, mut quote, mut bytes) = (0_usize, None, code.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (_, b'\\') => _ = bytes.next(),
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'/') if code[at..].starts_with("//") => {
                _ = bytes.find(|(_, byte)| *byte == b'\n')
            }
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at + 1);
        }
    }
    None
}

/// Whether `line` opens or closes a string in triple quotes, which may hold a whole sample program.
pub(crate) fn toggles_string(line: &str, in_string: bool) -> bool {
    let is_odd = |quotes: &str| line.matches(quotes).count() % 2 == 1;
    let opens_plainly = ["'''", "('''", "= '''"]
        .iter()
        .any(|it| line.trim().starts_with(it) || line.trim().ends_with(it));
    is_odd(r#"""""#) && !line.contains(r##""""#"##) || is_odd("'''") && (in_string || opens_plainly)
}
