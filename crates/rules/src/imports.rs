//! `@path` in a rules file brings in another file.

use pulldown_cmark::{Event, Parser, Tag};

/// The words of `markdown` that start with `@`, outside code and comments, less the `@`.
pub(crate) fn find(markdown: &str) -> Vec<&str> {
    let mut prose: Vec<std::ops::Range<usize>> = Vec::new();
    let mut code_end = 0;
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match (event, prose.last_mut()) {
            (Event::Start(Tag::CodeBlock(_)), _) => code_end = span.end,
            (Event::Text(_), _) if span.start < code_end => {}
            // The parser breaks text at an `_` or `[`, which file names may hold.
            (Event::Text(_), Some(last)) if last.end == span.start => last.end = span.end,
            (Event::Text(_), _) => prose.push(span),
            _ => {}
        }
    }
    let words = prose.into_iter().flat_map(|span| markdown[span].split_whitespace());
    let names = words.filter_map(|word| word.trim_start_matches('(').strip_prefix('@'));
    let names = names.map(|name| name.trim_end_matches(['.', ',', ';', ':', ')', '!', '?']));
    names.filter(|name| !name.is_empty()).collect()
}
