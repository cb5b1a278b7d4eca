//! What the three readers share: collecting styled text into lines.

use std::mem;
use std::sync::LazyLock;

use regex::Regex;

use super::{Document, Line, LineKind};
use crate::text::one_line;

/// Deeper lists are flattened to this, which keeps a rendering as small as its source.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub(super) bold: bool,
    pub(super) italic: bool,
    pub(super) struck: bool,
}

#[derive(Default)]
pub(super) struct Builder {
    /// How many list items enclose the next line.
    pub(super) depth: usize,
    lines: Vec<Line>,
    /// The kind and depth of the line being written.
    open: Option<(LineKind, usize)>,
    words: Words,
    /// The finished cells of the row being written. Inside a row, line breaks do not end the line.
    cells: Option<Vec<String>>,
}

#[derive(Default)]
struct Words {
    text: String,
    bold: usize,
    past_bold: bool,
    italic: Option<bool>,
    after_struck: bool,
}

impl Builder {
    /// Ends the line being written and starts one of `kind`.
    pub(super) fn start(&mut self, kind: LineKind) {
        if self.cells.is_some() {
            return self.words.separate();
        }
        // An item's first paragraph is the item's own line.
        let in_empty_item =
            matches!(self.open, Some((LineKind::Item { .. }, _))) && self.words.text.is_empty();
        if !(in_empty_item && kind == LineKind::Paragraph) {
            self.end();
            self.open = Some((kind, self.depth.min(MAX_DEPTH)));
        }
    }

    pub(super) fn check(&mut self, state: bool) {
        if let Some((LineKind::Item { checked, .. }, _)) = &mut self.open {
            *checked = Some(state);
        }
    }

    pub(super) fn text(&mut self, text: &str, style: Style) {
        if style.struck {
            self.words.after_struck |= self.words.text.trim().is_empty();
            return;
        }
        if self.open.is_none() && self.cells.is_none() {
            self.start(LineKind::Paragraph);
        }
        let words = &mut self.words;
        words.text.push_str(text);
        if text.contains(char::is_alphanumeric) {
            words.past_bold |= !style.bold;
            words.italic = Some(style.italic && words.italic != Some(false));
        }
        if style.bold && !words.past_bold {
            words.bold = words.text.len();
        }
    }

    pub(super) fn code(&mut self, code: &str, style: Style) {
        self.text(&format!("`{}`", code.replace('`', "'")), style);
    }

    pub(super) fn link(&mut self, label: &str, url: &str, style: Style) {
        if label.is_empty() || label == url {
            return self.text(url, style);
        }
        self.text(&format!("[{label}]({url})"), style);
    }

    pub(super) fn image(&mut self, label: &str, url: &str) {
        self.text(&format!("![{label}]({url})"), Style::default());
    }

    pub(super) fn code_block(&mut self, language: &str, code: &str) {
        if self.cells.is_some() {
            return self.code(code, Style::default());
        }
        let language = language.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        self.push(LineKind::Code(language.to_lowercase()), code.trim_matches('\n').to_owned());
    }

    pub(super) fn rule(&mut self) {
        self.push(LineKind::Rule, String::new());
    }

    /// Runs `fill` for the content of a panel. A panel that has a title is a section of its own.
    pub(super) fn panel(&mut self, title: &str, fill: impl FnOnce(&mut Self)) {
        self.end();
        let first = self.lines.len();
        self.title(title);
        fill(self);
        self.end();
        let is_title = |line: &Line| matches!(line.kind, LineKind::Heading(_)) || line.is_bold();
        if self.lines.len() > first + 1 && is_title(&self.lines[first]) {
            self.rule();
        }
    }

    pub(super) fn title(&mut self, title: &str) {
        self.start(LineKind::Heading(3));
        self.text(title, Style::default());
        self.end();
    }

    pub(super) fn start_row(&mut self) {
        self.end();
        self.cells.get_or_insert_default();
    }

    pub(super) fn end_cell(&mut self) {
        if let Some(cells) = &mut self.cells {
            cells.push(one_line(&mem::take(&mut self.words).text));
        }
    }

    pub(super) fn end_row(&mut self, header: bool) {
        if let Some(cells) = self.cells.take() {
            let text = cells.join(" | ");
            self.push(LineKind::Row { header, cells }, text);
        }
    }

    pub(super) fn end(&mut self) {
        let Some((kind, depth)) = self.open.take() else {
            self.words.after_struck = false;
            return;
        };
        let Words { text, bold, italic, after_struck, .. } = mem::take(&mut self.words);
        let indented = text.starts_with("  ") || text.starts_with(['\t', '\u{A0}']);
        let bold = one_line(&text[..bold]).len();
        let italic = italic == Some(true);
        let mut line = Line { kind, depth, text: one_line(&text), bold, italic, after_struck };
        adopt_typed_marker(&mut line, indented);
        // An empty item is kept. Its sub-items would otherwise become children of the item before
        // it.
        if !line.text.is_empty() || matches!(line.kind, LineKind::Item { .. }) {
            self.lines.push(line);
        }
    }

    pub(super) fn finish(mut self) -> Document {
        if !self.words.text.is_empty() {
            self.end_cell();
        }
        self.end_row(false);
        self.end();
        Document { lines: self.lines }
    }

    fn push(&mut self, kind: LineKind, text: String) {
        self.end();
        self.lines.push(Line { depth: self.depth.min(MAX_DEPTH), ..Line::new(kind, text) });
    }
}

impl Words {
    fn separate(&mut self) {
        match self.text.trim_end().chars().next_back() {
            None => {}
            Some('.' | ':' | ';' | ',') => self.text.push(' '),
            Some(_) => self.text.push_str("; "),
        }
    }
}

/// Turns a bullet, number, checkbox or `##` that the markup left as text into what it looks like.
fn adopt_typed_marker(line: &mut Line, indented: bool) {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x) ^(?: (?<hashes>\#{2,6}\ ?|\#\ )
            | (?<bullet>[-*+–—]\ |[•◦▪●‣·]\ ?|(?<number>[0-9]{1,3}|[a-h])[.)]\ )?
              (?: [-*]?(?<box>\[\ ?[xX✓]?\ ?\]|[☐☑☒])(?:\ |$) | [-*](?<tight>\[[\ xX]?\]) )? )";
        Regex::new(pattern).expect("the pattern is tested")
    });
    let Some(marker) = MARKER.captures(&line.text) else { return };
    let checkbox = marker.name("box").or(marker.name("tight"));
    let checked = checkbox.map(|mark| mark.as_str().contains(['x', 'X', '✓', '☑', '☒']));
    let is_prose = matches!(line.kind, LineKind::Paragraph | LineKind::Wrapped);
    line.kind = match (&line.kind, marker.name("hashes"), marker.name("bullet")) {
        (_, Some(hashes), _) if is_prose => {
            LineKind::Heading(hashes.as_str().trim_end().len() as u8)
        }
        (_, None, bullet) if is_prose && (bullet.is_some() || checked.is_some()) => {
            line.depth += usize::from(indented || line.text.starts_with('◦'));
            LineKind::Item { ordered: marker.name("number").is_some(), checked }
        }
        (&LineKind::Item { ordered, .. }, None, None) if checked.is_some() => {
            LineKind::Item { ordered, checked }
        }
        _ => return,
    };
    let length = marker.get_match().len();
    line.bold = line.bold.saturating_sub(length);
    line.text.replace_range(..length, "");
}
