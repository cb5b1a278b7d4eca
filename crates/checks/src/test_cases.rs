//! The bodies of the tests in a file, and their assertions.

use pitcrew_agent_core::RepoPath;

use crate::declarations::{Kind, Sighting, scan};
use crate::source::{Line, Source};

const ASSERTIONS: &[&str] = &[
    "assert",
    "Assert",
    "expect(",
    "expectType",
    ".should",
    "raises",
    "t.Error",
    "t.Fatal",
    "t.Fail",
    "require.",
    "should_panic",
    "verify(",
    "t.is(",
    "t.true(",
    "t.deepEqual(",
];
const TAUTOLOGIES: &[&str] = &[
    "assert True",
    "assert!(true",
    "assert(true",
    "assert.ok(true",
    "expect(true)",
    "expect(1).toBe(1)",
    "assertTrue(True)",
    "assertTrue(true)",
    "assert 1 == 1",
    "assert_eq!(1, 1)",
];

/// In a longer test, an early return is taken to be there for a reason.
const MAX_CUT_SHORT_LINES: usize = 12;

pub(crate) struct TestCase<'a> {
    pub(crate) name: String,
    pub(crate) line: usize,
    /// Its lines of code, trimmed, without the one that names it unless that is all.
    pub(crate) body: Vec<&'a str>,
    pub(crate) assertions: usize,
}

pub(crate) fn is_assertion(line: &str) -> bool {
    let code =
        [" # ", " // "].iter().fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
    let has = |words: &[&str]| words.iter().any(|word| code.contains(word));
    has(ASSERTIONS) && !has(TAUTOLOGIES)
}

/// Rust keeps tests beside the code.
pub(crate) fn may_hold_tests(path: &RepoPath) -> bool {
    path.extension() == "rs" || path.is_test() && path.is_source()
}

pub(crate) fn find<'a>(path: &'a RepoPath, text: &'a str) -> Vec<TestCase<'a>> {
    // That saves reading most Rust files line by line.
    let has_no_mark =
        || !["test]", "test(", "test)]", "test_case"].iter().any(|it| text.contains(it));
    if !may_hold_tests(path) || path.extension() == "rs" && has_no_mark() {
        return Vec::new();
    }
    let source = Source::new(path.extension(), text);
    let lines: Vec<_> = source.code_lines().collect();
    let collected = collected(&lines);
    let place = |mut test: Sighting| {
        let index = lines.binary_search_by_key(&test.line, |line| line.number).ok()?;
        Some((index, test.path.pop()?)).filter(|_| test.kind == Kind::Test && collected[index])
    };
    let starts: Vec<_> = scan(&source).into_iter().filter_map(place).collect();
    let ends: Vec<_> =
        starts.iter().skip(1).map(|(index, _)| *index).chain([lines.len()]).collect();
    starts
        .into_iter()
        .zip(ends)
        .map(|((index, name), end)| case(name, lines[index], &lines[index + 1..end]))
        .collect()
}

fn case<'a>(name: String, head: Line<'_, 'a>, below: &[Line<'_, 'a>]) -> TestCase<'a> {
    let length =
        below.iter().take_while(|line| line.indent > head.indent || !ends_block(line.code)).count();
    let inner = &below[..length];
    let beside =
        head.text.split_once(&name).map(|(_, rest)| rest.trim()).filter(|rest| rest.len() > 16);
    let is_way_out = |index: usize| {
        let opener = inner[..index].iter().rfind(|line| line.indent < inner[index].indent);
        let is_closure =
            |code: &str| ["=>", "|", "func", "def ", "fn "].iter().any(|it| code.contains(it));
        matches!(inner[index].code, "return" | "return;")
            && !opener.is_some_and(|line| is_closure(line.code))
    };
    let reached =
        (0..length).filter(|_| length <= MAX_CUT_SHORT_LINES).find(|index| is_way_out(*index));
    let asserting = inner[..reached.unwrap_or(length)].iter().map(|line| line.code).chain(beside);
    TestCase {
        assertions: asserting.filter(|code| is_assertion(code)).count(),
        body: inner.iter().map(|line| line.text).chain(beside).collect(),
        name,
        line: head.number,
    }
}

/// Whether a runner looks at each line. pytest passes over a class that has neither the name of a suite nor a parent.
fn collected(lines: &[Line<'_, '_>]) -> Vec<bool> {
    let follow = |is_collected: &mut bool, &Line { indent, code, .. }: &Line<'_, '_>| {
        if indent == 0 {
            *is_collected = !code.starts_with("class ")
                || code.starts_with("class Test")
                || !code.ends_with(':')
                || code.contains('(');
        }
        Some(*is_collected)
    };
    lines.iter().scan(true, follow).collect()
}

/// At a test's own indentation, all but the end of a long signature or of a table is past its body.
fn ends_block(code: &str) -> bool {
    !(code == "{" || code.starts_with([')', ']']) && code.ends_with(['{', ':', '(']))
}
