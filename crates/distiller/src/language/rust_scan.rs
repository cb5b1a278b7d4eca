//! Finds what a Rust parser need not read, which is most of a file, without parsing it.

use std::ops::Range;

/// The insides of function bodies, and of runs of doc lines, which then read as one comment. Nothing,
/// if the brackets do not match: a body might then hold the declarations after it.
pub(super) fn skippable(source: &str) -> Vec<Range<usize>> {
    scan(source).unwrap_or_default()
}

fn scan(source: &str) -> Option<Vec<Range<usize>>> {
    let mut spans = Vec::new();
    let mut closers = Vec::new();
    // The depth of the signature being read, and the depth and start of the body being read.
    let mut signature = None;
    let mut body = None;
    let mut at = 0;
    while let Some(&byte) = source.as_bytes().get(at) {
        let rest = source.get(at..)?;
        let mut length = token_length(rest)?;
        match byte {
            b'{' => {
                if signature.take_if(|depth| *depth == closers.len()).is_some() {
                    body = Some((closers.len(), at + 1));
                }
                closers.push(b'}');
            }
            b'(' => closers.push(b')'),
            b'[' => closers.push(b']'),
            b'}' | b')' | b']' => {
                closers.pop_if(|expected| *expected == byte)?;
                signature.take_if(|depth| *depth > closers.len());
                let ended = body.take_if(|(depth, _)| *depth == closers.len());
                spans.extend(ended.map(|(_, start)| start..at));
            }
            _ if body.is_some() => {}
            b';' => _ = signature.take_if(|depth| *depth == closers.len()),
            b'f' if rest.strip_prefix("fn ").is_some_and(|name| !name.starts_with('(')) => {
                signature = Some(closers.len());
            }
            b'/' if let Some(last) = last_doc_line(rest) => {
                // The parser sees the first line's `//`, and then the last line from its second `/`.
                spans.push(at + 2..at + last + 1);
                length = last;
            }
            _ => {}
        }
        at += length;
    }
    closers.is_empty().then_some(spans)
}

/// Where the last line starts, if `text` opens with several doc lines of one kind.
fn last_doc_line(text: &str) -> Option<usize> {
    let is_like = |line: &str, marker: &str| line.starts_with(marker) && !line.starts_with("////");
    let marker = ["///", "//!"].into_iter().find(|marker| is_like(text, marker))?;
    let mut last = 0;
    let mut end = 0;
    for line in text.split_inclusive('\n').take_while(|line| is_like(line.trim_start(), marker)) {
        end += line.len();
        last = end - line.trim_start().len();
    }
    (last > 0).then_some(last)
}

/// The length of the word, literal, comment or sign that opens `text`, unless it never ends.
fn token_length(text: &str) -> Option<usize> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let word = text.bytes().take_while(is_word).count();
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => block_comment_length(text.as_bytes()),
        [b'"', ..] | [b'\'', b'\\', ..] => quoted_length(text.as_bytes()),
        [b'\'', ..] => {
            let length = 1 + text[1..].chars().next()?.len_utf8();
            let is_lifetime = !text[length..].starts_with('\'');
            Some(if is_lifetime { 1 } else { length + 1 })
        }
        _ if matches!(&text[..word], "r" | "br" | "cr") => {
            let content = text[word..].trim_start_matches('#');
            let hashes = &text[word..text.len() - content.len()];
            let Some(content) = content.strip_prefix('"') else { return Some(word) };
            let end = content.find(&format!("\"{hashes}"))?;
            Some(text.len() - content.len() + end + 1 + hashes.len())
        }
        _ => Some(word.max(1)),
    }
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn block_comment_length(text: &[u8]) -> Option<usize> {
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 {
        (at, depth) = match text.get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}
