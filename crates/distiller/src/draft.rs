//! A skeleton in the making: edits to the source, applied in one pass at the end.

use std::{
    fmt::{self, Display},
    ops::Range,
};

use tree_sitter::Node;

use crate::{
    Skeleton, Symbol, SymbolKind,
    limits::MAX_LABEL_CHARS,
    syntax::{Lines, closing_brackets, lines_of},
    text::clip,
};

/// Whatever is not edited is kept, so syntax that a language's table overlooks is never lost.
#[derive(Default)]
pub(crate) struct Draft {
    edits: Vec<Edit>,
    symbols: Vec<Symbol>,
    /// Each region with the byte where it starts.
    unparsed: Vec<(usize, Lines)>,
}

struct Edit {
    bytes: Range<usize>,
    replacement: String,
    note: Option<Note>,
}

/// Goes in a comment at the end of the line that its edit lands on.
#[derive(PartialEq)]
enum Note {
    Elided(Lines),
    Unparsed(Lines),
}

impl Draft {
    pub(crate) fn declare(
        &mut self,
        name: &str,
        parent: Option<&str>,
        kind: SymbolKind,
        lines: Lines,
    ) {
        let label = |name| clip(name, MAX_LABEL_CHARS).into_owned();
        self.symbols.push(Symbol { name: label(name), parent: parent.map(label), kind, lines });
    }

    pub(crate) fn replace(&mut self, bytes: Range<usize>, replacement: String) {
        self.edits.push(Edit { bytes, replacement, note: None });
    }

    /// Puts an ellipsis for `node`, and sends the reader to `lines`.
    pub(crate) fn elide(&mut self, node: Node<'_>, lines: Lines) {
        match closing_brackets(node) {
            Some((open, close)) if open.start_byte() == node.start_byte() => {
                self.elide_between(open, close, lines);
                // A JavaScript block takes in the comment that follows it.
                self.replace(close.end_byte()..node.end_byte(), String::new());
            }
            _ => self.abridge(node.byte_range(), "…", lines),
        }
    }

    pub(crate) fn elide_between(&mut self, open: Node<'_>, close: Node<'_>, lines: Lines) {
        if open.end_byte() < close.start_byte() {
            self.abridge(open.end_byte()..close.start_byte(), " … ", lines);
        }
    }

    fn abridge(&mut self, bytes: Range<usize>, ellipsis: &str, lines: Lines) {
        let note = Some(Note::Elided(lines));
        self.edits.push(Edit { bytes, replacement: ellipsis.to_owned(), note });
    }

    pub(crate) fn mark_unparsed(&mut self, first: Node<'_>, last: Node<'_>) {
        let lines = *lines_of(first).start()..=*lines_of(last).end();
        self.unparsed.push((first.start_byte(), lines));
    }

    pub(crate) fn finish(mut self, source: &str, line_comment: &str) -> Skeleton {
        self.merge_unparsed(source.lines().count());
        self.edits.extend(self.unparsed.iter().map(|(start, lines)| Edit {
            bytes: *start..*start,
            replacement: String::new(),
            note: Some(Note::Unparsed(lines.clone())),
        }));
        self.edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));

        let mut page = Page { line_comment, ..Page::default() };
        let mut copied = 0;
        for Edit { bytes, replacement, note } in self.edits {
            page.write(source.get(copied..bytes.start).unwrap_or_default());
            page.write(&replacement);
            page.notes.extend(note);
            copied = copied.max(bytes.end);
        }
        page.write(source.get(copied..).unwrap_or_default());
        page.end_line();

        let unparsed = self.unparsed.into_iter().map(|(_, lines)| lines).collect();
        Skeleton { text: page.text, symbols: self.symbols, unparsed }
    }

    fn merge_unparsed(&mut self, last_line: usize) {
        // A token missing at the end of the file can lie past the last line.
        for (_, lines) in &mut self.unparsed {
            *lines = last_line.min(*lines.start())..=last_line.min(*lines.end());
        }
        self.unparsed.sort_by_key(|&(start, _)| start);
        self.unparsed.dedup_by(|(_, next), (_, kept)| {
            let touches = *next.start() <= kept.end() + 1;
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
    }
}

/// Output that drops blank lines and holds notes back until their line ends.
#[derive(Default)]
struct Page<'a> {
    line_comment: &'a str,
    text: String,
    line: String,
    notes: Vec<Note>,
}

impl Page<'_> {
    fn write(&mut self, text: &str) {
        for (index, part) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line();
            }
            self.line.push_str(part);
        }
    }

    fn end_line(&mut self) {
        self.line.truncate(self.line.trim_end().len());
        if !self.notes.is_empty() {
            self.notes.dedup();
            let notes: Vec<_> = self.notes.drain(..).map(|note| note.to_string()).collect();
            let gap = if self.line.is_empty() { "" } else { " " };
            self.line.extend([gap, self.line_comment, " ", &notes.join(", ")]);
        }
        if !self.line.is_empty() {
            self.text.extend([&self.line, "\n"]);
            self.line.clear();
        }
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, lines) = match self {
            Self::Elided(lines) => ("", lines),
            Self::Unparsed(lines) => ("unparsed, kept as written: ", lines),
        };
        match (lines.start(), lines.end()) {
            (first, last) if first == last => write!(f, "{prefix}L{first}"),
            (first, last) => write!(f, "{prefix}L{first}-{last}"),
        }
    }
}
