//! Shortens a doc comment to its first line.

use std::ops::Range;

use crate::{limits::MAX_LABEL_CHARS, text::clip};

/// Markup that only announces or closes a summary.
const HEADINGS: &[&str] =
    &["@description", "@file", "@fileoverview", "@module", "<summary>", "</summary>"];

/// One way to write a doc comment.
#[derive(Clone, Copy)]
pub(crate) struct Doc {
    open: &'static str,
    /// Empty for a comment that ends with its line.
    close: &'static str,
    /// An ordinary comment, which documents only what starts right below it.
    is_ordinary: bool,
}

#[allow(dead_code, reason = "a build with fewer languages has fewer styles")]
impl Doc {
    pub(crate) const JAVADOC: Self = Self::block("/**", "*/");

    pub(crate) const fn line(open: &'static str) -> Self {
        Self::block(open, "")
    }

    pub(crate) const fn block(open: &'static str, close: &'static str) -> Self {
        Self { open, close, is_ordinary: false }
    }

    pub(crate) const fn if_right_above(self) -> Self {
        Self { is_ordinary: true, ..self }
    }
}

/// Shortens the comments of one source, which it must be shown in order.
pub(crate) struct Comments<'s> {
    source: &'s str,
    docs: &'static [Doc],
    /// The end of the last run of doc lines that was looked at. To most grammars, every `///` line
    /// is a comment of its own.
    seen: usize,
}

impl<'s> Comments<'s> {
    pub(crate) fn new(source: &'s str, docs: &'static [Doc]) -> Self {
        Self { source, docs, seen: 0 }
    }

    /// The first line of the comment at `bytes`, if it opens a doc comment.
    pub(crate) fn summary(&mut self, bytes: Range<usize>) -> Option<String> {
        let (before, rest) = self.source.split_at_checked(bytes.start)?;
        let comment = rest.get(..bytes.len()).filter(|_| bytes.start >= self.seen)?;
        let Doc { open, close, is_ordinary } =
            *self.docs.iter().find(|doc| comment.starts_with(doc.open))?;
        // `////` and `/***` draw rulers; `/**/` is empty.
        let is_ruler = open.starts_with('/') && comment[open.len()..].starts_with(['/', '*']);
        let before = before.trim_end_matches([' ', '\t']);
        if is_ruler || is_ordinary && !before.is_empty() && !before.ends_with('\n') {
            return None;
        }

        let whole = if close.is_empty() { run_of_lines(rest, open) } else { comment };
        self.seen = bytes.start + whole.len();
        let below = || rest[whole.trim_end().len()..].split('\n').nth(1);
        if is_ordinary && below().is_none_or(|line| line.trim().is_empty()) {
            return None;
        }
        let line = (whole.strip_suffix(close).unwrap_or(whole).lines())
            .map(|line| prose(line, open))
            .find(|line| line.contains(char::is_alphanumeric))?;
        let line = clip(line, MAX_LABEL_CHARS);
        Some(match close {
            "" => format!("{open} {line}"),
            "*/" => format!("{open} {line} */"),
            _ => format!("{open}{line}{close}"),
        })
    }
}

/// The lines at the start of `text` that open with `marker`.
fn run_of_lines<'t>(text: &'t str, marker: &str) -> &'t str {
    let run = text.split_inclusive('\n').take_while(|line| line.trim_start().starts_with(marker));
    &text[..run.map(str::len).sum()]
}

fn prose<'t>(line: &'t str, marker: &str) -> &'t str {
    let line = line.trim();
    let line = line.strip_prefix(marker).unwrap_or_else(|| line.trim_start_matches('*')).trim();
    let heading = HEADINGS.iter().find_map(|heading| {
        line.strip_prefix(heading).filter(|rest| rest.is_empty() || heading.ends_with('>'))
    });
    heading.unwrap_or(line).trim_end_matches("</summary>").trim()
}
