//! One model for the markups that tickets and pages are written in.
//!
//! It is a flat list of lines rather than a tree. Real tickets rarely nest the way they look: a bold
//! line serves as a heading, a bullet is typed by hand. What matters is what a reader sees.

mod adf;
mod builder;
mod confluence;
mod html;
mod markdown;
mod render;
mod sniff;
mod wiki;
mod wiki_inline;

use serde_json::Value;

/// A ticket's text as a reader sees it: comments, placeholders and struck-out words are gone.
///
/// It displays as Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    lines: Vec<Line>,
}

/// One line of a [`Document`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// What the line is.
    pub kind: LineKind,
    /// How many list items enclose it.
    pub depth: usize,
    /// Its words, with code in backticks and links and images as in Markdown.
    pub text: String,
    /// How many bytes at the start of `text` are bold.
    pub bold: usize,
    /// Whether all of it is in italics.
    pub italic: bool,
    /// Whether struck-out words stood before `text`.
    pub after_struck: bool,
}

/// What a [`Line`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineKind {
    /// A heading of this level, from 1.
    Heading(u8),
    /// The first line of a paragraph.
    Paragraph,
    /// A further line of the paragraph or item above.
    Wrapped,
    /// The first line of a list item.
    Item {
        /// Whether the list is numbered.
        ordered: bool,
        /// The state of its checkbox, if it has one.
        checked: Option<bool>,
    },
    /// A table row.
    Row {
        /// Whether the cells name the columns.
        header: bool,
        /// The text of each cell.
        cells: Vec<String>,
    },
    /// A whole code block in this language, which may be empty. The line's text is the code.
    Code(String),
    /// A horizontal rule, or the end of a titled panel.
    Rule,
}

impl Document {
    /// Reads Markdown, with GitHub's tables, task lists and everyday HTML.
    pub fn from_markdown(text: &str) -> Self {
        markdown::read(text)
    }

    /// Reads Jira's wiki markup, or Markdown that was pasted in its place.
    pub fn from_wiki(text: &str) -> Self {
        if sniff::markdown_lead(text) > 0 { markdown::read(text) } else { wiki::read(text) }
    }

    /// Reads the Atlassian Document Format, and Markdown that was pasted into it as plain text.
    pub fn from_adf(document: &Value) -> Self {
        let document = adf::read(document);
        if sniff::holds_typed_markdown(&document) {
            return markdown::read(&document.to_string());
        }
        document
    }

    /// Reads a Confluence page in its storage format.
    pub fn from_confluence(storage: &str) -> Self {
        confluence::read(storage)
    }

    /// Reads text of unknown origin: Markdown, unless it has more of wiki markup.
    pub fn from_pasted(text: &str) -> Self {
        if sniff::markdown_lead(text) < 0 { wiki::read(text) } else { markdown::read(text) }
    }

    /// The lines, in reading order.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// Adds `section` at the end, under a heading.
    pub fn append(&mut self, heading: &str, section: Self) {
        self.lines.push(Line::new(LineKind::Heading(1), crate::text::one_line(heading)));
        self.lines.extend(section.lines);
    }

    pub(crate) fn redacted(mut self) -> Self {
        let redact = |text: &mut String| *text = crate::secret::redact(text).into_owned();
        for line in &mut self.lines {
            redact(&mut line.text);
            line.bold = line.text.floor_char_boundary(line.bold);
            if let LineKind::Row { cells, .. } = &mut line.kind {
                cells.iter_mut().for_each(redact);
            }
        }
        self
    }
}

impl FromIterator<Line> for Document {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        Self { lines: lines.into_iter().collect() }
    }
}

impl Line {
    fn new(kind: LineKind, text: String) -> Self {
        Self { kind, depth: 0, text, bold: 0, italic: false, after_struck: false }
    }

    /// Whether the whole line is bold, a closing colon aside.
    pub fn is_bold(&self) -> bool {
        self.bold > 0 && self.bold >= self.text.trim_end_matches([':', ' ']).len()
    }
}
