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
    let mut is_collected = true;
    let starts = lines.iter().enumerate().filter_map(|(index, (_, line))| {
        // pytest passes over a class that has neither the name of a suite nor a parent.
        if indent(line) == 0 {
            is_collected = !line.starts_with("class ")
                || line.starts_with("class Test")
                || !line.ends_with(':')
                || line.contains('(');
        }
        start(&lines, index).filter(|_| is_collected)
    });
    let starts: Vec<(usize, &str)> = starts.collect();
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
    if matches!(line, "it(" | "test(") {
        return Some((
            index,
            lines.get(index + 1)?.1.trim().trim_end_matches(',').trim_matches(['"', '\'', '`']),
        ));
    }
    let may_name =
        ["it", "xit", "fit", "test", "xtest", "Deno", "def ", "async def", "func ", "public f"]
            .iter()
            .any(|it| line.starts_with(it));
    Some((index, may_name.then(|| NAMED.captures(line))??.extract::<1>().1[0]))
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

/// Whether `line` opens or closes a string in triple quotes, which may hold a whole sample program.
pub(crate) fn toggles_string(line: &str, in_string: bool) -> bool {
    let is_odd = |quotes: &str| line.matches(quotes).count() % 2 == 1;
    let opens_plainly = ["'''", "('''", "= '''"]
        .iter()
        .any(|it| line.trim().starts_with(it) || line.trim().ends_with(it));
    is_odd(r#"""""#) && !line.contains(r##""""#"##) || is_odd("'''") && (in_string || opens_plainly)
}

/// At a test's own indentation, all but the end of a long signature is past its body.
fn ends_block(line: &str) -> bool {
    let line = line.trim();
    !(line == "{" || line.starts_with(')') && line.ends_with(['{', ':']))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
