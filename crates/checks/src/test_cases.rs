//! The bodies of the tests in a file, and their assertions.

use pitcrew_agent_core::RepoPath;

use crate::declarations::{Kind, Sighting, scan, toggles_string};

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

pub(crate) struct TestCase<'a> {
    pub(crate) name: String,
    pub(crate) line: usize,
    /// Its lines of code, trimmed, without the one that names it unless that is all.
    pub(crate) body: Vec<&'a str>,
}

impl TestCase<'_> {
    pub(crate) fn assertions(&self) -> usize {
        let is_left =
            |line: &&&str| matches!(**line, "return" | "return;") && self.body.len() <= 12;
        self.body.iter().take_while(|line| !is_left(line)).filter(|line| is_assertion(line)).count()
    }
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

/// Saves reading most Rust files line by line.
pub(crate) fn may_declare_one(path: &RepoPath, text: &str) -> bool {
    path.extension() != "rs" || text.contains("test]") || text.contains("test(")
}

pub(crate) fn find(text: &str) -> Vec<TestCase<'_>> {
    let lines = code_lines(text);
    let collected = collected(&lines);
    let place = |mut test: Sighting| {
        let index = lines.binary_search_by_key(&test.line, |(number, _)| *number).ok()?;
        Some((index, test.path.pop()?)).filter(|_| test.kind == Kind::Test && collected[index])
    };
    let starts: Vec<_> = scan(text).into_iter().filter_map(place).collect();
    let ends: Vec<_> =
        starts.iter().skip(1).map(|(index, _)| *index).chain([lines.len()]).collect();
    let case = |((index, name), end): ((usize, String), usize)| {
        let (line, head) = lines[index];
        let inner = lines[index + 1..end]
            .iter()
            .take_while(|(_, it)| indent(it) > indent(head) || !ends_block(it));
        let beside =
            head.split_once(&name).map(|(_, rest)| rest.trim()).filter(|rest| rest.len() > 16);
        TestCase { body: inner.map(|(_, it)| it.trim()).chain(beside).collect(), name, line }
    };
    starts.into_iter().zip(ends).map(case).collect()
}

/// Whether a runner looks at each line. pytest passes over a class that has neither the name of a suite nor a parent.
fn collected(lines: &[(usize, &str)]) -> Vec<bool> {
    let follow = |is_collected: &mut bool, (_, line): &(usize, &str)| {
        if indent(line) == 0 {
            *is_collected = !line.starts_with("class ")
                || line.starts_with("class Test")
                || !line.ends_with(':')
                || line.contains('(');
        }
        Some(*is_collected)
    };
    lines.iter().scan(true, follow).collect()
}

/// The numbered lines that are neither blank nor commented out.
pub(crate) fn code_lines(text: &str) -> Vec<(usize, &str)> {
    let (mut in_comment, mut in_string) = (false, false);
    let is_code = |(_, line): &(usize, &str)| {
        let line = line.trim();
        let was_in_comment = in_comment || in_string || line.starts_with("/*");
        in_comment = was_in_comment && !in_string && !line.contains("*/");
        in_string ^= toggles_string(line, in_string);
        let is_remark = line.starts_with("//")
            || line.starts_with('#') && !line.starts_with("#[") && !line.starts_with("#![");
        !was_in_comment && !is_remark && !line.is_empty()
    };
    (1..).zip(text.lines()).filter(is_code).collect()
}

/// At a test's own indentation, all but the end of a long signature is past its body.
fn ends_block(line: &str) -> bool {
    let line = line.trim();
    !(line == "{" || line.starts_with(')') && line.ends_with(['{', ':']))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
