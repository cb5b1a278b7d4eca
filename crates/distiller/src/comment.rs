//! What is left of a comment.

use std::ops::Range;

use crate::{limits::MAX_LABEL_CHARS, text::clip};

/// JSDoc tags that only announce the summary below them.
const HEADINGS: &[&str] = &["@description", "@file", "@fileoverview", "@module"];

/// Shortens the comments of one source, which it must be shown in order.
pub(crate) struct Comments<'s> {
    source: &'s str,
    doc_markers: &'static [&'static str],
    /// The marker and end of the last doc line, once its run of lines has given a summary. Every
    /// `///` line is a comment of its own to the grammar.
    summarized: Option<(&'static str, usize)>,
}

impl<'s> Comments<'s> {
    pub(crate) fn new(source: &'s str, doc_markers: &'static [&'static str]) -> Self {
        Self { source, doc_markers, summarized: None }
    }

    /// The bytes to replace for the comment at `bytes`, and what to put in their place.
    pub(crate) fn shorten(&mut self, bytes: Range<usize>) -> Option<(Range<usize>, String)> {
        let (before, rest) = self.source.split_at_checked(bytes.start)?;
        // Some grammars count the line end as part of the comment.
        let comment = rest.get(..bytes.len())?.trim_end();
        let bytes = bytes.start..bytes.start + comment.len();
        if let Some(summary) = self.summary(comment, &bytes) {
            return Some((bytes, summary));
        }
        let spaces_after = rest[comment.len()..].bytes().take_while(|&byte| byte == b' ').count();
        let separated = before.is_empty() || before.ends_with([' ', '\t', '\n', '(', '[', '<']);
        let gap = if separated { "" } else { " " };
        Some((bytes.start..bytes.end + spaces_after, gap.to_owned()))
    }

    fn summary(&mut self, comment: &str, bytes: &Range<usize>) -> Option<String> {
        let marker = *self.doc_markers.iter().find(|marker| comment.starts_with(**marker))?;
        let content = &comment[marker.len()..];
        // `////` and `/***` draw rulers; `/**/` is empty.
        if content.starts_with(['/', '*']) {
            return None;
        }
        if marker.starts_with("/*") {
            let line = (content.trim_end_matches("*/").lines())
                .map(|line| line.trim().trim_start_matches('*').trim_start())
                .find(|line| !line.is_empty() && !HEADINGS.contains(line))?;
            return Some(format!("{marker} {} */", clip(line, MAX_LABEL_CHARS)));
        }

        let continues = self.summarized.take().is_some_and(|(previous, end)| {
            let gap = self.source.get(end..bytes.start);
            previous == marker && gap.is_some_and(|gap| gap.trim().is_empty())
        });
        if !continues && content.is_empty() {
            return None;
        }
        self.summarized = Some((marker, bytes.end));
        (!continues).then(|| clip(comment, MAX_LABEL_CHARS).into_owned())
    }
}
