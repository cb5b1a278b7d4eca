//! Finds tests and suites line by line, in the usual frameworks' idioms.

use std::sync::LazyLock;

use regex::Regex;

use super::MAX_NESTING;
use crate::regex;
use crate::source::{LITERAL, Line, Source};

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
    marks_test: bool,
    marks_fixture: bool,
}

pub(crate) fn scan(source: &Source<'_>) -> Vec<Sighting> {
    let (mut found, mut heading) = (Vec::new(), Heading::default());
    let mut suites = Vec::<(usize, Kind, String)>::new();
    for line in source.lines() {
        if heading.takes(line) {
            continue;
        }
        let above = std::mem::take(&mut heading);
        if line.code.is_empty() {
            continue;
        }
        let Some((mut kind, name)) =
            called(source, line.at).or_else(|| defined(source, line.code, &above))
        else {
            suites.retain(|(outer, ..)| {
                *outer != line.indent || !matches!(line.code, "}" | "})" | "});")
            });
            continue;
        };
        suites.retain(|(outer, ..)| *outer < line.indent);
        suites.truncate(MAX_NESTING);
        if source.extension == "py" && suites.iter().any(|(_, outer, _)| *outer == Kind::Test) {
            kind = Kind::Other;
        }
        suites.push((line.indent, kind, name));
        let path = suites.iter().map(|(.., name)| name.clone()).collect();
        found.push(Sighting { kind, line: line.number, path, comment: above.comment });
    }
    found
}

impl Heading {
    /// Whether `line` is a comment or a part of an attribute.
    fn takes(&mut self, Line { text, code, .. }: Line<'_, '_>) -> bool {
        if code.is_empty() && !text.is_empty() {
            self.comment.extend([text, "\n"]);
            return true;
        }
        let attribute = code.strip_prefix("#[").or(code.strip_prefix(['@', '[']));
        let is_list = code.starts_with('[') && !code[1..].starts_with(char::is_uppercase);
        match attribute.filter(|_| !is_list) {
            _ if self.depth > 0 => {}
            Some(attribute) => self.note(attribute),
            None => return false,
        }
        let count = |marks: [char; 2]| code.matches(marks).count().cast_signed();
        self.depth = (self.depth + count(['(', '[']) - count([')', ']'])).max(0);
        // The end of an attribute may follow a literal of several lines, and so not be seen.
        let has_function = code.contains(" fn ") || code.contains(" void ");
        !has_function
            && !["def ", "async def ", "fn ", "class "].iter().any(|it| code.starts_with(it))
    }

    fn note(&mut self, attribute: &str) {
        let applied = attribute.strip_prefix("cfg_attr(").and_then(|it| it.rsplit_once(", "));
        let path =
            applied.map_or(attribute, |(_, applied)| applied).split(['(', ')', ']', ' ']).next();
        let name = path.and_then(|it| it.rsplit([':', '.']).next()).unwrap_or_default();
        self.marks_test |= ["test", "Test", "Fact", "Theory"]
            .iter()
            .any(|it| name.starts_with(it) || name.ends_with(it));
        self.marks_fixture |= name == "fixture";
    }
}

/// The name of a test function, or of a class or module that may hold some.
fn defined(source: &Source<'_>, code: &str, above: &Heading) -> Option<(Kind, String)> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:async )?(?:def|func(?: \([^)]*\))?|(?:public )?function) ((?:[tT]est|Example|Fuzz)\w*)|^(?:[a-z()]+ )*(?:class (\w+)|mod (\w+) *\{)",
        )
    });
    static MARKED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\b(?:fn|fun|void|Task) `?([\w ]+)`?[(<]"));
    let name = |found: &regex::Captures<'_>| found.extract::<1>().1[0].to_owned();
    // Most lines declare nothing, and a match without groups says so sooner.
    if !NAMED.is_match(code) {
        return Some((Kind::Test, name(&above.marks_test.then(|| MARKED.captures(code))??)));
    }
    let found = NAMED.captures(code)?;
    let is_test = found.get(1).is_some_and(|function| match source.extension {
        "go" => !function.as_str().starts_with('t'),
        _ => !above.marks_fixture && !code.trim_start_matches("async ").starts_with("function"),
    });
    Some((if is_test { Kind::Test } else { Kind::Other }, name(&found)))
}

/// The title in a call such as `it('…'`, `test.each([…])('…'` or `t.Run("…"` that starts `at` this byte.
fn called(source: &Source<'_>, at: usize) -> Option<(Kind, String)> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:await )?(?:(?<test>[xf]?it|x?test|Deno\.test)|[xf]?describe|suite|context|\w+\.(?:test|Run))(?<chain>(?:[ \t\r\n]*\.\w+)*)(?:<[^()]{1,200}>)?(?:\(| ?\x22)",
        )
    });
    let end = source.code.floor_char_boundary(at + MAX_TABLE_BYTES);
    let code = &source.code[at..end];
    let call = CALL.is_match(code).then(|| CALL.captures(code))??;
    let mut rest = &code[call.get_match().end() - 1..];
    if ["each", "for", "If"].iter().any(|it| call["chain"].ends_with(it)) {
        rest = after_group(rest)?;
    }
    // Ruby needs no brackets.
    let title = rest.strip_prefix('(').unwrap_or(rest).trim_start();
    let after = title.trim_start_matches(LITERAL);
    if title.len() == after.len() {
        return (!call[0].contains(".test")).then(|| (Kind::Other, ANYTHING.to_owned()));
    }
    let name = source.text.get(end - title.len() + 1..end - after.len() - 1)?;
    let computed = if after.trim_start().starts_with('+') { ANYTHING } else { "" };
    let kind = if call.name("test").is_some() { Kind::Test } else { Kind::Other };
    Some((kind, format!("{name}{computed}")))
}

/// What follows the literal, or the bracket with all in it, that `code` starts with.
fn after_group(code: &str) -> Option<&str> {
    if code.starts_with(LITERAL) {
        return Some(code.trim_start_matches(LITERAL));
    }
    let mut depth = 0;
    let end = code.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    code.get(end + 1..)
}
