//! Lays the pieces of a draft out as dense text.

use std::{iter, mem};

use crate::{
    draft::{Edit, Piece},
    grammar::Grammar,
    syntax::Lines,
    text::is_word_char,
};

/// A line that ends in one of these goes on in the next.
const OPEN_ENDS: &[&str] = &["(", "[", "<", ",", "=", "=>", "->", "|", "+"];
/// A line that starts with one of these belongs to the one above.
const CONTINUATIONS: &[&str] =
    &[")", "]", "}", ">", "{", "|", "&", "?", ":", "=", ".", "+", "…", "where ", "extends "];
/// Pairs of signs that mean something else without a space between them.
const DIGRAPHS: &[&str] =
    &["::", "==", "=>", "<=", "<<", "&&", "||", "++", "--", "->", "//", "/*", "??", "?.", "!="];

pub(crate) fn set(grammar: &Grammar, pieces: &[Piece<'_>]) -> String {
    let mut page =
        LayoutWriter { grammar, lines: Vec::new(), line: Line::default(), has_gap: false };
    for &(text, edit) in pieces {
        match edit {
            None => page.code(text),
            Some(Edit::Literal) => page.put(text),
            Some(Edit::Comment(None)) => page.has_gap = true,
            Some(Edit::Comment(Some(summary))) => page.doc(summary),
            Some(Edit::Elision(lines)) => page.elision(lines),
            Some(Edit::Unparsed(lines)) => page.unparsed(text, lines),
        }
    }
    page.finish()
}

struct LayoutWriter<'g> {
    grammar: &'g Grammar,
    lines: Vec<Line>,
    line: Line,
    /// White space was seen since the last text.
    has_gap: bool,
}

#[derive(Default)]
struct Line {
    /// In the source.
    indent: usize,
    text: String,
    /// It is never joined to another.
    stands_alone: bool,
    starts_with_doc: bool,
    unparsed: Vec<String>,
}

impl LayoutWriter<'_> {
    fn code(&mut self, code: &str) {
        for part in code.split_inclusive([' ', '\t', '\n']) {
            let word = part.trim_end_matches([' ', '\t', '\n']);
            self.put(word);
            match &part[word.len()..] {
                "" => {}
                "\n" => self.end_line(),
                _ if self.line.text.is_empty() => self.line.indent += 1,
                _ => self.has_gap = true,
            }
        }
    }

    fn doc(&mut self, summary: &str) {
        self.line.starts_with_doc |= self.line.text.is_empty();
        self.put(summary);
    }

    /// `{L3-9}` for a whole block, and `…L3-9` for anything else.
    fn elision(&mut self, lines: &Lines) {
        let is_block = self.line.text.ends_with('{') && !self.has_gap;
        self.put(if is_block { "" } else { "…" });
        self.put(&span(lines));
    }

    /// The note goes at the end of the region's first line.
    fn unparsed(&mut self, text: &str, lines: &Lines) {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        self.put(first);
        self.line.unparsed.push(span(lines));
        self.line.stands_alone = true;
        if first.len() < text.len() {
            self.end_line();
            self.line = Line { text: rest.to_owned(), stands_alone: true, ..Line::default() };
        }
    }

    fn put(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let line = &mut self.line;
        if line.text.is_empty() {
            // To the preprocessor, line ends and spaces matter.
            line.stands_alone |= text.starts_with('#') && !is_attribute(text);
        } else if self.has_gap && (line.stands_alone || is_spaced(self.grammar, &line.text, text)) {
            line.text.push(' ');
        }
        line.text.push_str(text);
        self.has_gap = false;
    }

    fn end_line(&mut self) {
        let line = mem::take(&mut self.line);
        if !line.text.is_empty() || !line.unparsed.is_empty() {
            self.lines.push(line);
        }
    }

    fn finish(mut self) -> String {
        self.end_line();
        let mut text = String::new();
        let mut indents: Vec<usize> = Vec::new();
        for line in join(self.grammar, self.lines) {
            if self.grammar.is_indented && !line.text.starts_with([' ', '\t']) {
                indents.truncate(indents.partition_point(|&outer| outer < line.indent));
                text.extend(indents.iter().map(|_| ' '));
                indents.push(line.indent);
            }
            text.push_str(line.text.trim_end());
            if !line.unparsed.is_empty() {
                let comment = self.grammar.line_comment;
                let regions = line.unparsed.join(", ");
                text.extend([" ", comment, " unparsed, kept as written: ", &regions]);
            }
            text.push('\n');
        }
        text
    }
}

/// Puts each declaration on one line, then each group of imports.
fn join(grammar: &Grammar, lines: Vec<Line>) -> Vec<Line> {
    let pairs = lines.iter().zip(lines.iter().skip(1));
    let seams: Vec<bool> = pairs.map(|(above, line)| goes_on(grammar, above, line)).collect();
    let mut joined: Vec<Line> = Vec::new();
    for (line, goes_on) in lines.into_iter().zip(iter::once(false).chain(seams)) {
        match joined.last_mut().filter(|_| goes_on) {
            Some(Line { text, .. }) => {
                text.extend(is_spaced(grammar, text, &line.text).then_some(' '));
                text.push_str(&line.text);
            }
            None => joined.push(line),
        }
    }
    joined.dedup_by(|line, above| {
        let is_free = !above.stands_alone && !line.stands_alone;
        is_free && (grammar.merge_imports)(&mut above.text, &line.text)
    });
    joined
}

fn goes_on(grammar: &Grammar, above: &Line, line: &Line) -> bool {
    let is_barred = above.stands_alone || line.stands_alone || line.starts_with_doc;
    if is_barred || above.text.contains(grammar.line_comment) {
        return false;
    }
    let above = above.text.as_str();
    let line = line.text.as_str();
    OPEN_ENDS.iter().any(|end| above.ends_with(end))
        || CONTINUATIONS.iter().any(|start| line.starts_with(start))
        || [above, line].contains(&"where")
        || above.ends_with('{') && line.ends_with(',')
        || above.starts_with('…') && line == "end"
        || is_attribute(above) && above.ends_with(']')
}

fn is_attribute(text: &str) -> bool {
    text.starts_with("#[") || text.starts_with("#![")
}

/// Whether the white space between two texts is kept, as one space.
fn is_spaced(grammar: &Grammar, before: &str, after: &str) -> bool {
    let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else {
        return false;
    };
    if grammar.is_indented {
        return !matches!(last, '(' | '[') && !matches!(next, ')' | ']');
    }
    let is_wordlike = |c| is_word_char(c) || matches!(c, '"' | '\'' | '`' | '@' | '#' | '\\' | '…');
    let ends_operand = is_wordlike(last) || matches!(last, '?' | '!');
    ends_operand && is_wordlike(next) || DIGRAPHS.iter().any(|pair| pair.chars().eq([last, next]))
}

fn span(lines: &Lines) -> String {
    match (lines.start(), lines.end()) {
        (first, last) if first == last => format!("L{first}"),
        (first, last) => format!("L{first}-{last}"),
    }
}
