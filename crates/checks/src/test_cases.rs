//! The tests in a file, found line by line in the usual frameworks' idioms.

use std::sync::LazyLock;

use pitcrew_agent_core::RepoPath;
use regex::Regex;

use crate::regex;

/// How far below an attribute such as `#[test]` its function may stand.
const ATTRIBUTE_REACH: usize = 8;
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
    pub(crate) name: &'a str,
    pub(crate) line: usize,
    /// Its lines of code, trimmed, without the one that names it unless that is all.
    pub(crate) body: Vec<&'a str>,
}

impl TestCase<'_> {
    pub(crate) fn assertions(&self) -> usize {
        let has = |line: &str, words: &[&str]| words.iter().any(|word| line.contains(word));
        let live = self
            .body
            .iter()
            .take_while(|line| !matches!(**line, "return" | "return;") || self.body.len() > 12);
        live.filter(|line| has(line, ASSERTIONS) && !has(line, TAUTOLOGIES)).count()
    }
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
    let starts: Vec<(usize, &str)> =
        (0..lines.len()).filter_map(|index| start(&lines, index)).collect();
    let case = |(position, &(index, name)): (usize, &(usize, &'_ str))| {
        let next = starts.get(position + 1).map_or(lines.len(), |(next, _)| *next).max(index + 1);
        let inner = lines[index + 1..next]
            .iter()
            .take_while(|it| indent(it.1) > indent(lines[index].1) || !ends_block(it.1));
        let mut body: Vec<_> = inner.map(|(_, line)| line.trim()).collect();
        body.extend(
            lines[index]
                .1
                .split_once(name)
                .map(|(_, rest)| rest.trim())
                .filter(|rest| rest.len() > 16),
        );
        (index, body)
    };
    let bodies = starts.iter().enumerate().map(case);
    bodies
        .zip(&starts)
        .map(|((index, body), (_, name))| TestCase { name, line: lines[index].0, body })
        .collect()
}

/// The index of the line that names a test, and that name, if one is declared at `index`.
fn start<'a>(lines: &[(usize, &'a str)], index: usize) -> Option<(usize, &'a str)> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"^(?:[xf]?it|x?test|Deno\.test)(?:\.\w+(?:\(.*\))?)*[( ]\s*["'`](.+?)["'`]\s*(?:,|\)|do|$)|^(?:async )?(?:def|func|public function) ([tT]est\w*)"#,
        )
    });
    let line = lines[index].1.trim_start();
    let attribute = line
        .strip_prefix("#[")
        .or(line.strip_prefix(['@', '[']))
        .and_then(|it| it.split([']', '(', ' ']).next());
    if attribute.is_some_and(|it| it.ends_with("test") || it.ends_with("Test") || it == "Fact") {
        let is_attribute = |line: &str| {
            line.trim_start().starts_with(['#', '@', '['])
                && !line.contains(" fn ")
                && !line.contains(" void ")
        };
        let (index, (_, line)) = lines
            .iter()
            .enumerate()
            .skip(index)
            .take(ATTRIBUTE_REACH)
            .find(|(_, it)| !is_attribute(it.1) && it.1.contains('('))?;
        let head = line.rsplit_once("] ").map_or(*line, |(_, head)| head);
        return Some((index, head.split(['(', '<']).next()?.rsplit(' ').next()?));
    }
    let may_name =
        ["it", "xit", "fit", "test", "xtest", "Deno", "def ", "async def", "func ", "public f"]
            .iter()
            .any(|it| line.starts_with(it));
    Some((index, may_name.then(|| NAMED.captures(line))??.extract::<1>().1[0]))
}

/// The numbered lines that are neither blank nor commented out.
pub(crate) fn code_lines(text: &str) -> Vec<(usize, &str)> {
    let mut in_comment = false;
    let is_code = |(_, line): &(usize, &str)| {
        let line = line.trim();
        let was_in_comment = in_comment || line.starts_with("/*");
        in_comment = was_in_comment && !line.contains("*/");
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
