//! Rust keeps tests in the file of the code, so the two have to be taken apart.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::regex;
use crate::source::Source;

const MAX_NESTING: usize = 16;

/// One item of a module, with its attributes.
struct Item<'a> {
    span: Range<usize>,
    is_test: bool,
    /// If it is a module, its name.
    module: Option<&'a str>,
    /// What is between its braces.
    body: Option<Range<usize>>,
}

/// The code of `old` with the test items of `new`.
pub(super) fn splice(old: &str, new: &str) -> String {
    splice_module(old, new, 0)
}

/// The modules in files of their own that `source` has for tests alone.
pub(super) fn test_modules(source: &str) -> Vec<String> {
    let code = code(source);
    let items = items(&code).into_iter().filter(|item| item.is_test && item.body.is_none());
    items.filter_map(|item| item.module.map(str::to_owned)).collect()
}

fn splice_module(old: &str, new: &str, depth: usize) -> String {
    let (old_code, new_code) = (code(old), code(new));
    let (new_items, mut spliced, mut done) = (items(&new_code), String::new(), 0);
    for item in items(&old_code) {
        let namesake =
            || new_items.iter().find(|it| !it.is_test && it.module == item.module)?.body.clone();
        let (gone, replacement) =
            match item.body.clone().filter(|_| item.module.is_some() && depth < MAX_NESTING) {
                _ if item.is_test => (item.span, String::new()),
                Some(body) if let Some(now) = namesake() => {
                    (body.clone(), splice_module(&old[body], &new[now], depth + 1))
                }
                _ => continue,
            };
        spliced.extend([&old[done..gone.start], &replacement]);
        done = gone.end;
    }
    spliced += &old[done..];
    spliced.extend(
        new_items
            .iter()
            .filter(|item| item.is_test)
            .flat_map(|item| ["\n", &new[item.span.clone()]]),
    );
    spliced
}

fn items(code: &str) -> Vec<Item<'_>> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"#\[(?:cfg\(\s*(?:all\((?:[^()]*[ ,])?)?test\b|(?:\w+::)*(?:rs)?test(?:_case)?\b)")
    });
    static MODULE: LazyLock<Regex> = LazyLock::new(|| regex(r"\bmod\s+(\w+)[ \t\r\n]*$"));
    let (mut items, mut start, mut depth, mut brace) = (Vec::new(), 0, 0_usize, None);
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'{' | b'(' | b'[' => {
                brace = brace.or((depth == 0 && byte == b'{').then_some(at));
                depth += 1;
            }
            b'}' | b')' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_end = depth == 0
            && match byte {
                b'}' => !code[at + 1..].trim_start().starts_with(';'),
                b']' => code[start..].trim_start().starts_with("#!["),
                byte => byte == b';',
            };
        if is_end {
            let head = &code[start..brace.unwrap_or(at)];
            let module = MODULE.captures(head).map(|found| found.extract::<1>().1[0]);
            let span = start + head.len() - head.trim_start().len()..at + 1;
            // The comments above a test go with it, or a doc comment would be left to document nothing.
            let is_test = TEST.is_match(head);
            items.push(Item {
                span: if is_test { start..span.end } else { span },
                is_test,
                module,
                body: brace.take().map(|brace| brace + 1..at),
            });
            start = at + 1;
        }
    }
    items
}

fn code(source: &str) -> String {
    Source::new("rs", source).code
}
