//! Where tests and suites stand in a file, and which of a runner's results are theirs.

use std::sync::LazyLock;

use pitcrew_agent_core::RepoPath;
use regex::Regex;

use crate::regex;
use crate::reports::{Outcome, TestResult};
use crate::test_cases::toggles_string;

/// How long the table of an `it.each` may be.
const MAX_TABLE_BYTES: usize = 64 << 10;
const MAX_NESTING: usize = 32;
/// Stands for the part of a title that is computed.
const ANYTHING: &str = "${…}";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"%[a-zA-Z#$]|\$\{[^}]*\}|\$[\w.#]+"));

/// A test or a suite in its source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its file.
    pub file: RepoPath,
    /// Its line, from 1.
    pub line: usize,
    /// The suites around it, then its own name.
    pub path: Vec<String>,
    /// The comment directly above it or among its attributes.
    pub comment: String,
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

/// The tests and suites in `text`.
pub fn declarations(file: &RepoPath, text: &str) -> Vec<Declaration> {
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
        let Some(name) = called(rest).or_else(|| defined(code, marks_test)) else {
            suites.retain(|(outer, _)| {
                *outer != indent || !matches!(code.trim_end(), "}" | "})" | "});")
            });
            continue;
        };
        suites.retain(|(outer, _)| *outer < indent);
        suites.truncate(MAX_NESTING);
        suites.push((indent, name));
        found.push(Declaration {
            file: file.clone(),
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
fn defined(line: &str, is_marked: bool) -> Option<String> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:async )?(?:def|func(?: \([^)]*\))?|(?:public )?function) ((?:[tT]est|Example|Fuzz)\w*)|^(?:[a-z()]+ )*(?:class (\w+)|mod (\w+) *\{)",
        )
    });
    static MARKED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\b(?:fn|fun|void|Task) `?([\w ]+)`?[(<]"));
    let found = NAMED.captures(line).or_else(|| MARKED.captures(line).filter(|_| is_marked))?;
    Some(found.extract::<1>().1[0].to_owned())
}

/// The title in a call such as `it('…'`, `test.each([…])('…'` or `t.Run("…"` at the start of `code`.
fn called(code: &str) -> Option<String> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:await )?(?:[xf]?(?:it|describe)|x?test|suite|context|\w+\.(?:test|Run))((?:\.\w+)*)[(`]",
        )
    });
    let call = CALL.captures(code)?;
    let mut rest = &code[call.get_match().end() - 1..code.floor_char_boundary(MAX_TABLE_BYTES)];
    if ["each", "for", "If"].iter().any(|it| call[1].ends_with(it)) {
        rest = &rest[group_length(rest)?..];
    }
    let title = rest.strip_prefix('(')?.trim_start();
    if !title.starts_with(['"', '\'', '`']) {
        return (!call[0].contains(".test")).then(|| ANYTHING.to_owned());
    }
    let (quoted, after) = title.split_at(group_length(title)?);
    Some(format!(
        "{}{}",
        &quoted[1..quoted.len() - 1],
        if after.trim_start().starts_with('+') { ANYTHING } else { "" }
    ))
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

impl Declaration {
    /// How far `result` is from being this test or one in this suite, unless it cannot be. Of
    /// namesakes, the nearest are meant.
    pub fn distance(&self, result: &TestResult) -> Option<usize> {
        let is_here = match &result.file {
            Some(file) => (file == self.file.as_str()).then_some(true)?,
            None if result.folder.as_ref().is_some_and(|folder| !self.is_in_package(folder)) => {
                return None;
            }
            None => self.is_hinted_by(result),
        };
        if !is_here && self.file.extension() == "rs" {
            return None;
        }
        let mut parts = result.path.iter().enumerate();
        let mut find =
            |name: &String| parts.find(|(_, part)| is_instance(part, name)).map(|(at, _)| at);
        let depth = self.path.iter().try_fold(0, |_, name| find(name))?;
        Some(depth + usize::from(!is_here) * MAX_NESTING)
    }

    /// Whether `result` tells of this file, or of its package, as one that did not load.
    pub fn is_unloaded_by(&self, result: &TestResult) -> bool {
        let is_go = self.file.extension() == "go";
        result.outcome == Outcome::NotLoaded
            && result.file.as_ref().map_or_else(
                || {
                    result.folder.as_ref().map_or(is_go || self.is_hinted_by(result), |folder| {
                        self.is_in_package(folder)
                    })
                },
                |file| file == self.file.as_str(),
            )
    }

    /// Whether a runner fills in a part of its name.
    pub fn is_pattern(&self) -> bool {
        self.path.last().is_some_and(|name| PLACEHOLDER.is_match(name))
    }

    fn is_in_package(&self, folder: &str) -> bool {
        self.file.folder().strip_prefix(folder).is_some_and(|rest| match self.file.extension() {
            "rs" => {
                ["src/", "tests/", "examples/", "benches/"].iter().any(|it| rest.starts_with(it))
            }
            _ => rest.is_empty(),
        })
    }

    fn is_hinted_by(&self, result: &TestResult) -> bool {
        let folder =
            self.file.folder().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let module = match self.file.file_name().split('.').next().unwrap_or_default() {
            "lib" | "main" if folder == "src" => {
                return result.unit.is_empty() || result.unit.starts_with("src/");
            }
            "mod" | "main" => folder,
            _ if self.file.extension() == "go" => folder,
            stem => stem,
        };
        result
            .unit
            .split(['/', '.', '\\'])
            .chain(result.path.iter().map(String::as_str))
            .any(|word| word == module)
    }
}

/// Whether a runner would print `name`, whose placeholders stand for anything, as `printed`.
fn is_instance(printed: &str, name: &str) -> bool {
    let plain = |text: &str| text.replace('\\', "").replace(char::is_whitespace, "_");
    let printed = plain(printed);
    let pieces: Vec<_> = PLACEHOLDER.split(name).map(plain).collect();
    match &pieces[..] {
        [first, middle @ .., last] => {
            let inside = printed.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
            inside
                .and_then(|inside| {
                    middle
                        .iter()
                        .try_fold(inside, |rest, piece| Some(rest.split_once(piece.as_str())?.1))
                })
                .is_some()
        }
        whole => whole == [printed],
    }
}

/// The letters and digits of `name`, in lower case.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
