//! Finds the issues that a pull request's description closes.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

/// A reference is `#7`, `acme/shop#7`, or the address of the issue.
const REFERENCE: &str = r"(?:https?://[^/\s]+/(?<linked>[\w./-]+?)(?:/-)?/issues/|(?<named>[\w./-]+)?#)(?<number>[0-9]+)\b";

/// How a forge's users say that a change closes an issue. Both fields are regular expressions.
#[derive(Debug)]
pub(crate) struct ClosingSyntax {
    /// What comes before the first reference.
    pub(crate) keyword: &'static str,
    /// What comes between two references, if one keyword can close several issues.
    pub(crate) separator: Option<&'static str>,
}

/// The numbers of the issues of `repository` that `description` closes, each once.
pub(crate) fn issues(
    description: &str,
    syntax: &ClosingSyntax,
    repository: Option<&str>,
) -> Vec<u64> {
    let compile = |pattern: String| Regex::new(&pattern).expect("the patterns are constants");
    let first = compile(format!(r"(?i)\b(?:{}){REFERENCE}", syntax.keyword));
    let further = syntax.separator.map(|it| compile(format!("(?i)^(?:{it}){REFERENCE}")));
    let is_ours = |path: &str| repository.is_some_and(|ours| ours.eq_ignore_ascii_case(path));

    let prose = prose(description);
    let mut rest = prose.as_str();
    let mut numbers = Vec::new();
    let mut next = first.captures(rest);
    while let Some(found) = next {
        let path = found.name("linked").or(found.name("named"));
        if path.is_none_or(|path| is_ours(path.as_str()))
            && let Ok(number @ 1..) = found["number"].parse::<u64>()
            && !numbers.contains(&number)
        {
            numbers.push(number);
        }
        rest = &rest[found.get_match().end()..];
        next = further.as_ref().and_then(|it| it.captures(rest)).or_else(|| first.captures(rest));
    }
    numbers
}

/// The text of `markdown` without its code and its HTML, which includes comments.
fn prose(markdown: &str) -> String {
    let mut prose = String::new();
    let mut is_in_code = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) if !is_in_code => prose += &text,
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            // A keyword and its reference must be on one line, so this keeps the two sides apart.
            _ => prose.push('\n'),
        }
    }
    prose
}
